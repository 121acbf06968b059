"""The rows of a text file with commas, semicolons or tabs between its cells."""

import csv
import io
import math
import re
import sys
import unicodedata
from collections import Counter
from collections.abc import Collection
from itertools import islice

import charset_normalizer

from tracker.common.errors import Invalid
from tracker.common.tables.cells import Cell, Row, tidy
from tracker.common.tables.limits import check_extent

# A tie goes to the earlier, since commas also turn up inside numbers and sentences.
SEPARATORS = "\t;,"
SAMPLE_CHARACTERS = 64_000
SAMPLE_ROWS = 200


def read_rows(data: bytes, expected: Collection[str]) -> tuple[list[Row], str]:
    """The rows that are not blank, and the separator."""
    text = tidy(decode(data))
    if declared := re.match(r'"?sep=([^"\r\n])"?[,;\t]*(?=[\r\n])', text, re.IGNORECASE):
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = max(SEPARATORS, key=lambda candidate: _fit(text[:SAMPLE_CHARACTERS], candidate, expected))

    rows = []
    number = width = room = 0
    clean = _unwrapped if '="' in text else str.strip
    # StringIO would hold four bytes for every character.
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), encoding="utf-8")
    try:
        # Unless it is strict, the reader lets one stray quote swallow the rows after it.
        for record in csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True):
            number += 1
            if len(record) > width or number > room:
                width = max(width, len(record))
                room = check_extent(number, width)
            # Most columns repeat a few values, which then take their memory once.
            cells: list[Cell] = list(map(sys.intern, map(clean, record)))
            if any(cells):
                rows.append(Row(number, cells))
    except csv.Error as error:
        raise Invalid(
            f"Row {number + 1} cannot be read ({error}). A cell that opens with a quote must end with one, "
            f"double the quotes inside it, and hold at most {csv.field_size_limit():,} characters.",
            code="malformed_table",
        ) from None
    return rows, separator


def decode(data: bytes) -> str:
    # So small a sample leaves only validity to decide. Judging the wording misreads short UTF-8 with "£" or "€".
    match = charset_normalizer.from_bytes(
        data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=math.inf, steps=1, chunk_size=1
    ).best()
    if match is None:
        raise Invalid(
            "The file is not text in UTF-8, UTF-16 or Windows-1252. Save it in UTF-8.", code="unreadable_file"
        )
    return unicodedata.normalize("NFC", str(match))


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
