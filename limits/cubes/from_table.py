"""A CSV or XLSX file of facts."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

from limits.cubes.duck import staged
from limits.cubes.sent import Hints, Sent, days_of, no_facts, storable, wanted_names
from limits.models import Cube
from tracker.common import tables
from tracker.common.errors import Invalid
from tracker.common.tables.cells import DASHES
from tracker.common.tables.numbers import readings

_PLAIN = re.compile(r"(-?[0-9]{1,40}(\.[0-9]{1,40})?)?")
_TWO_READINGS = re.compile(r"-?[1-9][0-9]{0,2}\.[0-9]{3}")
_TWO_WAYS = re.compile(r"[^0-9.,]*[1-9][0-9]{0,2}[.,][0-9]{3}[^0-9]*")


def read(cube: Cube, data: bytes, hints: Hints, folder: Path) -> Sent:
    table = tables.read_table(data, expected=wanted_names(cube), amounts=cube.spec.numbers, **hints._asdict())
    if not table.row_numbers:
        raise no_facts()
    columns, notes = storable(table, cube), [*table.skipped]
    texts = {column.name: column.texts() for column in columns}
    measured = [table.column(name) for name in cube.spec.numbers]
    numbers = {column.name: _measure(column, measured, table.separator, notes) for column in measured}
    for column in measured:
        _refuse_strays(column, numbers[column.name], table.separator)
    for column in columns:
        # So that a measure which is added later finds its history.
        if column.name not in numbers and _opens_with_a_number(column):
            with suppress(Invalid):
                numbers[column.name] = _numbers(column)

    written: list[Sequence[object]] = [table.row_numbers]

    def add(cells: Sequence[object]) -> str:
        written.append(cells)
        return f"c{len(written) - 1}"

    sent = Sent(
        "", "c0::BIGINT", table.columns[0].name, notes=notes, texts={name: add(cells) for name, cells in texts.items()}
    )
    sent.numbers = {name: sent.texts[name] if cells == texts[name] else add(cells) for name, cells in numbers.items()}
    if cube.date_column:
        dated = table.column(cube.date_column)
        sent.day = add(days_of(replace(dated, cells=texts[dated.name]))) + "::DATE"
    sent.rows = staged(folder / "sent.csv", zip(*written, strict=True), len(written))
    return sent


def _opens_with_a_number(column: tables.Column) -> bool:
    return readings(next((cell for cell in column.cells if cell != "" and cell not in DASHES), "0")) != (None, None)


def _measure(column: tables.Column, measured: list[tables.Column], separator: str, notes: list[str]) -> list[str]:
    """Where no cell of the column settles its decimal mark, the rest of the file may."""
    try:
        return _numbers(column)
    except Invalid as refusal:
        if refusal.code != "ambiguous_numbers":
            raise
        possible = {tuple(each is not None for each in readings(cell)) for other in measured for cell in {*other.cells}}
        marks = [mark for mark, only in (("point", (True, False)), ("comma", (False, True))) if only in possible]
        why = "another column has it"
        if not marks and separator == ",":
            marks, why = ["point"], "commas separate the cells"
        if len(marks) != 1:
            raise
    notes.append(f"In column {tables.quote(column.name)}, the decimal mark was taken to be a {marks[0]}, since {why}.")
    return _numbers(replace(column, decimal_mark=marks[0]))


def _refuse_strays(column: tables.Column, numbers: list[str], separator: str) -> None:
    """One stray "12,34" must not turn 500,000 into 500, where the decimal mark is given or most likely a point."""
    mark = column.decimal_mark or ("point" if separator == "," else None)
    if not mark:
        return
    side = tables.DECIMAL_MARKS.index(mark)
    doubtful = (index for index, cell in enumerate(column.cells) if isinstance(cell, str) and _TWO_WAYS.fullmatch(cell))
    first = next(doubtful, None)
    if first is None or readings(column.cells[first])[side] == Decimal(numbers[first]):
        return
    strays = [index for index, cell in enumerate(column.cells) if numbers[index] and readings(cell)[side] is None]
    if strays and (column.decimal_mark or len(strays) <= sum(1 for _ in doubtful)):
        raise Invalid(
            f"In column {tables.quote(column.name)}, {tables.quote(column.cells[strays[0]])} in row "
            f"{column.row_numbers[strays[0]]} is not a number with a decimal {mark}. Correct it, or set decimal_mark.",
            code="not_a_number",
        )


def _numbers(column: tables.Column) -> list[str]:
    """Each cell with a decimal point and nothing else. An absent one is empty."""
    cells = {cell for cell in column.cells if not isinstance(cell, Decimal)}
    # What most programs write needs no parsing, which takes ten times as long.
    pointed = [cell for cell in cells if "." in cell]
    if all(map(_PLAIN.fullmatch, cells)) and not (pointed and all(map(_TWO_READINGS.fullmatch, pointed))):
        return column.texts()
    return ["" if number is None else f"{number:f}" for number in column.numbers()]
