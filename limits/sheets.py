"""Limits as the rows of a spreadsheet, where each number has a column of its own."""

import re
from collections.abc import Mapping
from decimal import Decimal
from difflib import get_close_matches
from typing import Any, NamedTuple

from limits import drafting
from limits.terms import Terms
from tracker.common import tables
from tracker.common.errors import Invalid, TooLarge

MAX_BYTES = 8 * 1024 * 1024
MAX_ROWS = 10_000

PAIRS = {"values": ("value", "upper_value"), "warning_values": ("warning_value", "upper_warning_value")}
TERMS = tuple(column for name in drafting.READERS for column in PAIRS.get(name, (name,)))
COLUMNS = ("action", "server", "cube", *TERMS, "reason")
KEY_COLUMNS = ("server", "cube", "name")

_OTHER_NAMES = {
    "Server Name": "server",
    "Cube Name": "cube",
    "Limit Name": "name",
    "Limit Value": "value",
    "Values": "value",
    "Limit Ccy": "currency",
    "Polling Frequency": "polling",
}
_BY_HEADING = {tables.fold(heading): name for heading, name in ({n: n for n in COLUMNS} | _OTHER_NAMES).items()}
_NUMBERS = {column for pair in PAIRS.values() for column in pair}
_DASHES = set("-\N{EN DASH}\N{EM DASH}\N{MINUS SIGN}")


class Sheet(NamedTuple):
    rows: dict[int, dict[str, Any]]
    """The filled cells, by row number and column. A dash is None."""
    skipped: list[str]


def read_sheet(data: bytes, decimal_mark: str | None = None, date_order: str | None = None) -> Sheet:
    for option, way, ways in (
        ("decimal_mark", decimal_mark, tables.DECIMAL_MARKS),
        ("date_order", date_order, tables.DATE_ORDERS),
    ):
        if way and way not in ways:
            raise Invalid(f"{option} is {' or '.join(ways)}.")
    table = tables.read_table(
        data, expected=[*COLUMNS, *_OTHER_NAMES], decimal_mark=decimal_mark, date_order=date_order
    )
    if not table.row_numbers:
        raise Invalid("The file has no rows under its header.", code="empty_file")
    if len(table.row_numbers) > MAX_ROWS:
        raise TooLarge(f"An upload takes at most {MAX_ROWS:,} rows. Split it.")
    columns, ignored = _columns(table)
    rows: dict[int, dict[str, Any]] = {number: {} for number in table.row_numbers}
    for name, column in columns.items():
        for number, text, value in zip(table.row_numbers, column.texts(), _values(name, column), strict=True):
            if text:
                rows[number][name] = None if text in _DASHES else value
    return Sheet(rows, table.skipped + ignored)


def _columns(table: tables.Table) -> tuple[dict[str, tables.Column], list[str]]:
    """The columns of a limit by their names, and a line for each other one."""
    columns: dict[str, tables.Column] = {}
    ignored = []
    for column in table.columns:
        heading, shown = tables.fold(column.name.replace("-", " ")), tables.quote(column.name)
        if heading in _BY_HEADING:
            if columns.setdefault(_BY_HEADING[heading], column) is not column:
                raise Invalid(f"Two columns give the {_BY_HEADING[heading]}. Remove one.", code="duplicate_column")
        elif similar := get_close_matches(heading, _BY_HEADING, 1, 0.7):
            # To skip a misspelt scope or currency would make another limit than was meant.
            raise Invalid(
                f"{shown} is no column of a limit. Call it {_BY_HEADING[similar[0]]}, or remove it.",
                code="unknown_column",
            )
        else:
            ignored.append(f"The column {shown}, which is none of a limit's.")
    if missing := [name for name in KEY_COLUMNS if name not in columns]:
        raise Invalid(f"The file needs the column {missing[0]}.", code="missing_column")
    return columns, ignored


def _values(name: str, column: tables.Column) -> list[Any]:
    if name in _NUMBERS:
        return column.numbers()
    if name.endswith("_date"):
        return [moment and moment.date() for moment in column.moments()]
    if name == "warning_threshold":
        return [*map(_percentage, column.texts())]
    # A download marks text that a spreadsheet would take for a formula.
    return [text[1:] if text.startswith(("'=", "'+", "'-", "'@")) else text for text in column.texts()]


def _percentage(text: str) -> str | Decimal:
    """It has no thousands. A workbook holds what shows as 90% as 0.9, which could be no threshold otherwise."""
    text = text.replace(",", ".")
    return Decimal(text).scaleb(2) if re.fullmatch(r"0\.[0-9]+|1", text) else text


def written(cells: Mapping[str, Any]) -> dict[str, Any]:
    """A row's terms, as `drafting.read` takes them."""
    terms = {name: cells[name] for name in drafting.READERS if name in cells}
    for name, (first, second) in PAIRS.items():
        if cells.get(second) is not None and cells.get(first) is None:
            raise drafting.BadTerm(name, f"With an {second}, give the {first} too.")
        if first in cells:
            terms[name] = [cells[each] for each in (first, second) if cells.get(each) is not None]
    return terms


def cells_of(terms: Terms) -> dict[str, Any]:
    cells = {name: getattr(terms, name) for name in drafting.READERS}
    for name, columns in PAIRS.items():
        cells |= zip(columns, (*cells.pop(name), None, None), strict=False)
    return {name: cells[name] for name in TERMS}
