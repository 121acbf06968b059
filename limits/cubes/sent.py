"""What every kind of file is turned into, before it is checked and stored."""

from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from limits.models import Cube
from tracker.common import tables
from tracker.common.errors import Invalid


class Hints(NamedTuple):
    """How to read a file that could be read in two ways."""

    sheet: str | None = None
    decimal_mark: str | None = None
    date_order: str | None = None


@dataclass
class Sent:
    """A file as SQL. The columns are expressions over `rows`, by their names in the file."""

    rows: str
    row_number: str
    first_column: str
    day: str = ""
    texts: dict[str, str] = field(default_factory=dict)
    numbers: dict[str, str] = field(default_factory=dict)
    """Texts that DuckDB casts exactly."""
    notes: list[str] = field(default_factory=list)


def wanted_names(cube: Cube) -> list[str]:
    spec = cube.spec
    return [*spec.texts, *spec.numbers, *filter(None, [spec.date_column])]


def storable(table: tables.Table, cube: Cube) -> list[tables.Column]:
    """The columns that the cube needs, which must be there, and any other that its folded name tells apart."""
    names = [tables.fold(column.name) for column in table.columns]
    others = {name: column for name, column in zip(names, table.columns, strict=True) if names.count(name) == 1}
    needed = {tables.fold(name): table.column(name) for name in wanted_names(cube)}
    return [*(needed | others).values()]


def days_of(column: tables.Column) -> list[date | None]:
    return [moment.date() if moment else None for moment in column.moments()]


def no_facts() -> Invalid:
    return Invalid("The file has no rows under its header. To take facts away, withdraw their load.", code="no_facts")
