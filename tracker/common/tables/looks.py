"""What a cell or a row looks like, for telling a table's parts from one another."""

import re
from collections.abc import Sequence

from tracker.common.tables import dates, numbers
from tracker.common.tables.cells import Cell, Row, is_placeholder, text_of

# The header is sought in this many rows, and so many show what a column holds.
SAMPLE_ROWS = 50

_NOTE_MARK = re.compile(r"[*#©†‡`¹²³⁴]|[-=_]{3}|[\[(]\d+([\])] | rows?\b)|\(?\w\) |[^\W\d][\w ]{0,30}:(\s|$)")
_CREDIT = r"sources?|quelle|generated|prepared|printed|exported|as of|copyright"
_REMARK = re.compile(rf"[*©†‡¹²³⁴]+ |({_CREDIT}|(foot)?notes?|rows|records|(row|record) count)( \w+)?:|as of \w", re.I)
_ANY_REMARK = re.compile(rf"{_REMARK.pattern}|({_CREDIT})\b", re.I)


def is_number(cell: Cell) -> bool:
    return numbers.readings(cell) != (None, None)


def is_value(cell: Cell) -> bool:
    return is_number(cell) or dates.readings(cell) != (None, None)


def is_marked(row: Row) -> bool:
    """Whether the row opens as notes do, with "*", "[1]" or "Source:"."""
    return bool(_NOTE_MARK.match(text_of(row.filled[0])))


def is_remark(row: Row, *, surely: bool) -> bool:
    """Whether the row opens with the very words of a note. "Source: Risk" surely does, but "Source" may be a name."""
    return bool((_REMARK if surely else _ANY_REMARK).match(text_of(row.filled[0])))


def could_be_header(row: Row) -> bool:
    cells = row.filled
    return len(cells) > 1 and not is_marked(row) and not any(is_value(cell) or is_placeholder(cell) for cell in cells)


def kinds(rows: Sequence[Row]) -> dict[int, bool]:
    """For each column that holds one kind of cell, whether those are numbers or dates."""
    seen: dict[int, set[bool]] = {}
    for row in rows:
        for index, cell in enumerate(row.cells):
            if cell != "" and not is_placeholder(cell):
                seen.setdefault(index, set()).add(is_value(cell))
    return {index: found.pop() for index, found in seen.items() if len(found) == 1}
