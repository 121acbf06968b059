"""The child process of `workbook`: a sheet's name and a workbook come in, and JSON lines go out."""

import io
import math
import resource
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date, time, timedelta

import msgspec
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from tracker.common.errors import Invalid, Refusal
from tracker.common.tables import limits
from tracker.common.tables.cells import is_prose, quote, tidy
from tracker.common.tables.workbook import too_large, unreadable


def main() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # macOS refuses this limit, and a lower one may be in force already.
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_AS, (limits.MAX_WORKBOOK_MEMORY, limits.MAX_WORKBOOK_MEMORY))
    name = msgspec.json.decode(sys.stdin.buffer.readline())
    written = 0
    with open(sys.stdout.fileno(), "wb") as out:
        try:
            for message in _messages(sys.stdin.buffer.read(), name):
                written += out.write(msgspec.json.encode(message) + b"\n")
                # One shared string can fill any number of cells.
                limits.check_bytes(written)
        except Refusal as refusal:
            out.write(msgspec.json.encode({"code": refusal.code, "detail": refusal.detail}))


def _messages(data: bytes, name: str | None) -> Iterator[object]:
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        tabs = [tab for tab in book.sheets_metadata if tab.typ == SheetTypeEnum.WorkSheet]
        if name is None:
            names = [tab.name for tab in tabs if tab.visible == SheetVisibleEnum.Visible]
            yield from ({"skipped": f"Hidden sheet {quote(tab.name)}"} for tab in tabs if tab.name not in names)
        elif not (names := [tab.name for tab in tabs if tab.name.casefold().strip() == name.casefold().strip()]):
            known = ", ".join(quote(tab.name) for tab in tabs)
            raise Invalid(f"There is no sheet {quote(name)}. The sheets are {known}.", code="unknown_sheet")
        sheet, notes = _choose(book.get_sheet_by_name(each, load_merged_cells=True) for each in names)
    except CalamineError as error:
        raise (too_large() if "limit exceeded" in str(error) else unreadable(error)) from None
    yield from ({"skipped": f"Sheet {quote(other.name)}, which holds only notes"} for other in notes)
    if sheet:
        yield from _rows(sheet)
        for (top, left), (bottom, _) in sheet.merged_cell_ranges:
            if bottom > top:
                yield {"merged": (top + 1, bottom + 1, left)}


def _choose(sheets: Iterable[CalamineSheet]) -> tuple[CalamineSheet | None, list[CalamineSheet]]:
    """The one sheet that holds a table, and those that hold notes."""
    tables, notes = [], []
    for sheet in sheets:
        if _holds_only_notes(sheet):
            notes.append(sheet)
        elif any(_rows(sheet)):
            tables.append(sheet)
        if len(tables) > 1:
            break
    if not tables:
        tables, notes = notes, []
    if len(tables) > 1:
        raise Invalid(
            f"The file holds two tables: sheets {quote(tables[0].name)} and {quote(tables[1].name)} both have data. "
            "Name the one to read.",
            code="two_sheets",
        )
    return next(iter(tables), None), notes


def _holds_only_notes(sheet: CalamineSheet) -> bool:
    """Whether the sheet is one column with a sentence in it, as a cover sheet is."""
    return sheet.width == 1 and any(is_prose(str(cells[-1])) for _, cells in _rows(sheet))


def _rows(sheet: CalamineSheet) -> Iterator[tuple[int, list[str | float]]]:
    if sheet.start is None:
        return
    # The iterator begins at the sheet's first row, but at the first column that is in use.
    margin: list[str | float] = [""] * sheet.start[1]
    limits.check_extent(sheet.height, len(margin) + sheet.width)
    rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
    for number, values in enumerate(rows, 1):
        cells = [_cell(value) for value in values]
        if cells.count("") < len(cells):
            yield number, margin + cells


def _cell(value: object) -> str | float:
    """A number, or the text that a CSV file would hold."""
    match value:
        case str():
            return tidy(value).strip().replace("\r\n", "\n")
        case bool():
            return str(value).upper()
        case float() | int() if math.isfinite(value):
            # Excel shows 15 digits. Those beyond are binary noise, as in 0.1 + 0.2.
            return float(value if value % 1 == 0 else f"{value:.15g}")
        case date() | time():
            return value.isoformat()
        case timedelta():
            minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
            return f"{'-' if value.days < 0 else ''}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
        case CellError():
            return value.value
    return str(value)


if __name__ == "__main__":
    main()
