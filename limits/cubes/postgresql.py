"""The source `postgresql`: a table or view in another database, read in one read-only transaction."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import date

import psycopg
from psycopg.sql import SQL, Composable, Identifier

from tracker.common import remote, tables
from tracker.common.cubes import Dated, Fact, Spec
from tracker.common.errors import Unavailable
from tracker.common.schedules import zone_named


class Remote:
    def __init__(self, connection: psycopg.Connection, spec: Spec) -> None:
        self._connection, self._spec, self._table = connection, spec, remote.relation(spec.table)
        # A timestamp's date must not depend on the other server's zone.
        connection.execute("SELECT set_config('TimeZone', %s, true)", [zone_named().key])
        described = connection.execute(SQL("SELECT * FROM {} LIMIT 0").format(self._table)).description
        self._names = [column.name for column in described or ()]
        self._day = SQL("{}::date").format(self._column(spec.date_column))
        texts = [SQL("{}::text").format(self._column(name)) for name in spec.texts]
        # Through text, a float keeps the digits that its database shows.
        numbers = [SQL("nullif(trim({}::text), '')").format(self._column(name)) for name in spec.numbers]
        self._columns = SQL(", ").join([self._day + SQL("::text"), *texts, *numbers])

    def dates(self) -> list[Dated]:
        statement = SQL("SELECT {}, count(*), sum(hashtextextended(ROW({})::text, 0))::text FROM {} GROUP BY 1")
        found = self._connection.execute(statement.format(self._day, self._columns, self._table)).fetchall()
        if undated := sum(rows for day, rows, _ in found if day is None):
            raise Unavailable(f"In {self._spec.table}, {undated:,} of the rows have no date.", code="source_failed")
        return [Dated(*row) for row in found]

    def facts(self, days: Collection[date]) -> Iterator[Fact]:
        statement = SQL("COPY (SELECT {} FROM {} WHERE {} = ANY({})) TO STDOUT")
        with self._connection.cursor().copy(statement.format(self._columns, self._table, self._day, [*days])) as copy:
            yield from copy.rows()

    def _column(self, name: str) -> Composable:
        found = [name] if name in self._names else [n for n in self._names if tables.fold(n) == tables.fold(name)]
        if len(found) != 1:
            count = "more than one" if found else "no"
            raise Unavailable(f"{self._spec.table} has {count} column {name!r}.", code="source_failed")
        return Identifier(found[0])


@contextmanager
def open_remote(spec: Spec) -> Iterator[Remote]:
    with remote.reading(spec.database, spec.credential) as connection:
        yield Remote(connection, spec)
