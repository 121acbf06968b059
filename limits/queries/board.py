"""Every limit that someone may see, worst first."""

from collections import Counter
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

from limits import scope
from limits.members import fold
from limits.models import Cube, Limit
from limits.queries import limits
from limits.queries.cubes import all_cubes
from limits.queries.ranking import ranks
from limits.queries.standings import Standing, standings
from limits.terms import Increase, Terms
from tracker.common.errors import Invalid
from tracker.common.schedules import today
from tracker.public.items import Access

FILTERS = ("q", "server", "cube", "polling", "show")
GROUPS = {"bad": "breach", "warn": "warning", "unknown": "unknown", "good": "within", "idle": "idle"}
"""What `show` can ask for, by the tone of a status."""


class Row(NamedTuple):
    limit: Limit
    standing: Standing

    @property
    def unit(self) -> str:
        return unit_of(self.limit.cube, self.limit)

    @property
    def increase(self) -> Increase | None:
        return self.limit.terms.increase_on(today()) if self.limit.increases else None

    @property
    def bounds(self) -> Sequence[Decimal]:
        """Those that hold today."""
        return increase.values if (increase := self.increase) else self.limit.values


class Board(NamedTuple):
    ids: list[int]
    counts: dict[str, int]
    """For each group, whichever is shown."""


def board(access: Access, filters: Mapping[str, str]) -> Board:
    """Retired limits are left out. An empty filter is no filter."""
    if (show := filters.get("show")) and show not in GROUPS.values():
        raise Invalid(f"show is one of {', '.join(GROUPS.values())}.", code="invalid_filter")
    matching = [*limits.matching(access, {**filters, "state": "live"}).values_list("pk", "cube")]
    rank_of = ranks([*all_cubes().filter(pk__in={cube for _, cube in matching})])
    ranked = sorted(rank_of[pk] for pk, _ in matching if pk in rank_of)
    counts = Counter(rank.tone for rank in ranked)
    shown = [rank.limit for rank in ranked if not show or GROUPS[rank.tone] == show]
    return Board(shown, {group: counts[tone] for tone, group in GROUPS.items()})


def rows_of(ids: Sequence[int]) -> list[Row]:
    """Some of a board's limits, as they stand just now."""
    found = Limit.objects.prefetch_related("cube__measures").in_bulk(ids)
    standing_of = standings(found.values())
    return [Row(found[pk], standing_of[pk]) for pk in ids]


def unit_of(cube: Cube, terms: Terms | Limit) -> str:
    """What the limit's figures are in, if one unit or currency holds for them all."""
    measure = None if terms.currency else cube.measure(terms.measure)
    if measure is None:
        return terms.currency
    named = (each.members for each in scope.parse(terms.scope) if fold(each.level) == fold(measure.unit_level))
    units = next(named, ()) if measure.unit_level else ()
    return units[0] if len(units) == 1 else measure.currency or measure.unit
