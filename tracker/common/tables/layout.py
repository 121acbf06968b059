"""Tells the header and the data from the titles above and the notes below."""

import re
from collections.abc import Collection, Sequence
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from tracker.common.tables import numbers
from tracker.common.tables.cells import Row, fold, is_placeholder, is_prose, text_of
from tracker.common.tables.looks import SAMPLE_ROWS, could_be_header, is_marked, is_number, is_remark, is_value, kinds

_TOTAL = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE)
_LONGEST_BLOCK = 5


class Layout(NamedTuple):
    titles: Sequence[Row]
    header: Row
    units: Sequence[Row]
    body: Sequence[Row]
    notes: Sequence[Row]


def find_layout(rows: Sequence[Row], expected: Collection[str], amounts: Collection[str]) -> Layout:
    top = _find_header(rows[:SAMPLE_ROWS], expected)
    start = top + 1 + _opens_with_units(rows[top + 1 : top + SAMPLE_ROWS])
    end = len(rows)
    summed = [index for index, cell in enumerate(rows[top].cells) if fold(text_of(cell)) in amounts]
    while end > start:
        verdict = _judge_by_amounts(rows, end - 1, rows[top], start, summed) if summed and end > start + 1 else None
        if not (_is_note(rows, end - 1, rows[top], start) if verdict is None else verdict):
            break
        end -= 1
    return Layout(rows[:top], rows[top], rows[top + 1 : start], rows[start:end], rows[end:])


def _find_header(rows: Sequence[Row], expected: Collection[str]) -> int:
    matches = [row.count_names(expected) for row in rows]
    widest = max(len(row.filled) for row in rows)
    for index, row in enumerate(rows):
        width = len(row.filled)
        # One expected name in a narrow row may be a title's label, as in "Tracker, LateTrade".
        if matches[index] == max(matches) and (matches[index] > 1 or width * 2 > widest):
            below = rows[min(index + 1, len(rows) - 1)]
            outranked = len(below.filled) > width and (below.number > row.number + 1 or could_be_header(below))
            labelled = text_of(row.filled[0]).endswith(":")
            if matches[index] or not (outranked or labelled):
                return index
    return matches.index(max(matches))


def _opens_with_units(body: Sequence[Row]) -> bool:
    """Whether the first row has words such as "USD" or "%" above columns of values, and nothing else."""
    if len(body) < 2 or body[0].cells[0] != "":
        return False
    holds_values = kinds(body[1:])
    words = {index: cell for index, cell in enumerate(body[0].cells) if cell != "" and not is_placeholder(cell)}
    return bool(words) and all(holds_values.get(index) and not is_value(cell) for index, cell in words.items())


def _judge_by_amounts(rows: Sequence[Row], index: int, header: Row, start: int, amounts: list[int]) -> bool | None:
    """As `_is_note`, where the caller knows which columns hold amounts. None if that does not decide it."""
    row, data = rows[index], rows[start : min(index, start + SAMPLE_ROWS)]
    first, *rest = row.filled
    apart = row.number > rows[index - 1].number + 1
    has_amount = any(is_number(row.cells[place]) for place in amounts if place < len(row.cells))
    surely = has_amount or not apart
    if is_remark(row, surely=surely) and not any(is_remark(above, surely=surely) for above in data):
        return True
    if not isinstance(first, str) or is_value(first):
        return None
    fits = len(row.cells) == len(header.cells)
    if has_amount:
        if _TOTAL.fullmatch(first):
            return None if apart or "total" in first.lower() else _adds_up(row, rows[start:index])
        # "Total Return Swaps" is a name, and so must add up far more closely.
        if "total" in first.lower().split() and len(data) > 1 and _adds_up(row, rows[start:index], Decimal("1e-6")):
            return True
        # Summaries stand in a block of their own. Right under the data, an amount counts however sparse its row.
        recent = rows[max(start, index - _LONGEST_BLOCK) : index + 1]
        return False if fits and row.number - recent[0].number < len(recent) else None
    if rest:
        return None
    if fits and not apart and not is_marked(row) and len(header.filled) == 2:
        return False if any(is_prose(above.filled[0]) for above in data) else None
    cut_short = not fits and all(len(above.cells) == len(header.cells) for above in data if len(above.filled) > 1)
    return True if cut_short or len(data[0].filled) > 3 else None


def _is_note(rows: Sequence[Row], index: int, header: Row, start: int) -> bool:
    """Whether the last row so far is a note or a total, in a table whose data begins at `start`."""
    row, model = rows[index], rows[start]
    first, *rest = row.filled
    apart = row.number > rows[index - 1].number + 1
    if apart and row is not model and _stands_out(row, rows[start : min(index, start + SAMPLE_ROWS)]):
        return True
    if not isinstance(first, str) or is_value(first) or len(header.filled) == 1:
        return False
    if _TOTAL.fullmatch(first):
        # TOTAL and SUM are also tickers. So a row that is as full as the data, and right under it, must add up.
        unlike = apart or len(row.filled) < len(model.filled)
        return all(map(is_number, rest)) and (unlike or _adds_up(row, rows[start:index]))
    if row is model:
        return not rest and is_prose(first)

    def is_unlike_data(row: Row) -> bool:
        # An unquoted sentence falls into as many cells as it has commas.
        misshapen = len(row.cells) not in (len(header.cells), len(model.cells))
        return misshapen or (len(row.filled) * 2 <= len(header.filled) and len(row.filled) < len(model.filled))

    if not is_unlike_data(row):
        return False
    # Data may itself begin with a mark, as in "#1041".
    if (is_marked(row) and not is_marked(model)) or (not rest and is_prose(first)):
        return True
    # Anything else is a note only in a block of such rows, set apart by a blank one.
    for above, below in reversed(list(pairwise(rows[max(start, index - SAMPLE_ROWS) : index + 1]))):
        if not is_unlike_data(below):
            break
        if below.number > above.number + 1:
            return not rest or len(first.split()) > 1
    return False


def _stands_out(row: Row, data: Sequence[Row]) -> bool:
    """Whether a row opens in a manner that none of the data does. In a narrow table, its shape tells nothing."""
    first, *rest = row.filled
    leads = [above.filled[0] for above in data]
    if is_value(first):
        return not rest and not any(map(is_value, leads))
    if any(is_value(cell) or is_placeholder(cell) for cell in rest):
        return False
    if is_marked(row):
        return not any(map(is_marked, data))
    # A long name may lead a row of data, so the other words must stand where values belong.
    holds_values = kinds(data)
    misplaced = all(holds_values.get(index) for index, cell in enumerate(row.cells) if cell in rest)
    return is_prose(first) and misplaced and not any(map(is_prose, leads))


def _adds_up(row: Row, data: Sequence[Row], rounding: Decimal = Decimal("0.01")) -> bool:
    """Whether some number of the row is its column's sum, give or take the rounding of what is shown."""
    for index, cell in enumerate(row.cells):
        if not is_number(cell):
            continue
        sums = [Decimal(0), Decimal(0)]
        for above in data:
            if index < len(above.cells):
                with_point, with_comma = numbers.readings(above.cells[index])
                sums = [sums[0] + (with_point or 0), sums[1] + (with_comma or 0)]
        for stated, actual in zip(numbers.readings(cell), sums, strict=True):
            if stated and abs(stated - actual) <= abs(stated) * rounding:
                return True
    return False
