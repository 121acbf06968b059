"""Every limit that someone may see, worst first."""

from collections import Counter
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

from limits.models import Cube, Limit
from limits.queries import limits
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
    rows: list[Row]
    counts: dict[str, int]
    """For each group, whichever is shown."""


def board(access: Access, filters: Mapping[str, str]) -> Board:
    """Retired limits are left out. An empty filter is no filter."""
    if (show := filters.get("show")) and show not in GROUPS.values():
        raise Invalid(f"show is one of {', '.join(GROUPS.values())}.", code="invalid_filter")
    found = limits.matching(access, {**filters, "state": "live"})
    listed = [*found.select_related(None).prefetch_related("cube__measures").order_by("name", "pk")]
    standing_of = standings(listed)
    rows = sorted((Row(limit, standing_of[limit.pk]) for limit in listed), key=lambda row: row.standing.order)
    groups = [GROUPS[row.standing.tone] for row in rows]
    counts = Counter(groups)
    shown = [row for row, group in zip(rows, groups, strict=True) if not show or group == show]
    return Board(shown, {group: counts[group] for group in GROUPS.values()})


def unit_of(cube: Cube, terms: Terms | Limit) -> str:
    """What the limit's figures are in, if one unit or currency holds for them all."""
    measure = None if terms.currency else cube.measure(terms.measure)
    return measure.currency or measure.unit if measure else terms.currency
