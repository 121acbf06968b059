"""The trading entities that someone may see."""

from collections.abc import Callable, Sequence

from django.db.models import QuerySet

from extracts.models import TradingEntity
from tracker.common.errors import NotFound
from tracker.common.tables import quote
from tracker.public.items import Access


def visible(access: Access) -> QuerySet[TradingEntity]:
    return TradingEntity.objects.filter(pk__in=access.visible(TradingEntity))


def allowing(access: Access, right: str) -> QuerySet[TradingEntity]:
    """Those on which the actor holds this grant."""
    every = access.catalog.audiences_of[TradingEntity]
    return TradingEntity.objects.filter(pk__in=[pk for pk in every if access.holds(right, pk)])


def named(access: Access, codes: Sequence[str]) -> list[TradingEntity]:
    """All of these, in this order. One that is absent or invisible refuses the lot."""
    return _all_of(codes, access.sees)


def known(access: Access, codes: Sequence[str]) -> list[TradingEntity]:
    """The same for a write, where a grant that shows nothing counts too."""
    return _all_of(codes, access.knows_of)


def _all_of(codes: Sequence[str], allowed: Callable[[int], bool]) -> list[TradingEntity]:
    # Only ASCII can be a code, and PostgreSQL would refuse to look for a NUL.
    asked = [code.upper() for code in codes if code.isascii() and code.isprintable()]
    found = {each.code: each for each in TradingEntity.objects.filter(code__in=asked) if allowed(each.pk)}
    if missing := [code for code in codes if code.upper() not in found]:
        raise NotFound(f"There is no trading entity {quote(missing[0])} that you may see.", code="unknown_entity")
    return [found[code.upper()] for code in codes]
