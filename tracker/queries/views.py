"""A view of items, as the desk's address holds it: a filter, an order, a grouping and columns."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self
from urllib.parse import parse_qsl, urlencode

from tracker.common import exactjson
from tracker.common.errors import Invalid
from tracker.common.web import whole_number
from tracker.queries import columns
from tracker.queries.columns import Column
from tracker.queries.filters import MAX_VALUE_LENGTH, ItemFilter

GROUPS = ("sym", "queue")
USUAL_ROWS = -100
# These say where on the desk the reader is, and are no part of the view.
PLACE = ("item", "view", "unfold", "except", "hold")


@dataclass(frozen=True)
class ItemView:
    wanted: ItemFilter
    sort: str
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
        usual = _usual(ItemFilter.parse(given))
        wanted = ItemFilter.parse(usual | given)
        stated = {name: getattr(wanted, name) for name in ItemFilter.names()} | layout
        stated["max_rows"] = "" if max_rows == USUAL_ROWS else str(max_rows)
        return cls(
            wanted,
            layout["sort"],
            layout["group"],
            columns.parse(layout["columns"]) if layout["columns"] else columns.USUAL,
            bool(layout["columns"]),
            max_rows,
            urlencode({name: value for name, value in stated.items() if value != usual.get(name, "")}, safe=",:"),
        )


def _usual(asked: ItemFilter) -> dict[str, str]:
    return {} if asked.queue else {"state": "open"}


def _text(value: Any, name: str) -> str:
    if not isinstance(value, str):
        raise Invalid(f"{name} takes text.")
    exactjson.check_text(value, name, MAX_VALUE_LENGTH)
    return value.strip()
