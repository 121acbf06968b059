"""The columns that a list of items can have, on the desk and in an export."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from functools import cached_property
from typing import Any

from tracker.catalog import Catalog
from tracker.common import exactjson
from tracker.common.errors import Invalid
from tracker.models import Item, Severity
from tracker.queries.rows import assignee_of
from tracker.queries.search import syntax

Value = str | int | Decimal | bool | datetime | None

PAYLOAD = "payload."
MOST_COLUMNS = 30
MAX_NAME_LENGTH = 200
_SUGGESTED_DEPTH = 3


class Row:
    """An item whose payload is parsed once, however many columns read it."""

    def __init__(self, item: Item, catalog: Catalog) -> None:
        self.item, self.catalog = item, catalog.knowing(item)

    @cached_property
    def payload(self) -> dict[str, Any]:
        return self.item.current_payload


@dataclass(frozen=True)
class Column:
    name: str
    label: str
    value: Callable[[Row], Value] = field(compare=False)

    @property
    def is_payload(self) -> bool:
        return self.name.startswith(PAYLOAD)

    @property
    def sorts_by(self) -> str:
        return "opened" if self.name == "age" else self.name


def _resolution(row: Row) -> str | None:
    return row.catalog.resolutions[row.item.resolution_id].label if row.item.resolution_id else None


COLUMNS = {
    column.name: column
    for column in (
        Column("id", "Item", lambda row: row.item.pk),
        Column("severity", "Severity", lambda row: Severity(row.item.severity).label),
        Column("sym", "Sym", lambda row: row.item.sym),
        Column("key", "Alert key", lambda row: row.item.alertkey),
        Column("summary", "Summary", lambda row: row.item.summary),
        Column("tracker", "Tracker", lambda row: row.catalog.trackers[row.item.tracker_id].label),
        Column("queue", "Status", lambda row: row.catalog.queues[row.item.queue_id].label),
        Column("assignee", "Assignee", lambda row: assignee_of(row.item, row.catalog)[0]),
        Column("resolution", "Resolution", _resolution),
        Column("tags", "Tags", lambda row: ", ".join(row.item.tags)),
        Column("alerts", "Alerts", lambda row: row.item.issue_count if row.item.last_alert_at else None),
        Column("opened", "Opened", lambda row: row.item.opened_at),
        Column("entered", "In queue since", lambda row: row.item.entered_at),
        Column("last_alert", "Last alert", lambda row: row.item.last_alert_at),
        Column("closed", "Closed", lambda row: row.item.closed_at),
        # The desk shows it as the time since then.
        Column("age", "Age", lambda row: row.item.opened_at),
    )
}
USUAL = tuple(
    COLUMNS[name] for name in ("id", "severity", "sym", "summary", "tracker", "queue", "assignee", "alerts", "age")
)


def parse(text: str) -> tuple[Column, ...]:
    """Names with commas between them. The item's number always comes first."""
    names = dict.fromkeys(["id", *filter(None, map(str.strip, re.findall(r'(?:"(?:[^"\\]|\\.)*"|[^,])+', text)))])
    if len(names) > MOST_COLUMNS:
        raise Invalid(f"A view has at most {MOST_COLUMNS} columns.", code="invalid_columns")
    return tuple(map(named, names))


def named(name: str) -> Column:
    if name in COLUMNS:
        return COLUMNS[name]
    path = syntax.path(name)[1:]
    if not name.startswith(PAYLOAD) or not 0 < len(path) <= exactjson.MAX_DEPTH or len(name) > MAX_NAME_LENGTH:
        known = ", ".join([*COLUMNS, f"{PAYLOAD}NAME"])
        raise Invalid(f"{name[:40]!r} is not one of the columns: {known}.", code="invalid_columns")
    return Column(name, ".".join(path), lambda row: _at(row.payload, path))


def _at(value: Any, path: tuple[str, ...]) -> Value:
    for part in path:
        if isinstance(value, list):
            value = value[int(part)] if part.isdecimal() and int(part) < len(value) else None
        else:
            value = value.get(part) if isinstance(value, dict) else None
    found: Value = exactjson.dumps(value) if isinstance(value, dict | list) else value
    return found


def suggested(items: Iterable[Item], most: int) -> list[Column]:
    """The payload fields that these items have, commonest first."""
    found = Counter(PAYLOAD + path for item in items for path in _paths(item.current_payload, _SUGGESTED_DEPTH))
    return [named(name) for name, _ in found.most_common(most) if len(name) <= MAX_NAME_LENGTH]


def _paths(fields: dict[str, Any], depth: int) -> Iterator[str]:
    """As a search writes them."""
    for name, value in fields.items():
        part = name if re.fullmatch(r"[\w-]+", name) else syntax.quoted(name)
        if isinstance(value, dict) and value and depth > 1:
            yield from (f"{part}.{path}" for path in _paths(value, depth - 1))
        else:
            yield part
