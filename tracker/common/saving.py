"""Writing back what has changed in many rows. Django's bulk_update takes twenty times as long."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from django.db import models

from tracker.common import exactjson, sql


def save_changed(rows: Iterable[tuple[models.Model, Mapping[str, Any]]]) -> None:
    """Each row is locked, and comes with its `vars` as they were read. Only its own changed columns are written."""
    alike = defaultdict(list)
    for row, stored in rows:
        if (now := vars(row)) != stored:
            known = (field for field in row._meta.concrete_fields if field.attname in stored)
            alike[tuple(field for field in known if now[field.attname] != stored[field.attname])].append(row)
    for fields, changed in alike.items():
        if fields:
            _update(changed, fields)


def _update(rows: list[models.Model], fields: tuple[models.Field, ...]) -> None:
    meta = rows[0]._meta
    table, key = meta.db_table, meta.pk.column
    sql.run(
        f"UPDATE {table} SET {', '.join(f'{field.column} = new.{field.column}' for field in fields)} "
        f"FROM json_populate_recordset(NULL::{table}, %s::json) new "
        f"WHERE {table}.{key} = new.{key} AND {table}.{key} = ANY(%s::bigint[])",
        exactjson.dumps([{field.column: _in_json(row, field) for field in (meta.pk, *fields)} for row in rows]),
        sql.array(row.pk for row in rows),
    )


def _in_json(row: models.Model, field: models.Field) -> Any:
    value = field.get_prep_value(getattr(row, field.attname))
    return f"\\x{value.hex()}" if isinstance(value, bytes) else value
