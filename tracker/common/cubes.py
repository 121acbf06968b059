"""Where a cube's facts come from. Plug-ins and other apps meet the limits app here, without importing it.

A source only lists its dates and hands over facts. Matching members and aggregating are done once, for all sources.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from functools import cache
from importlib.metadata import entry_points
from typing import Any, NamedTuple, Protocol

ENTRY_POINTS = "action_tracker.cube_sources"

Fact = Sequence[date | str | Decimal | int | None]
"""Its date, then a text for each of `Spec.texts`, then a number for each of `Spec.numbers`. None is absent."""


@dataclass(frozen=True)
class Spec:
    """A cube, as its source needs to know it."""

    server: str
    name: str
    texts: Sequence[str]
    """The columns that are read as text: the levels, and then any that is only counted."""
    numbers: Sequence[str]
    date_column: str = ""
    database: str = ""
    table: str = ""
    credential: str = ""


class Dated(NamedTuple):
    """A date that has facts."""

    day: date
    rows: int
    digest: str = ""
    """Changes whenever the date's facts do. Without one, only another count or time of arrival shows a change."""
    arrived_at: datetime | None = None
    """By default, when they were first seen."""


class Query(NamedTuple):
    """Facts that DuckDB can read by itself, as a SELECT with the columns of a `Fact`."""

    sql: str


class Lines(NamedTuple):
    """Facts as the lines of a CSV file in UTF-8, with the columns of a `Fact`. It spares making values of them."""

    blocks: Iterable[bytes | memoryview]


class Source(Protocol):
    """One state of a cube's facts. To fail, raise a Refusal that names the cause."""

    def dates(self) -> Iterable[Dated]: ...

    def facts(self, days: Collection[date]) -> Iterable[Fact] | Lines | Query: ...


Opener = Callable[[Spec], AbstractContextManager[Source]]

_registered: dict[str, Opener] = {}


def register_source(name: str, opener: Opener) -> None:
    """Call it as the app starts. A plug-in names its opener in the group ENTRY_POINTS instead."""
    _registered[name] = opener


@cache
def _plugged_in() -> dict[str, Opener]:
    return {entry.name: entry.load() for entry in entry_points(group=ENTRY_POINTS)}


def sources() -> dict[str, Opener]:
    return _plugged_in() | _registered


class Figure(NamedTuple):
    """A measure of a provided cube."""

    column: str
    aggregate: str = "sum"
    unit: str = ""
    unit_level: str = ""


@dataclass(frozen=True)
class Provided:
    """A cube whose shape another app decides. Its grants and due time are configured like any other's."""

    server: str
    name: str
    source: str
    levels: Sequence[str]
    measures: Mapping[str, Figure]
    seen_with: int
    """The id of an audience. Whoever sees that sees the cube."""


class Host(Protocol):
    """What keeps the cubes."""

    def provide(self, change: Any, cube: Provided) -> None:
        """Create or update the cube, as part of a change of configuration."""

    def announce(self, server: str, name: str) -> None:
        """Say that its source has new facts, in the transaction that stores them."""


hosts: list[Host] = []
