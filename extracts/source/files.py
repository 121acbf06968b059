"""A trading table from a CSV or XLSX file."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date, datetime
from functools import cache
from pathlib import Path
from typing import NamedTuple

from django.http import HttpRequest

from extracts.source.layout import LAYOUTS, QUANTITY, Layout, Rows
from tracker.common.errors import Invalid, Refusal
from tracker.common.schedules import zone_named
from tracker.common.tables import MAX_BYTES, Column, fold, quote, read_table
from tracker.common.transfers import sent_files

TABLES = [layout.name for layout in LAYOUTS]
SUFFIXES = (".csv", ".xlsx")
_OPENING = 1000


class File(NamedTuple):
    name: str
    read: Callable[[], bytes]


@dataclass(frozen=True)
class Files:
    """The three files, by their tables' names. The two options count only where no cell settles the way."""

    by_table: dict[str, File]
    decimal_mark: str | None = None
    date_order: str | None = None

    def rows(self, layout: Layout) -> Rows:
        file = self.by_table[layout.name]
        name = quote(file.name)[1:-1]
        try:
            data = file.read()
            mark = self.decimal_mark or _usual_mark(data)
            table = read_table(data, expected=layout.columns, decimal_mark=mark, date_order=self.date_order)
            columns = [
                *(_texts(table.column(each)) for each in layout.texts),
                *(map(cache(_day), table.column(each).moments()) for each in layout.dates),
                table.column(QUANTITY).numbers(),
            ]
        except Refusal as refusal:
            raise type(refusal)(f"{name}: {refusal.detail}", code=refusal.code) from None
        known = set(map(fold, layout.columns))
        unused = [f"Column {quote(each.name)}" for each in table.columns if fold(each.name) not in known]
        skipped = [f"{name}: {each}" for each in (*table.skipped, *unused)]
        return Rows(name, zip(table.row_numbers, *columns, strict=True), skipped)


def _one_for_each_table(offered: Iterable[tuple[str, File]]) -> dict[str, File]:
    """Each file comes with the name of the table that it is meant for."""
    found: dict[str, File] = {}
    for table, file in offered:
        if table not in TABLES:
            raise Invalid(f"{quote(file.name)} is none of the tables {', '.join(TABLES)}.", code="unknown_table")
        if found.setdefault(table, file) is not file:
            both = f"{quote(found[table].name)} and {quote(file.name)}"
            raise Invalid(f"Both {both} hold the {table}. Give one.", code="duplicate_table")
    if missing := [name for name in TABLES if name not in found]:
        raise Invalid(
            f"A load needs all three tables, as CSV or XLSX, and this one has no {' and no '.join(missing)}. "
            "For a table with no rows, give its header alone.",
            code="missing_table",
        )
    return found


def in_form(request: HttpRequest) -> dict[str, File]:
    """Each is in the field of its table's name, or else is called by that name."""
    return _one_for_each_table(
        (field if field in TABLES else _table_in(file.name or ""), File(file.name or field, file.read))
        for field, file in sent_files(request, MAX_BYTES)
    )


def in_folder(folder: Path) -> dict[str, File]:
    try:
        paths = sorted(path for path in folder.iterdir() if path.suffix.casefold() in SUFFIXES)
    except OSError as error:
        raise Invalid(f"The folder {folder} cannot be read: {error.strerror}.", code="unreadable_file") from None
    return _one_for_each_table((_table_in(path.name), _at(path)) for path in paths if _table_in(path.name) in TABLES)


def _table_in(file_name: str) -> str:
    return Path(file_name).stem.casefold()


def _at(path: Path) -> File:
    def read() -> bytes:
        try:
            with path.open("rb") as stream:
                return stream.read(MAX_BYTES + 1)
        except OSError as error:
            raise Invalid(f"It cannot be read: {error.strerror}.", code="unreadable_file") from None

    return File(path.name, read)


def _usual_mark(data: bytes) -> str | None:
    """Tonnes are weighed to three places. Where commas part the cells, 12.345 is so, and is not twelve thousand."""
    opening = data[:_OPENING]
    return None if b";" in opening or b"\t" in opening or opening.startswith(b"PK") else "point"


def _texts(column: Column) -> list[str]:
    texts = column.texts()
    if "\0" in "".join(texts):
        row = next(number for number, text in zip(column.row_numbers, texts, strict=True) if "\0" in text)
        raise Invalid(f"In column {quote(column.name)}, row {row} holds a NUL character.", code="invalid_text")
    return texts


def _day(moment: datetime | None) -> date | None:
    if moment is None:
        return None
    # The first and last years cannot always be moved to another zone, and stand for "always" and "never" anyway.
    movable = moment.tzinfo and date.min.year < moment.year < date.max.year
    return (moment.astimezone(zone_named()) if movable else moment).date()
