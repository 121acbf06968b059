"""The columns that a list of items can have, on the desk and in an export."""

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
    names = dict.fromkeys(["id", *filter(None, map(str.strip, text.split(",")))])
    if len(names) > MOST_COLUMNS:
        raise Invalid(f"A view has at most {MOST_COLUMNS} columns.", code="invalid_columns")
    return tuple(map(named, names))


def named(name: str) -> Column:
    if name in COLUMNS:
        return COLUMNS[name]
    path = name.removeprefix(PAYLOAD)
    if path in ("", name) or len(path) > MAX_NAME_LENGTH:
        known = ", ".join([*COLUMNS, f"{PAYLOAD}NAME"])
        raise Invalid(f"{name[:40]!r} is not one of the columns: {known}.", code="invalid_columns")
    return Column(name, path, lambda row: _at(row.payload, path))


def _at(value: Any, path: str) -> Value:
    """A dot leads into an object, unless a field has it in its name."""
    while isinstance(value, dict) and path not in value and "." in path:
        name, _, path = path.partition(".")
        value = value.get(name)
    found: Value | dict[str, Any] | list[Any] = value.get(path) if isinstance(value, dict) else None
    return exactjson.dumps(found) if isinstance(found, dict | list) else found


def suggested(items: Iterable[Item], most: int) -> list[Column]:
    """The payload fields that these items have, commonest first."""
    found = Counter(path for item in items for path in _paths(item.current_payload, _SUGGESTED_DEPTH))
    usable = [
        path
        for path, _ in found.most_common()
        if 0 < len(path) <= MAX_NAME_LENGTH and path == path.strip() and "," not in path
    ]
    return [named(PAYLOAD + path) for path in usable[:most]]


def _paths(fields: dict[str, Any], depth: int) -> Iterator[str]:
    for name, value in fields.items():
        if isinstance(value, dict) and value and depth > 1:
            yield from (f"{name}.{path}" for path in _paths(value, depth - 1))
        else:
            yield name
