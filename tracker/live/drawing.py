"""The list's headings and rows, as HTML."""

from datetime import datetime
from decimal import Decimal
from functools import cache
from html import escape
from typing import NamedTuple

from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.safestring import SafeString

from tracker.access import Access
from tracker.common import exactjson
from tracker.live.round import Round
from tracker.queries.columns import COLUMNS, Column, Row, Value
from tracker.queries.rows import locker_of
from tracker.queries.views import ItemView
from tracker.templatetags.desk import age, moment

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
    if missing := set(ids).difference(drawn):
        items = access.items().filter(pk__among=missing)
        if not any(column.is_payload for column in view.columns):
            items = items.defer("payload", "edits")
        pen = _Pen(view.columns)
        with timezone.override(access.zone):
            drawn |= {item.pk: pen.row(Row(item, access.catalog)) for item in items}
    return {pk: drawn[pk] for pk in ids if pk in drawn}


class _Pen:
    """Draws rows, which takes a template many times as long. Every text that it writes goes through `escape`."""

    def __init__(self, columns: tuple[Column, ...]) -> None:
        self._columns = [(_kind(column), column.value) for column in columns[1:]]
        self._tags_in_summary = 0 if COLUMNS["tags"] in columns else TAGS_IN_SUMMARY
        self._component = cache(lambda name, value: render_to_string(f"components/{name}.html", {name: value}))

    def row(self, row: Row) -> str:
        pk, closed = row.item.pk, ' class="closed"' * row.catalog.queues[row.item.queue_id].is_final
        cells = "".join(f'\n<td class="c-{kind}{self._cell(kind, read(row), row)}</td>' for kind, read in self._columns)
        return SafeString(
            f'<tr data-id="{pk}"{closed}><td class="c-id">'
            f'<input type="checkbox" tabindex="-1" aria-label="Select #{pk}">'
            f'<a href="?item={pk}" tabindex="-1">#{pk}</a></td>{cells}</tr>\n'
        )

    def _cell(self, kind: str, value: Value, row: Row) -> str:
        """The rest of its opening tag, and its content."""
        if isinstance(value, datetime):
            return f' number">{age(value)}' if kind == "age" else f'">{moment(value)}'
        if isinstance(value, bool):
            value = exactjson.dumps(value)
        elif isinstance(value, int | Decimal):
            return ' number">' + (f"{value:,}" if kind == "alerts" else exactjson.dumps(value)[:MOST_TEXT])
        content = text = escape((value or "")[:MOST_TEXT])
        match kind:
            case "queue":
                return f'">{self._component(kind, row.catalog.queues[row.item.queue_id])}'
            case "severity":
                content = self._component(kind, value)
            case "tags":
                content = _tags(row.item.tags)
            case "summary":
                marks = _flags(row) + _tags(row.item.tags[: self._tags_in_summary])
                content = marks + (text or escape(row.item.alertkey[:MOST_TEXT]))
        return f'" title="{text}">{content}'


def _tags(tags: list[str]) -> str:
    return "".join(f'<span class="row-tag">{escape(tag)}</span> ' for tag in tags)


def _flags(row: Row) -> str:
    flags = '<span class="flag">Overdue</span> ' * row.item.overdue
    flags += '<span class="flag plain">Snoozed</span> ' * row.item.snoozed
    if locker := locker_of(row.item, row.catalog):
        flags += f'<span class="flag plain">Locked by {escape(locker)}</span> '
    return flags
