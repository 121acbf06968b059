"""Tells the header and the data from the titles above, the notes below, and a second table."""

import re
from collections.abc import Collection
from itertools import groupby, pairwise
from typing import NamedTuple

from tracker.common.errors import Invalid
from tracker.common.tables import dates, numbers
from tracker.common.tables.cells import Cell, Row, fold, is_placeholder, text_of

# The header is sought in this many rows, and so many show what a column holds.
SAMPLE_ROWS = 50

_NOTE_MARK = re.compile(r"[*#©†`]|[-=_]{3}|[\[(]\d+[\])] |[^\W\d][\w ]{0,30}:(\s|$)")
_TOTAL = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE)


class Layout(NamedTuple):
    titles: list[Row]
    header: Row
    body: list[Row]
    notes: list[Row]


def find_layout(rows: list[Row], expected: Collection[str]) -> Layout:
    start = _find_header(rows[:SAMPLE_ROWS], expected)
    header = rows[start]
    end = len(rows)
    while end > start + 1 and _is_note(rows, end - 1, start):
        end -= 1
    layout = Layout(rows[:start], header, rows[start + 1 : end], rows[end:])
    _refuse_table_above(layout)
    _refuse_table_below(layout)
    _refuse_table_beside(layout)
    return layout


def _is_value(cell: Cell) -> bool:
    return numbers.readings(cell) != (None, None) or dates.readings(cell) != (None, None)


def _could_be_header(row: Row) -> bool:
    cells = row.filled
    if len(cells) < 2 or _NOTE_MARK.match(text_of(cells[0])):
        return False
    return not any(_is_value(cell) or is_placeholder(cell) for cell in cells)


def _find_header(rows: list[Row], expected: Collection[str]) -> int:
    matches = [row.count_names(expected) for row in rows]
    widest = max(len(row.filled) for row in rows)
    for index, row in enumerate(rows):
        width = len(row.filled)
        # One expected name in a narrow row may be a title's label, as in "Tracker, LateTrade".
        if matches[index] == max(matches) and (matches[index] > 1 or width * 2 > widest):
            below = rows[min(index + 1, len(rows) - 1)]
            outranked = len(below.filled) > width and (below.number > row.number + 1 or _could_be_header(below))
            labelled = text_of(row.filled[0]).endswith(":")
            if matches[index] or not (outranked or labelled):
                return index
    return matches.index(max(matches))


def _is_note(rows: list[Row], index: int, start: int) -> bool:
    """Whether the last row so far is a note or a total, in a table whose header is at `start`."""
    row, header = rows[index], rows[start]
    first, *rest = row.filled
    if not isinstance(first, str) or _is_value(first):
        return False
    marked, words = bool(_NOTE_MARK.match(first)), len(first.split())
    if len(header.filled) == 1:
        return marked and row.number > rows[index - 1].number + 1
    if _TOTAL.fullmatch(first):
        return all(numbers.readings(cell) != (None, None) for cell in rest)

    model = rows[start + 1]
    if row is model:
        return not rest and words > 2
    # Data may itself begin with a mark, as in "#1041".
    marked = marked and not _NOTE_MARK.match(text_of(model.filled[0]))

    def is_unlike_data(row: Row) -> bool:
        # An unquoted sentence falls into as many cells as it has commas.
        misshapen = len(row.cells) not in (len(header.cells), len(model.cells))
        return misshapen or (len(row.filled) * 2 <= len(header.filled) and len(row.filled) < len(model.filled))

    if not is_unlike_data(row):
        return False
    if marked or (not rest and words > 2):
        return True
    # Anything else is a note only in a block of such rows, set apart by a blank one.
    for above, below in reversed(list(pairwise(rows[max(start + 1, index - SAMPLE_ROWS) : index + 1]))):
        if not is_unlike_data(below):
            break
        if below.number > above.number + 1:
            return not rest or words > 1
    return False


def _two_tables(first: Row, second: Row) -> Invalid:
    return Invalid(
        f"The file holds two tables: row {first.number} ({first}) and row {second.number} ({second}) "
        "both look like headers. Save each table in a file of its own.",
        code="two_tables",
    )


def _refuse_table_above(layout: Layout) -> None:
    # Pairs of label and value are how exports describe themselves.
    least = min(3, len(layout.header.filled))
    for row, below in pairwise(layout.titles):
        if below.number == row.number + 1 and len(row.filled) >= least <= len(below.filled) > 1:
            raise _two_tables(row, layout.header)


def _refuse_table_below(layout: Layout) -> None:
    header, body = layout.header, layout.body
    names = {fold(text_of(cell)) for cell in header.filled}
    spellings = {text_of(cell).casefold() for cell in header.filled}
    lead = next(index for index, cell in enumerate(header.cells) if cell != "")
    holds_values: dict[int, bool] = {}
    for index, (above, row) in enumerate(pairwise([header, *body])):
        cells = row.cells
        # Most rows of a long file get no further than this cheap look.
        renamed = len(cells) > lead and text_of(cells[lead]).casefold() in spellings
        apart = row.number > above.number + 1 or len(above.cells) - above.cells.count("") == 1
        if renamed and row.count_names(names) * 2 > len(names):
            raise _two_tables(header, row)
        if apart and 0 < index < len(body) - 1 and _could_be_header(row):
            holds_values = holds_values or _kinds(body[: min(index, SAMPLE_ROWS)])
            if _starts_table(row, body[index + 1], header, holds_values) or row.count_names(names) > 1:
                raise _two_tables(header, row)


def _kinds(rows: list[Row]) -> dict[int, bool]:
    """For each column that holds one kind of cell, whether those are numbers or dates."""
    seen: dict[int, set[bool]] = {}
    for row in rows:
        for index, cell in enumerate(row.cells):
            if cell != "" and not is_placeholder(cell):
                seen.setdefault(index, set()).add(_is_value(cell))
    return {index: kinds.pop() for index, kinds in seen.items() if len(kinds) == 1}


def _starts_table(row: Row, below: Row, header: Row, holds_values: dict[int, bool]) -> bool:
    """Whether a row of words, after a break, has another shape than the data before it."""
    return (
        len(row.cells) == len(below.cells) != len(header.cells)
        or any(holds_values.get(index) for index, cell in enumerate(row.cells) if cell != "")
        or any(holds_values.get(index) is False and _is_value(cell) for index, cell in enumerate(below.cells))
    )


def _refuse_table_beside(layout: Layout) -> None:
    """An empty column may be only a spacer. It parts two tables when both are full and one is longer."""
    header, body = layout.header, layout.body
    runs = groupby(enumerate(header.cells), key=lambda pair: pair[1] != "")
    spans = [[index for index, _ in run] for named, run in runs if named]
    blocks = [slice(span[0], span[-1] + 1) for span in spans if len(span) > 1]
    for left, right in pairwise(blocks):
        if any(cell != "" for row in body for cell in row.cells[left.stop : right.start]):
            continue
        lengths = _full_length(body, left), _full_length(body, right)
        if all(lengths) and lengths[0] != lengths[1]:
            raise Invalid(
                f"The file holds two tables side by side, on either side of empty column {left.stop + 1}. "
                "Save each in a file of its own or, if they are one, delete that column.",
                code="two_tables",
            )


def _full_length(body: list[Row], block: slice) -> int:
    """How many rows use these columns, if they are the first rows and leave no hole; otherwise 0."""
    used = [any(cell != "" for cell in row.cells[block]) for row in body]
    return sum(used) if all(used[: sum(used)]) else 0
