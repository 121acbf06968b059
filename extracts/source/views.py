"""An entity's trading tables from views in another PostgreSQL."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import psycopg
from django.conf import settings
from psycopg.sql import SQL, Composable, Identifier, Literal

from extracts.models import TradingEntity
from extracts.source.layout import QUANTITY, Layout, Rows
from tracker.common import remote
from tracker.common.errors import Invalid, Unavailable
from tracker.common.tables import fold

_BATCH = 5000
_DATE_TYPES = {psycopg.postgres.types[name].oid for name in ("date", "timestamp", "timestamptz")}
_TEXT = SQL("coalesce(btrim({}::text, E' \\t\\r\\n'), '')")


@dataclass(frozen=True)
class Views:
    entity: TradingEntity
    connection: psycopg.Connection

    def rows(self, layout: Layout) -> Rows:
        view = getattr(self.entity, f"{layout.name}_view")
        columns = self._columns(view, layout)
        entity = _TEXT.format(columns["entity"])
        # Dates and numbers travel as text, which has room for all that PostgreSQL's own types can hold.
        selected = [
            *(_TEXT.format(columns[name]) for name in layout.texts),
            *(SQL("{}::date::text").format(columns[name]) for name in layout.dates),
            SQL("{}::text::numeric::text").format(columns[QUANTITY]),
        ]
        # A row of no entity may be one of ours, so it comes along to be refused.
        query = SQL("SELECT row_number() OVER (), {} FROM {} WHERE upper({}) IN ({}, '')").format(
            SQL(", ").join(selected), remote.relation(view), entity, Literal(self.entity.code)
        )
        return Rows(view, self._stream(view, query.as_string()))

    def _columns(self, view: str, layout: Layout) -> dict[str, Composable]:
        described = self.connection.execute(SQL("SELECT * FROM {} LIMIT 0").format(remote.relation(view))).description
        found = {fold(column.name): column for column in described or []}
        for name in layout.columns:
            if fold(name) not in found:
                raise Invalid(f"The view {view} has no column {name}.", code="missing_column")
            if name in layout.dates and found[fold(name)].type_code not in _DATE_TYPES:
                raise Invalid(f"In the view {view}, {name} must be a date or a timestamp.", code="not_a_date")
        return {name: Identifier(found[fold(name)].name) for name in layout.columns}

    def _stream(self, view: str, query: str) -> Iterator[tuple[Any, ...]]:
        # This runs inside a COPY into our own database, which would take the other's errors for its own.
        try:
            with self.connection.cursor("trading") as cursor:
                cursor.itersize = _BATCH
                yield from cursor.execute(query.encode())
        except psycopg.Error as error:
            cause = error.diag.message_primary or "the connection was lost"
            raise Unavailable(f"Reading the view {view} failed: {cause}", code="source_failed") from error


@contextmanager
def reading(entity: TradingEntity) -> Iterator[Views]:
    """All three are read in one transaction, and so show one state."""
    with remote.reading(entity.database, entity.credential) as connection:
        connection.execute("SELECT set_config('TimeZone', %s, true)", [settings.TIME_ZONE])
        yield Views(entity, connection)
