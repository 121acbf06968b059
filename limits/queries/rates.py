"""Which exchange rate holds on a date."""

from collections.abc import Collection
from datetime import date, timedelta
from fractions import Fraction
from typing import NamedTuple

from django.db.models import Q, QuerySet

from limits.models import Cube, Rate
from tracker.public.items import Access

# Long enough for Easter.
LASTS_DAYS = 4


class Conversion(NamedTuple):
    factor: Fraction
    """Exact, also where it is the inverse of what is stored."""
    day: date


def visible_rates(access: Access) -> QuerySet[Rate]:
    cubes = access.visible(Cube)
    rates = Rate.objects.filter(Q(cube__in=cubes) | Q(cube=None)).select_related("cube")
    return rates if cubes or access.unrestricted else rates.none()


def conversions(cube: Cube, base: str, quote: str, days: Collection[date]) -> dict[date, Conversion]:
    """What to multiply an amount in `base` by, to have it in `quote`. A date with no rate is left out."""
    if not days:
        return {}
    stored = Rate.objects.filter(
        Q(base=base, quote=quote) | Q(base=quote, quote=base),
        Q(cube=cube) | Q(cube=None),
        day__range=(_recent(min(days))[-1], max(days)),
    )
    # The last one stays: the cube's own before a shared one, and then a direct one before an inverse.
    ranked = sorted(stored, key=lambda each: (each.cube_id is not None, each.base == base))
    on = {each.day: Conversion(Fraction(each.rate) ** (1 if each.base == base else -1), each.day) for each in ranked}
    return {day: found for day in days if (found := next((on[each] for each in _recent(day) if each in on), None))}


def _recent(day: date) -> list[date]:
    return [day - timedelta(days=back) for back in range(LASTS_DAYS + 1)]
