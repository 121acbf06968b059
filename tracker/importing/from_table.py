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
    defaults,
    require_fields,
    rfc3339,
)

Values = Mapping[str, Sequence[Value]]

_TIME_FORM = "Write it like 2026-01-31 09:30."


def read(data: bytes, options: Options) -> Source:
    table = read_table(
        data,
        expected=[*FIELD_NAMES, *options.mapping.values()],
        sheet=options.sheet,
        decimal_mark=options.decimal_mark,
        date_order=options.date_order,
        allow_overlong=True,
    )
    columns = {column.name: column for column in table.columns}
    require_fields(columns, options, "column")
    names = assign_fields(columns, options)
    as_text = {table.column(name).name for name in options.text_columns}
    fields = {field: (_times if field == "time" else _texts)(columns[name]) for field, name in names.items()}
    payload = {
        name: _texts(column) if name in as_text else column.values()
        for name, column in columns.items()
        if name not in names.values()
    }

    digest = _digest({name: fields[field] for field, name in names.items()} | payload)
    entries = (entry for _, entry in heapq.merge(_alerts(table, fields, payload, options, digest), _overlong(table)))
    return Source(len(table.row_numbers) + len(table.overlong), entries, table.skipped)


def _texts(column: Column) -> Sequence[Value]:
    return [text or None for text in column.texts()]


def _times(column: Column) -> Sequence[Value]:
    values = column.moments_or_texts()
    if values and all(isinstance(value, str) for value in values):
        raise Invalid(
            f"Column {quote(column.name)} holds no dates: it begins with {quote(column.cells[0])}. {_TIME_FORM} "
            "Or name another column with --map time=COLUMN, or read no time with --text time.",
            code="not_a_date",
        )
    return values


def _digest(values: Values) -> str:
    """The same for the same values, whatever the file's format and its columns' order."""
    digest = hashlib.sha256()
    for name in sorted(values, key=str.casefold):
        digest.update(exactjson.encode([name.casefold(), [_spelling(value) for value in values[name]]]))
    return digest.hexdigest()


def _spelling(value: Value) -> Value:
    if isinstance(value, Decimal):
        return f"{value:f}"
    return datetime.combine(value, time()) if type(value) is date else value


def _alerts(
    table: Table, fields: Values, payload: Values, options: Options, digest: str
) -> Iterator[tuple[int, Entry]]:
    for index, number in enumerate(table.row_numbers):
        alert = defaults(options, digest, index + 1)
        alert.update(_row(fields, index), payload=_row(payload, index))
        wording = None
        match alert.get("time"):
            case datetime() as moment:
                alert["time"] = rfc3339(moment)
            case str(text):
                wording = f"The time {quote(text)} is not a date. {_TIME_FORM}"
        yield number, Entry(f"Row {number}", exactjson.encode(alert), wording=wording)


def _overlong(table: Table) -> Iterator[tuple[int, Entry]]:
    for row, cause in table.overlong:
        fault = Invalid(cause, code="malformed_table")
        yield row.number, Entry(f"Row {row.number}", exactjson.encode(row.cells), fault)


def _row(columns: Values, index: int) -> dict[str, Value]:
    return {name: value for name, cells in columns.items() if (value := cells[index]) is not None}
