"""Alerts from the rows of a CSV or XLSX file."""

import hashlib
import heapq
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, datetime, time
from decimal import Decimal

from tracker.common import exactjson
from tracker.common.errors import Invalid
from tracker.common.tables import Column, Table, Value, quote, read_table
from tracker.importing.source import (
    FIELD_NAMES,
    Entry,
    Options,
    Source,
    assign_fields,
    field_named,
    position_id,
    rfc3339,
)

Values = Mapping[str, Sequence[Value]]


def read(data: bytes, options: Options) -> Source:
    table = read_table(
        data,
        expected=[*FIELD_NAMES, *options.mapping.values()],
        sheet=options.sheet,
        decimal_mark=options.decimal_mark,
        date_order=options.date_order,
        allow_overlong=True,
    )
    names = _field_columns(table, options)
    as_text = {table.column(name).name for name in options.text_columns} | set(names.values())
    values = {column.name: _read_column(column, names.get("time"), as_text) for column in table.columns}
    fields = {field: values[name] for field, name in names.items()}
    payload = {name: cells for name, cells in values.items() if name not in names.values()}

    alerts = _alerts(table, fields, payload, options.tracker, _digest(values))
    entries = (entry for _, entry in heapq.merge(alerts, _overlong(table)))
    return Source(len(table.row_numbers) + len(table.overlong), entries, table.skipped)


def _field_columns(table: Table, options: Options) -> dict[str, str]:
    mapped = {field: table.column(name).name for field, name in options.mapping.items()}
    # A column called id usually counts from 1, and tomorrow's file will do so again.
    candidates = [
        column.name for column in table.columns if field_named(column.name) != "id" or column.name in mapped.values()
    ]
    names = assign_fields(candidates, mapped)
    if "sym" not in names:
        known = ", ".join(quote(column.name) for column in table.columns[:30])
        raise Invalid(f"No column is called sym. Name one with --map sym=COLUMN. The columns are {known}.")
    if "tracker" not in names and not options.tracker:
        raise Invalid("No column is called tracker. Give --tracker NAME, or --map tracker=COLUMN.")
    return names


def _read_column(column: Column, time_column: str | None, as_text: set[str]) -> Sequence[Value]:
    if column.name == time_column:
        return column.moments_or_texts()
    if column.name in as_text:
        return [text or None for text in column.texts()]
    return column.values()


def _digest(values: Values) -> str:
    """The same for the same table, whatever its format, its columns' order or which of them are fields."""
    digest = hashlib.sha256()
    for name in sorted(values, key=str.casefold):
        digest.update(exactjson.encode([name.casefold(), [_spelling(value) for value in values[name]]]))
    return digest.hexdigest()


def _spelling(value: Value) -> Value:
    if isinstance(value, Decimal):
        return f"{value:f}"
    return datetime.combine(value, time()) if type(value) is date else value


def _alerts(
    table: Table, fields: Values, payload: Values, tracker: str | None, digest: str
) -> Iterator[tuple[int, Entry]]:
    for index, number in enumerate(table.row_numbers):
        alert: dict[str, object] = {"tracker": tracker} if tracker else {}
        alert["id"] = position_id(digest, index + 1)
        alert.update(_row(fields, index), payload=_row(payload, index))
        wording = None
        match alert.get("time"):
            case datetime() as moment:
                alert["time"] = rfc3339(moment)
            case str(text):
                wording = f"The time {quote(text)} is not a date. Write it like 2026-01-31 09:30."
        yield number, Entry(f"Row {number}", exactjson.encode(alert), wording=wording)


def _overlong(table: Table) -> Iterator[tuple[int, Entry]]:
    for row, cause in table.overlong:
        fault = Invalid(cause, code="malformed_table")
        yield row.number, Entry(f"Row {row.number}", exactjson.encode(row.cells), fault)


def _row(columns: Values, index: int) -> dict[str, Value]:
    return {name: value for name, cells in columns.items() if (value := cells[index]) is not None}
