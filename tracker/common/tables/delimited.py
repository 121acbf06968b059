"""The rows of a text file with commas, semicolons or tabs between its cells."""

import csv
import io
import math
import re
import sys
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice
from typing import IO

import charset_normalizer

from tracker.common.errors import Invalid
from tracker.common.tables.cells import Row, tidy
from tracker.common.tables.limits import check_extent
from tracker.common.tables.spool import Scratch, Spool, rows_at_once

# A tie goes to the earlier, since commas also turn up inside numbers and sentences.
SEPARATORS = "\t;,"
SAMPLE_CHARACTERS = 64_000
SAMPLE_ROWS = 200
_BLOCK = 256 * 1024


def read_rows(file: IO[bytes], expected: Collection[str]) -> tuple[Spool[Row], str]:
    """The rows that are not blank, and the separator. It closes the file."""
    file.seek(0)
    encoding = _as_text(file.read()).encoding
    file.seek(0)
    with io.TextIOWrapper(file, encoding) as text:
        blocks = iter(lambda: text.read(_BLOCK) + text.readline(), "")
        opening = tidy(next(blocks, ""))
        if declared := re.match(r'"?sep=([^"\n])"?[,;\t]*(?=\n)', opening, re.IGNORECASE):
            separator, opening = declared[1], opening[declared.end() :]
        else:
            separator = max(SEPARATORS, key=lambda candidate: _fit(opening[:SAMPLE_CHARACTERS], candidate, expected))
        return _split(chain([opening], map(tidy, blocks)), separator), separator


def _split(blocks: Iterable[str], separator: str) -> Spool[Row]:
    rows, piece = Spool(Scratch(), Row._make), []
    number = width = room = most = 0
    wrapped = False

    def lines() -> Iterator[io.StringIO]:
        nonlocal wrapped
        for block in blocks:
            wrapped = wrapped or '="' in block
            yield io.StringIO(block)

    try:
        # Unless it is strict, the reader lets one stray quote swallow the rows after it.
        for record in csv.reader(chain.from_iterable(lines()), delimiter=separator, skipinitialspace=True, strict=True):
            number += 1
            if len(record) > width or number > room:
                width = max(width, len(record))
                room, most = check_extent(number, width), rows_at_once(width)
            # Most columns repeat a few values, which are then stored once in a piece.
            cells = [*map(sys.intern, map(_unwrapped if wrapped else str.strip, record))]
            if any(cells):
                piece.append((number, cells))
                if len(piece) >= most:
                    rows.add(piece)
                    piece = []
    except csv.Error as error:
        raise Invalid(
            f"Row {number + 1} cannot be read ({error}). A cell that opens with a quote must end with one, "
            f"double the quotes inside it, and hold at most {csv.field_size_limit():,} characters.",
            code="malformed_table",
        ) from None
    rows.add(piece)
    return rows


def decode(data: bytes) -> str:
    return unicodedata.normalize("NFC", str(_as_text(data)))


def _as_text(data: bytes) -> charset_normalizer.CharsetMatch:
    # So small a sample leaves only validity to decide. Judging the wording misreads short UTF-8 with "£" or "€".
    match = charset_normalizer.from_bytes(
        data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=math.inf, steps=1, chunk_size=1
    ).best()
    if match is None:
        raise Invalid(
            "The file is not text in UTF-8, UTF-16 or Windows-1252. Save it in UTF-8.", code="unreadable_file"
        )
    return match


def _unwrapped(written: str) -> str:
    cell = written.strip()
    # Exports write ="00123" to stop a spreadsheet from dropping the zeros.
    if cell[:2] == '="' and cell[-1] == '"' and cell.count('"') == 2:
        return cell[2:-1].strip()
    return cell


def _fit(sample: str, separator: str, expected: Collection[str]) -> tuple[int, int]:
    """The expected names that this separator brings out, then the rows that it cuts to one width."""
    records = csv.reader(io.StringIO(sample, newline=None), delimiter=separator, skipinitialspace=True)
    rows = [Row(0, list(record)) for record in islice(filter(None, records), SAMPLE_ROWS)]
    widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
    return max((row.count_names(expected) for row in rows), default=0), max(widths.values(), default=0)
