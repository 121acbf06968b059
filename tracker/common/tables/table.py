"""From a file's bytes to named columns."""

import io
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import IO

from tracker.common.errors import Invalid
from tracker.common.tables import delimited, workbook
from tracker.common.tables.cells import Cell, Row, fold, quote, text_of
from tracker.common.tables.column import Column
from tracker.common.tables.layout import find_layout
from tracker.common.tables.limits import check_bytes
from tracker.common.tables.looks import is_number
from tracker.common.tables.second_table import refuse_second_table
from tracker.common.tables.spool import Scratch, Spool, pieces, rows_at_once


@dataclass(frozen=True)
class Table:
    columns: list[Column]
    row_numbers: Sequence[int]
    skipped: list[str]
    """Each title, note and sheet that was left out. Show them: one of them may have been data."""
    overlong: Sequence[tuple[Row, str]]
    """Rows with more cells than the header, each with the cause in words. They are in no column."""
    separator: str
    """Empty for a workbook."""

    def column(self, name: str) -> Column:
        """The column of this name, whatever its case, spaces and underscores."""
        found = [column for column in self.columns if column.name == name] or [
            column for column in self.columns if fold(column.name) == fold(name)
        ]
        if not found:
            known = ", ".join(quote(column.name) for column in self.columns[:30])
            raise Invalid(f"There is no column {quote(name)}. The columns are {known}.", code="missing_column")
        if len(found) > 1:
            raise Invalid(
                f"Both {quote(found[0].name)} and {quote(found[1].name)} could be the column {quote(name)}. "
                "Rename one.",
                code="duplicate_column",
            )
        return found[0]


def read_table(
    data: bytes | IO[bytes],
    *,
    expected: Collection[str] = (),
    amounts: Collection[str] = (),
    sheet: str | None = None,
    decimal_mark: str | None = None,
    date_order: str | None = None,
    allow_overlong: bool = False,
) -> Table:
    """Read the one table of a CSV or XLSX file.

    `expected` are names that the header may hold, which tell it from a title. `amounts` are those of them whose
    numbers will be added up, which tell the last rows of data from notes. A row with more cells than
    the header refuses the file, unless the caller says with `allow_overlong` that it will report them.
    """
    file = io.BytesIO(data) if isinstance(data, bytes) else data
    check_bytes(file.seek(0, io.SEEK_END))
    file.seek(0)
    book = workbook.content(file)
    names, summed = {*map(fold, expected)}, {*map(fold, amounts)}
    if book:
        (rows, skipped, merged), separator = workbook.read_rows(book, sheet), ""
    else:
        (rows, separator), skipped, merged = delimited.read_rows(file, names), [], []
    if not rows:
        raise Invalid("The file is empty: it has no header and no rows.", code="empty_file")
    if any("\0" in text_of(cell) for cell in rows[0].cells):
        raise Invalid(
            "The file begins with NUL characters. Save it as XLSX or as CSV in UTF-8.", code="unreadable_file"
        )

    layout = find_layout(rows, names, summed)
    refuse_second_table(layout, names)
    titles, header, units, body, notes = layout
    if summed and book and body:
        body = list(body)
        _spread(merged, header, body, names - summed)
        _refuse_uncalculated(book, header, body, summed)
    skipped += [f"Row {row.number}, above the header: {row}" for row in titles]
    skipped += [f"Row {row.number}, the columns' units: {row}" for row in units]
    skipped += [f"Row {row.number}, below the table: {row}" for row in notes]

    row_numbers, cells, overlong = _transpose(header, body)
    # Where most rows are too long, it is the header that is wrong.
    if len(overlong) > (len(row_numbers) if allow_overlong else 0):
        row, cause = overlong[0]
        raise Invalid(f"Row {row.number} ({row}) does not fit the header. {cause}", code="malformed_table")

    columns = [
        Column(" ".join(text_of(name).split()) or f"column {index}", own, row_numbers, decimal_mark, date_order)
        for index, (name, own) in enumerate(zip(header.cells, cells, strict=True), 1)
        if name != "" or any(cell != "" for cell in own)
    ]
    _refuse_duplicates(columns, header)
    return Table(columns, row_numbers, skipped, overlong, separator)


def _transpose(header: Row, body: Sequence[Row]) -> tuple[Spool[int], list[Spool[Cell]], Spool[tuple[Row, str]]]:
    """The numbers of the rows that fit the header, their cells by column, and the other rows."""
    width, scratch = len(header.cells), Scratch()
    numbers, overlong = Spool[int](scratch), Spool[tuple[Row, str]](scratch)
    columns = [Spool[Cell](scratch) for _ in header.cells]
    cause = f"It has {{}} cells and the header {width}. Quote any cell that holds the separator."
    for piece in pieces(body, rows_at_once(width)):
        fitting = [row for row in piece if len(row.cells) <= width or not any(row.cells[width:])]
        if len(fitting) < len(piece):
            overlong.add([(row, cause.format(len(row.cells))) for row in piece if any(row.cells[width:])])
        numbers.add([row.number for row in fitting])
        turned = zip_longest(header.cells, *[row.cells for row in fitting], fillvalue="")
        for column, cells in zip(columns, turned, strict=False):
            column.add(cells[1:])
    return numbers, columns, overlong


def _spread(merged: list[workbook.Merged], header: Row, body: list[Row], labels: Collection[str]) -> None:
    """A label that is merged down over several rows is the label of each. An amount still counts once."""
    numbered = {row.number: row.cells for row in body}
    for first, last, column in merged:
        if first in numbered and column < len(header.cells):
            label = numbered[first][column]
            if fold(text_of(header.cells[column])) in labels or not is_number(label):
                for number in range(first + 1, min(last, body[-1].number) + 1):
                    if number in numbered:
                        numbered[number][column] = label


def _refuse_uncalculated(data: bytes, header: Row, body: list[Row], amounts: Collection[str]) -> None:
    places = [index for index, cell in enumerate(header.cells) if fold(text_of(cell)) in amounts]
    empty = {(row.number, place) for row in body for place in places if row.cells[place] == ""}
    if empty and (found := next(filter(empty.__contains__, workbook.uncalculated(data)), None)):
        raise Invalid(
            f"In column {quote(header.cells[found[1]])}, the formula in row {found[0]} was saved without its result. "
            "Open the workbook in a spreadsheet, and save it again.",
            code="not_a_number",
        )


def _refuse_duplicates(columns: list[Column], header: Row) -> None:
    seen = set()
    for column in columns:
        if column.name.casefold() in seen:
            raise Invalid(
                f"The header in row {header.number} names {quote(column.name)} twice. Rename one or, if "
                "these are two tables side by side, save each in a file of its own.",
                code="duplicate_column",
            )
        seen.add(column.name.casefold())
