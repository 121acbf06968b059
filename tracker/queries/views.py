"""A view of items, as the desk's address holds it: a filter, an order, a grouping and columns."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Self
from urllib.parse import parse_qsl, urlencode

from tracker.common import exactjson
from tracker.common.errors import Invalid
from tracker.common.web import whole_number
from tracker.queries import columns
from tracker.queries.columns import Column
from tracker.queries.filters import MAX_VALUE_LENGTH, ItemFilter
from tracker.queries.sorting import GROUPS, MOST_COLUMNS, Sort

USUAL_ROWS = -100
# These say where on the desk the reader is, and are no part of the view.
PLACE = ("item", "view", "unfold", "except", "hold", "turn")


@dataclass(frozen=True)
class ItemView:
    wanted: ItemFilter
    sort: Sort
    group: str
    columns: tuple[Column, ...]
    has_own_columns: bool
    max_rows: int
    query: str
    """The shortest address of this view. Two views are the same if theirs are."""

    @classmethod
    def read(cls, query: str) -> Self:
        return cls.parse(dict(parse_qsl(query.removeprefix("?"), keep_blank_values=True)))

    @classmethod
    def parse(cls, query: Mapping[str, Any]) -> Self:
        """It shows open items that are not snoozed, unless it asks for others. An empty value asks for all."""
        given = {name: value for name, value in query.items() if name not in PLACE}
        layout = {name: _text(given.pop(name, ""), name) for name in ("sort", "group", "columns")}
        if layout["group"] not in ("", *GROUPS):
            raise Invalid(f"group is one of {', '.join(GROUPS)}.", code="invalid_group")
        max_rows = whole_number(given.pop("max_rows", "") or USUAL_ROWS, "max_rows", -(10**9), 10**9)
        usual = usual_filters(ItemFilter.parse(given))
        wanted = ItemFilter.parse(usual | given)
        stated = asdict(wanted) | layout
        stated["max_rows"] = "" if max_rows == USUAL_ROWS else str(max_rows)
        return cls(
            wanted,
            Sort.parse(layout["sort"]),
            layout["group"],
            columns.parse(layout["columns"]) if layout["columns"] else columns.USUAL,
            bool(layout["columns"]),
            max_rows,
            urlencode(
                {name: value for name, value in stated.items() if value != usual.get(name, "")},
                safe=",:",
                errors="replace",
            ),
        )

    @property
    def order(self) -> Sort:
        """Its sort, with the group leading."""
        return Sort.parse(str(self.sort), self.group)

    @property
    def identity(self) -> str:
        """Equal for views that differ only in their columns, or in how far they go."""
        return ascii((self.wanted, str(self.sort), self.group, self.max_rows > 0))

    @property
    def in_rest(self) -> dict[str, str]:
        """The parameters with which REST lists the same items."""
        order = str(Sort(self.order.columns[:MOST_COLUMNS])) or ("id" if self.max_rows > 0 else "")
        return {name: value for name, value in (asdict(self.wanted) | {"sort": order}).items() if value}


def usual_filters(asked: ItemFilter) -> dict[str, str]:
    """The defaults that a filter leaves standing. One that speaks of closed or snoozed items lifts them."""
    of_state = asked.search.mentions(
        "state", "queue", "closed", "was_closed", "resolution", "id", flags=("open", "closed", "false-alarm")
    )
    of_snooze = asked.search.mentions("id", flags=("snoozed",))
    return {"state": "" if asked.queue or of_state else "open", "snoozed": "" if of_snooze else "false"}


def _text(value: Any, name: str) -> str:
    if not isinstance(value, str):
        raise Invalid(f"{name} takes text.")
    exactjson.check_text(value, name, MAX_VALUE_LENGTH)
    return value.strip()
