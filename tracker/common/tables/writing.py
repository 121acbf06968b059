"""A table as a file to download, in which text stays text and numbers stay exact."""

import csv
import io
from collections.abc import Generator, Iterable, Sequence
from datetime import date, datetime, tzinfo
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

KINDS = ("csv", "xlsx")

_BLOCK_SIZE = 128 * 1024
_FORMULA_STARTS = tuple("=+-@\t\r\n")
_SPREADSHEET_DIGITS = 15


def table_download(name: str, kind: str, header: Sequence[str], rows: Rows) -> FileResponse:
    """`kind` is csv or xlsx. Rows pass through a file, so memory stays flat and a fault is never a short download."""
    require_kind(kind)
    file = TemporaryFile()  # noqa: SIM115 - the response closes it
    if kind == "csv":
        file.writelines(_csv_blocks(chain([header], rows), timezone.get_current_timezone()))
    else:
        _write_xlsx(file, chain([header], rows))
    file.seek(0)
    return _download(file, name, kind)


def csv_stream(name: str, header: Sequence[str], rows: Rows) -> FileResponse:
    """A download that begins at once, and whose rows are made as the client takes them.

    Each block may be made on another thread, so `rows` holds no cursor or transaction from one row to the next.
    """
    return _download(_Blocks(_csv_blocks(chain([header], rows), timezone.get_current_timezone())), name, "csv")


class _Blocks:
    """It passes for a file, for which the server keeps no thread waiting while a client is slow."""

    def __init__(self, blocks: Generator[bytes, None, None]) -> None:
        self._blocks, self.close = blocks, blocks.close

    def read(self, size: int) -> bytes:
        return next(self._blocks, b"")


def require_kind(kind: str) -> None:
    if kind not in KINDS:
        raise Invalid(f"The format is csv or xlsx, not {kind[:40]!r}.", code="unknown_format")


def require_room_in_sheet(rows: int) -> None:
    """`rows` leaves out the heading."""
    if rows >= MAX_ROWS:
        raise TooLarge(f"A worksheet holds {MAX_ROWS:,} rows. Download this as CSV.")


def _download(file: Any, name: str, kind: str) -> FileResponse:
    filename = f"{' '.join(name.replace('/', ' ').split())}.{kind}"
    return FileResponse(file, as_attachment=True, filename=filename, headers={"Cache-Control": "private, no-store"})


def _csv_blocks(rows: Rows, zone: tzinfo) -> Generator[bytes, None, None]:
    text = io.StringIO()
    # Without the byte order mark, Excel reads it in a local encoding.
    text.write("\N{BYTE ORDER MARK}")
    writer = csv.writer(text)
    for row in rows:
        writer.writerow([_csv_cell(value, zone) for value in row])
        if text.tell() >= _BLOCK_SIZE:
            yield text.getvalue().encode()
            text.seek(0)
            text.truncate()
    yield text.getvalue().encode()


def _csv_cell(value: Any, zone: tzinfo) -> Any:
    if isinstance(value, str):
        return f"'{value}" if value.startswith(_FORMULA_STARTS) else value
    if isinstance(value, datetime):
        return value.astimezone(zone).isoformat(timespec="seconds")
    return plain(value) if isinstance(value, Decimal) else value


def _write_xlsx(file: IO[bytes], rows: Rows) -> None:
    """A time with a zone is written as text, with its offset. One without becomes a cell of date and time."""
    zone = timezone.get_current_timezone()
    with xlsxwriter.Workbook(file, {"constant_memory": True}) as book:
        sheet, day = book.add_worksheet(), book.add_format({"num_format": "yyyy-mm-dd"})
        moment = book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
        sheet.freeze_panes(1, 0)
        for number, row in enumerate(rows):
            if number == 0:
                sheet.set_column(0, len(row) - 1, 18)
            require_room_in_sheet(number)
            for column, value in enumerate(row):
                if isinstance(value, datetime) and value.tzinfo:
                    sheet.write_string(number, column, _csv_cell(value, zone))
                elif isinstance(value, datetime):
                    sheet.write_datetime(number, column, value, moment)
                elif isinstance(value, date) and value.year >= 1900:
                    sheet.write_datetime(number, column, value, day)
                elif isinstance(value, bool):
                    sheet.write_boolean(number, column, value)
                elif isinstance(value, int | Decimal) and _fits_a_spreadsheet(value):
                    sheet.write_number(number, column, value)
                elif value is not None:
                    text = plain(value) if isinstance(value, Decimal) else str(value)
                    if sheet.write_string(number, column, text):
                        raise TooLarge(
                            f"Row {number + 1:,} has {len(text):,} characters in column {column + 1}, "
                            f"and a cell holds {sheet.xls_strmax:,}. Download this as CSV."
                        )


def _fits_a_spreadsheet(number: int | Decimal) -> bool:
    """A spreadsheet shows a longer whole number with an exponent, and has no number that is very small."""
    exact = Decimal(number)
    digits = len(plain(exact).replace(".", "").strip("-0"))
    return digits <= _SPREADSHEET_DIGITS and -300 < exact.adjusted() < _SPREADSHEET_DIGITS
