"""Alerts from the rows of a CSV or XLSX file."""

import hashlib
import heapq
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, datetime, time
from decimal import Decimal
from itertools import repeat
from typing import IO

from tracker.common import exactjson
from tracker.common.errors import Invalid
from tracker.common.tables import Column, Table, Value, quote, read_table
from tracker.common.tables.spool import Scratch, Spool, pieces, rows_at_once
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


def read(file: IO[bytes], options: Options) -> Source:
    table = read_table(
        file,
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
    scratch = Scratch()

    def kept(values: Iterator[Value]) -> Spool[Value]:
        spool = Spool[Value](scratch)
        for piece in pieces(values, rows_at_once(len(columns))):
            spool.add(piece)
        return spool

    fields = {
        field: kept(_times(columns[name]) if field == "time" else columns[name].texts_or_none())
        for field, name in names.items()
    }
    payload = {
        name: kept(column.texts_or_none() if name in as_text else column.values())
        for name, column in columns.items()
        if name not in names.values()
    }

    digest = _digest({name: fields[field] for field, name in names.items()} | payload)
    entries = (entry for _, entry in heapq.merge(_alerts(table, fields, payload, options, digest), _overlong(table)))
    return Source(len(table.row_numbers) + len(table.overlong), entries, table.skipped)


def _times(column: Column) -> Iterator[Value]:
    texts = 0
    for value in column.moments_or_texts():
        texts += isinstance(value, str)
        yield value
    if texts and texts == len(column.cells):
        raise Invalid(
            f"Column {quote(column.name)} holds no dates: it begins with {quote(column.cells[0])}. {_TIME_FORM} "
            "Or name another column with --map time=COLUMN, or read no time with --text time.",
            code="not_a_date",
        )


def _digest(values: Values) -> str:
    """The same for the same values, whatever the file's format and its columns' order."""
    digest = hashlib.sha256()
    for name in sorted(values, key=str.casefold):
        # The JSON of [name, [value, ...]], a piece at a time.
        digest.update(b"[%s,[" % exactjson.encode(name.casefold()))
        for index, piece in enumerate(pieces(values[name])):
            digest.update(b"," * (index > 0) + exactjson.encode([*map(_spelling, piece)])[1:-1])
        digest.update(b"]]")
    return digest.hexdigest()


def _spelling(value: Value) -> Value:
    if isinstance(value, Decimal):
        return f"{value:f}"
    return datetime.combine(value, time()) if type(value) is date else value


def _alerts(
    table: Table, fields: Values, payload: Values, options: Options, digest: str
) -> Iterator[tuple[int, Entry]]:
    rows = zip(table.row_numbers, _rows(fields), _rows(payload) if payload else repeat({}), strict=False)
    for position, (number, own, rest) in enumerate(rows, 1):
        alert = defaults(options, digest, position)
        alert.update(own, payload=rest)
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


def _rows(columns: Values) -> Iterator[dict[str, Value]]:
    for row in zip(*columns.values(), strict=True):
        yield {name: value for name, value in zip(columns, row, strict=True) if value is not None}
