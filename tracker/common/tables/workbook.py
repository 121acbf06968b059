"""The rows of a workbook.

Calamine lays a sheet out as one dense block and copies a shared string into every cell that uses it, so a
tiny file can take gigabytes. It therefore runs in a child, `sheet`, with a cap on memory and time.
"""

import io
import os
import re
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from decimal import Decimal
from tempfile import TemporaryFile
from typing import IO, NamedTuple

import msgspec

from tracker.common.errors import Invalid, TooLarge
from tracker.common.tables import limits
from tracker.common.tables.cells import Row
from tracker.common.tables.numbers import plain
from tracker.common.tables.spool import Scratch, Spool, rows_at_once

_ZIP = b"PK\x03\x04"
# Excel 97 files, and workbooks of any age that have a password.
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"

_UNCALCULATED = re.compile(
    rb'<c r="([A-Z]{1,3})([0-9]{1,7})"(?: s="[0-9]+")?(?: t="n")?><f[^<>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>'
)
_LONGEST_FORMULA = 50_000

_decoder = msgspec.json.Decoder(float_hook=lambda text: plain(Decimal(text)))


class Merged(NamedTuple):
    """Cells of one column that show as one. Rows count from 1, and columns from 0."""

    first: int
    last: int
    column: int


def content(file: IO[bytes]) -> bytes:
    """Empty unless the file is a workbook."""
    opening = file.read(len(_COMPOUND_FILE))
    file.seek(0)
    return file.read() if opening in (_ZIP, _COMPOUND_FILE) else b""


def unreadable(cause: object) -> Invalid:
    return Invalid(
        f"The file cannot be read as a workbook ({cause}). Save it again as XLSX, with no password.",
        code="unreadable_file",
    )


def too_large() -> TooLarge:
    return TooLarge(
        f"The workbook needs over {limits.MAX_WORKBOOK_MEMORY // limits.MB:,} MB of memory to read. "
        "Split it, or clear stray cells far from the table."
    )


def read_rows(data: bytes, sheet: str | None) -> tuple[Spool[Row], list[str], list[Merged]]:
    """The rows that are not blank, a sentence for each sheet that was passed over, and what is merged downwards."""
    if data.startswith(_ZIP):
        _check_unpacked_size(data)
    rows, piece, skipped, merged = Spool(Scratch(), Row._make), [], [], []
    with TemporaryFile() as lines:
        _run_child(data, sheet, lines)
        lines.seek(0)
        for line in lines:
            match _decoder.decode(line):
                case [number, cells]:
                    piece.append((number, cells))
                    if len(piece) >= rows_at_once(len(cells)):
                        rows.add(piece)
                        piece = []
                case {"skipped": sentence}:
                    skipped.append(sentence)
                case {"merged": place}:
                    merged.append(Merged(*place))
                case {"code": code, "detail": detail}:
                    raise TooLarge(detail) if code == TooLarge.code else Invalid(detail, code=code)
    rows.add(piece)
    return rows, skipped, merged


def uncalculated(data: bytes) -> Iterator[tuple[int, int]]:
    """The row and column of each formula that a program wrote without its result. Calamine reads them as empty."""
    if not data.startswith(_ZIP):
        return
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for name in archive.namelist():
            if name.startswith("xl/worksheets/"):
                with archive.open(name) as sheet:
                    text = b""
                    while more := sheet.read(limits.MB):
                        text = text[-_LONGEST_FORMULA:] + more
                        for letters, row in _UNCALCULATED.findall(text):
                            yield int(row), sum((code - 64) * 26**n for n, code in enumerate(reversed(letters))) - 1


def _check_unpacked_size(data: bytes) -> None:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            size = sum(member.file_size for member in archive.infolist())
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise unreadable(error) from None
    if size > limits.MAX_UNPACKED_BYTES:
        raise TooLarge(f"The workbook unpacks to over {limits.MAX_UNPACKED_BYTES // limits.MB} MB. Split it.")


def _run_child(data: bytes, sheet: str | None, output: IO[bytes]) -> None:
    try:
        child = subprocess.run(
            [sys.executable, "-P", "-m", f"{__package__}.sheet"],
            input=msgspec.json.encode(sheet) + b"\n" + data,
            stdout=output,
            stderr=subprocess.PIPE,
            timeout=limits.MAX_WORKBOOK_SECONDS,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
        )
    except subprocess.TimeoutExpired:
        raise TooLarge(f"The workbook takes over {limits.MAX_WORKBOOK_SECONDS} s to read. Split it.") from None
    # Rust aborts when it cannot allocate.
    if child.returncode < 0:
        raise too_large()
    if child.returncode:
        raise unreadable(child.stderr.decode(errors="replace").strip().rpartition("\n")[2])
