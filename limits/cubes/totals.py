"""Finds the totals among a file's rows, which would count their facts twice."""

from typing import TYPE_CHECKING

from limits.cubes.duck import NUMBER
from limits.cubes.sent import Sent
from limits.models import Cube
from tracker.common import tables
from tracker.common.errors import Invalid

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_WORD = r"((grand|sub)[- ]?)?(totals?|sum|summe|gesamt)"
_TOTAL = rf"(?i)\s*{_WORD}:?\s*"
_WITH_TOTAL = rf"(?i)\s*({_WORD}\b.*|.*\b{_WORD}:?\s*)"
_ROUNDING = 1e-4

# Of the named rows, those that are the sum of the rows since the last one, of those up to the next, or of all others.
_ADDING_UP = f"""
    SELECT count(*), min((place, label)) FROM (
        SELECT *, upto - amount - lag(upto, 1, 0) OVER named AS above,
            coalesce(lead(upto - amount) OVER named, $whole) - upto AS below
        FROM (SELECT *, sum(amount) OVER (ORDER BY place ROWS UNBOUNDED PRECEDING) AS upto FROM ({{rows}}))
        WHERE label IS NOT NULL WINDOW named AS (ORDER BY place))
    WHERE least(abs(amount - above), abs(amount - below), abs(2 * amount - $whole)) < abs(amount) * {_ROUNDING}
"""


def check_totals(duck: "DuckDBPyConnection", cube: Cube, sent: Sent) -> list[str]:
    """Refuse rows that are named like totals and add up like them. The name is no proof: Total is also a company.

    Returns remarks on rows that only have the name, or only add up.
    """
    naming, measured = (
        {*map(tables.fold, [*cube.level_names, sent.first_column])},
        {*map(tables.fold, cube.spec.numbers)},
    )
    labels = [text for name, text in sent.texts.items() if tables.fold(name) in naming] or ["NULL::VARCHAR"]
    written = [text for name, text in sent.numbers.items() if tables.fold(name) in measured]
    amounts = [f"coalesce({text}::DOUBLE, 0)" for text in written]
    if not amounts:
        return []
    place, label = sent.row_number, _matching(labels, _WITH_TOTAL)
    given = ", ".join(f"{each} AS a{n}" for n, each in enumerate(amounts))
    sums = ", ".join(f"(fsum(a{n}), count_if(a{n} <> 0), arg_max(a{n}, place))" for n in range(len(amounts)))
    ((named, bare, last, columns),) = duck.execute(
        f"SELECT count(label), min((place, label)) FILTER (regexp_full_match(label, '{_TOTAL}')), max(place), "
        f"[{sums}] FROM (SELECT {place} AS place, {label} AS label, {given} FROM {sent.rows})"
    ).fetchall()
    remarks = []
    for text, amount, (whole, count, stated) in zip(written, amounts, columns, strict=True):
        if named:
            rows = f"SELECT {place} AS place, {label} AS label, {amount} AS amount FROM {sent.rows}"
            ((found, first),) = duck.execute(_ADDING_UP.format(rows=rows), {"whole": whole}).fetchall()
            # Of many total return swaps, one may equal its neighbour by chance.
            if found * 2 >= named:
                raise _counted_twice(f"Row {first[0]} ({tables.quote(first[1])})")
        if count > 2 and abs(2 * stated - whole) < abs(stated) * 1e-9 and _ends_in_sum(duck, sent, text):
            if _is_no_chance(stated, count):
                raise _counted_twice(f"Row {last}")
            remarks = [f"Row {last} is the sum of the others, but is not named so. It was loaded as a fact."]
    if bare:
        remarks.append(
            f"Row {bare[0]} ({tables.quote(bare[1])}) is not the sum of other rows, so it was loaded as a fact."
        )
    return remarks


def _matching(labels: list[str], pattern: str) -> str:
    return "CASE " + " ".join(f"WHEN regexp_full_match({each}, '{pattern}') THEN {each}" for each in labels) + " END"


def _ends_in_sum(duck: "DuckDBPyConnection", sent: Sent, text: str) -> bool:
    """Exactly, since floats cannot tell a total from the twin of one huge amount."""
    whole, last = f"sum({text}::{NUMBER})", f"arg_max({text}::{NUMBER}, {sent.row_number})"
    return bool(duck.execute(f"SELECT abs({whole} - {last} - {last}) < 0.001 FROM {sent.rows}").fetchall()[0][0])


def _is_no_chance(total: float, rows: int) -> bool:
    """A few round numbers may well add up to the last."""
    digits = f"{abs(total):.14e}".partition("e")[0].replace(".", "").rstrip("0")
    return rows > 10 or (rows > 3 and len(digits) > 3)


def _counted_twice(row: str) -> Invalid:
    return Invalid(
        f"{row} is the total of other rows, which would be counted twice. Take the totals out of the file.",
        code="total_row",
    )
