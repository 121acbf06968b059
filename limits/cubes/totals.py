"""Finds the totals among a table's rows, which would count their facts twice."""

import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import accumulate

from tracker.common import tables
from tracker.common.errors import Invalid

_WORD = r"((grand|sub)[- ]?)?(totals?|sum|summe|gesamt)"
_TOTAL = re.compile(rf"{_WORD}:?", re.IGNORECASE)
_WITH_TOTAL = re.compile(rf"{_WORD}\b.*|.*\b{_WORD}:?", re.IGNORECASE)
_ROUNDING = Decimal("0.0001")


def check_totals(row_numbers: Sequence[int], labels: list[list[str]], amounts: list[list[str]]) -> list[str]:
    """Refuse rows that are named like totals and add up like them. The name is no proof: Total is also a company.

    Returns remarks on rows that only have the name, or only add up.
    """
    named: dict[int, str] = {}
    for column in labels:
        if suspects := set(filter(_WITH_TOTAL.fullmatch, set(column))):
            named |= {index: cell for index, cell in enumerate(column) if cell in suspects}
    for column in amounts if named else ():
        totals = _adding_up(sorted(named), column)
        # Of many total return swaps, one may equal its neighbour by chance.
        if len(totals) * 2 >= len(named):
            raise Invalid(
                f"Row {row_numbers[totals[0]]} ({tables.quote(named[totals[0]])}) is the total of other rows, which "
                "would be counted twice. Take the totals out of the file.",
                code="total_row",
            )
    remarks = [
        f"Row {row_numbers[index]} ({tables.quote(cell)}) is not the sum of other rows, so it was loaded as a fact."
        for index, cell in named.items()
        if _TOTAL.fullmatch(cell)
    ][:1]
    last = len(row_numbers) - 1
    if last > 1 and not any(each[last] for each in labels) and any(_adding_up([last], each) for each in amounts):
        remarks.append(f"Row {row_numbers[last]} is the sum of the others, but has no name. It was loaded as a fact.")
    return remarks


def _adding_up(suspects: list[int], column: list[str]) -> list[int]:
    """Those that are the sum of the rows since the last suspect, of those up to the next, or of all the others."""
    before = [*accumulate((Decimal(cell or 0) for cell in column), initial=Decimal(0))]
    edges, found = [-1, *suspects, len(column)], []
    for previous, index, following in zip(edges, suspects, edges[2:], strict=False):
        stated = Decimal(column[index] or 0)
        sums = before[index] - before[previous + 1], before[following] - before[index + 1], before[-1] - stated
        if stated and any(abs(stated - each) <= abs(stated) * _ROUNDING for each in sums):
            found.append(index)
    return found
