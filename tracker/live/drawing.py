"""The list's headings and rows, as HTML."""

from datetime import datetime
from decimal import Decimal
from typing import Any, NamedTuple

from django.template.loader import get_template, render_to_string
from django.utils import timezone

from tracker.access import Access
from tracker.common import exactjson
from tracker.live.round import Round
from tracker.queries.columns import COLUMNS, Column, Row, Value
from tracker.queries.rows import shown_item
from tracker.queries.views import ItemView

MOST_TEXT = 300
TAGS_IN_SUMMARY = 2
# A first click on these headings puts the highest or the latest first.
_FALLING = ("severity", "alerts", "opened", "entered", "last_alert", "closed")


class Heading(NamedTuple):
    label: str
    kind: str
    sort: str
    """What a first click sorts by."""
    direction: str
    rank: int


def _kind(column: Column) -> str:
    return "payload" if column.is_payload else column.name


def head(view: ItemView) -> str:
    sorted_by = {name: (rank, descending) for rank, (name, descending) in enumerate(view.sort.columns, 1)}
    headings = []
    for column in view.columns:
        rank, descending = sorted_by.get(column.sorts_by, (0, False))
        # The older the item, the greater its age.
        direction = "descending" if descending != (column.name == "age") else "ascending"
        first = "-" * (column.name in _FALLING) + column.sorts_by
        headings.append(Heading(column.label, _kind(column), first, direction if rank else "", rank))
    return render_to_string("tracker/head.html", {"headings": headings, "is_ranked": len(sorted_by) > 1})


def rows(round_: Round, access: Access, view: ItemView, ids: list[int]) -> dict[int, str]:
    """A row looks the same to all who have the same columns and zone, so each is drawn once a round."""
    drawn: dict[int, str] = round_.once(("rows", view.columns, access.zone), dict)
    if missing := [pk for pk in ids if pk not in drawn]:
        template, items = get_template("tracker/row.html"), access.items().filter(pk__in=missing)
        if not any(column.is_payload for column in view.columns):
            items = items.defer("payload", "edits")
        has_tags = COLUMNS["tags"] in view.columns
        with timezone.override(access.zone):
            for item in items:
                row = Row(item, access.catalog)
                cells = [_cell(column, row) for column in view.columns[1:]]
                shown = {"cells": cells, "summary_tags": () if has_tags else item.tags[:TAGS_IN_SUMMARY]}
                drawn[item.pk] = template.render(shown_item(item, access.catalog) | shown)
    return {pk: drawn[pk] for pk in ids if pk in drawn}


def _cell(column: Column, row: Row) -> tuple[str, str, Any]:
    """Its column's kind, how it is drawn, and its value."""
    value: Value = column.value(row)
    kind = _kind(column)
    if kind in ("severity", "summary", "queue", "tags", "age"):
        return kind, kind, value
    if isinstance(value, datetime):
        return kind, "time", value
    if isinstance(value, bool):
        return kind, "text", exactjson.dumps(value)
    if isinstance(value, int | Decimal):
        return kind, "number", f"{value:,}" if kind == "alerts" else exactjson.dumps(value)[:MOST_TEXT]
    return kind, "text", (value or "")[:MOST_TEXT]
