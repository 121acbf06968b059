"""What the readers of tables and of JSON share."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from django.utils.timezone import get_default_timezone

from tracker.common.errors import Invalid, Refusal
from tracker.common.tables import fold

FIELDS = ("tracker", "sym", "alertkey", "time", "severity", "summary", "id")
_FIELD_OF = {name: name for name in FIELDS} | {"actiontracker": "tracker"}
FIELD_NAMES = tuple(_FIELD_OF)


@dataclass(frozen=True)
class Options:
    tracker: str | None
    """For the alerts that name none."""
    mapping: Mapping[str, str]
    """From an alert's field to the column or key that holds it."""
    text_columns: Collection[str]
    sheet: str | None
    decimal_mark: str | None
    date_order: str | None


class Entry(NamedTuple):
    place: str
    """Such as "Row 12"."""
    alert: bytes
    fault: Refusal | None = None
    """Why no alert could be made. `alert` is then what the file holds, to be kept as a rejection."""
    wording: str | None = None
    """Why the engine will reject the alert, in the file's terms."""


@dataclass(frozen=True)
class Source:
    count: int
    entries: Iterable[Entry]
    skipped: Sequence[str] = ()


def field_named(name: str) -> str | None:
    return _FIELD_OF.get(fold(name))


def assign_fields(names: Iterable[str], mapping: Mapping[str, str]) -> dict[str, str]:
    """Which of these names holds each field: the one that is mapped to it, or else the one named like it."""
    mapped = {fold(name) for name in mapping.values()}
    assigned: dict[str, str] = {}
    for name in names:
        if fold(name) in mapped:
            fields = [field for field, wanted in mapping.items() if fold(wanted) == fold(name)]
        else:
            fields = [own] if (own := field_named(name)) and own not in mapping else []
        for field in fields:
            if assigned.setdefault(field, name) != name:
                raise Invalid(f'Both "{assigned[field]}" and "{name}" could be the {field}. Rename one.')
    return assigned


def rfc3339(moment: datetime) -> str:
    return (moment if moment.tzinfo else moment.replace(tzinfo=get_default_timezone())).isoformat()


def position_id(digest: str, position: int) -> str:
    return f"file:{digest[:32]}:{position}"
