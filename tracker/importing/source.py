"""What the readers of tables and of JSON share."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from typing import Any, NamedTuple

from django.utils.timezone import get_default_timezone

from tracker.common.errors import Invalid, Refusal
from tracker.common.tables import fold, quote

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


def assign_fields(names: Iterable[str], options: Options) -> dict[str, str]:
    """Which of these names holds each field: the one that is mapped to it, or else the one named like it."""
    # A column called id usually counts from 1, and tomorrow's file will do so again.
    unclaimed = {"id", *options.mapping}
    if "time" in map(fold, options.text_columns):
        unclaimed.add("time")
    assigned: dict[str, str] = {}
    for name in names:
        fields = [field for field, wanted in options.mapping.items() if fold(wanted) == fold(name)]
        if not fields and (own := field_named(name)) and own not in unclaimed:
            fields = [own]
        for field in fields:
            if assigned.setdefault(field, name) != name:
                raise Invalid(f"Both {quote(assigned[field])} and {quote(name)} could be the {field}. Rename one.")
    return assigned


def require_fields(names: Collection[str], options: Options, noun: str) -> None:
    """Refuse a file whose columns or keys lack one that is mapped, or one without which no alert can be made."""
    known = f"The {noun}s are {', '.join(map(quote, islice(names, 30)))}."
    found = {field for name in names for field in assign_fields([name], options)}
    for field, wanted in options.mapping.items():
        if field not in found:
            raise Invalid(f"There is no {noun} {quote(wanted)}. {known}")
    if "sym" not in found:
        raise Invalid(f"No {noun} is called sym. Name one with --map sym={noun.upper()}. {known}")
    if "tracker" not in found and not options.tracker:
        raise Invalid(f"No {noun} is called tracker. Give --tracker NAME, or --map tracker={noun.upper()}.")


def defaults(options: Options, digest: str, position: int) -> dict[str, Any]:
    """An alert before its row is filled in. The engine words a blank sym more plainly than an absent one."""
    return {"tracker": options.tracker, "sym": "", "id": f"file:{digest[:32]}:{position}"}


def rfc3339(moment: datetime) -> str:
    return (moment if moment.tzinfo else moment.replace(tzinfo=get_default_timezone())).isoformat()
