"""A table as a file to download, in which text stays text and numbers stay exact."""

import csv
import io
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from decimal import Decimal
from itertools import chain
from tempfile import TemporaryFile
from typing import IO, Any

import xlsxwriter
from django.http import FileResponse
from django.utils import timezone

from tracker.common.decimals import plain
from tracker.common.errors import Invalid, TooLarge
from tracker.common.tables.limits import MAX_ROWS

Rows = Iterable[Sequence[Any]]

_FORMULA_STARTS = tuple("=+-@\t\r\n")
_SPREADSHEET_DIGITS = 15


def table_download(name: str, kind: str, header: Sequence[str], rows: Rows) -> FileResponse:
    """`kind` is csv or xlsx. Rows pass through a file, so memory stays flat and a fault is never a short download."""
    if kind not in _WRITERS:
        raise Invalid(f"The format is csv or xlsx, not {kind[:40]!r}.", code="unknown_format")
    file = TemporaryFile()  # noqa: SIM115 - the response closes it
    _WRITERS[kind](file, chain([header], rows))
    file.seek(0)
    filename = f"{' '.join(name.replace('/', ' ').split())}.{kind}"
    return FileResponse(file, as_attachment=True, filename=filename, headers={"Cache-Control": "private, no-store"})


def _write_csv(file: IO[bytes], rows: Rows) -> None:
    # Without the byte order mark, Excel reads it in a local encoding.
    text = io.TextIOWrapper(file, "utf-8-sig", newline="")
    csv.writer(text).writerows(map(_csv_cell, row) for row in rows)
    text.detach()


def _csv_cell(value: Any) -> Any:
    if isinstance(value, str):
        return f"'{value}" if value.startswith(_FORMULA_STARTS) else value
    if isinstance(value, datetime):
        return timezone.localtime(value).isoformat(timespec="seconds")
    return plain(value) if isinstance(value, Decimal) else value


def _write_xlsx(file: IO[bytes], rows: Rows) -> None:
    with xlsxwriter.Workbook(file, {"constant_memory": True}) as book:
        sheet, day = book.add_worksheet(), book.add_format({"num_format": "yyyy-mm-dd"})
        sheet.freeze_panes(1, 0)
        for number, row in enumerate(rows):
            if number == 0:
                sheet.set_column(0, len(row) - 1, 18)
            if number == MAX_ROWS:
                raise TooLarge(f"A worksheet holds {MAX_ROWS:,} rows. Download this as CSV.")
            for column, value in enumerate(row):
                if isinstance(value, datetime):
                    sheet.write_string(number, column, _csv_cell(value))
                elif isinstance(value, date) and value.year >= 1900:
                    sheet.write_datetime(number, column, value, day)
                elif isinstance(value, bool):
                    sheet.write_boolean(number, column, value)
                elif isinstance(value, int | Decimal) and _fits_a_spreadsheet(value):
                    sheet.write_number(number, column, value)
                elif value is not None:
                    text = plain(value) if isinstance(value, Decimal) else str(value)
                    if sheet.write_string(number, column, text):
                        raise TooLarge(f"Row {number + 1} has more text than a cell holds. Download this as CSV.")


def _fits_a_spreadsheet(number: int | Decimal) -> bool:
    return len(plain(Decimal(number)).replace(".", "").strip("-0")) <= _SPREADSHEET_DIGITS


_WRITERS = {"csv": _write_csv, "xlsx": _write_xlsx}
