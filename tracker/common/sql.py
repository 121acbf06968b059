"""Set-based SQL on Django's own connection and transaction, for what the ORM does too slowly."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from enum import IntEnum
from itertools import chain
from typing import Any, NoReturn
from uuid import uuid4

import psycopg
from django.db import connection, transaction
from django.db.backends.base.base import BaseDatabaseWrapper


class Lock(IntEnum):
    """Advisory locks, in the order in which they are taken."""

    WORKFLOWS = 0x41540001
    SILENCES = 0x41540008
    HOOKED_TRACKER = 0x41540010
    NEW_KEYS = 0x41540002
    FEED = 0x41540003
    SEAL = 0x41540080
    ALERT_COUNTS = 0x415400C0
    END_OF_DAY = 0x41540100
    BACKUP = 0x41540180
    SIGN_IN = 0x41540900


class NeedsDatabase(BaseException):
    """Not an Exception, so that it passes the handlers of the code that it interrupts."""


_refused: ContextVar[list[NeedsDatabase] | None] = ContextVar("refused_statements", default=None)


@contextmanager
def offline() -> Iterator[None]:
    """Raises NeedsDatabase if the block tries any statement or waits for the commit, even if it hides that."""
    refused: list[NeedsDatabase] = []
    outer, database = _refused.set(refused), transaction.get_connection()
    waiting = len(database.run_on_commit)
    try:
        with database.execute_wrapper(_refuse):
            yield
    finally:
        _refused.reset(outer)
        if refused or len(database.run_on_commit) > waiting:
            raise NeedsDatabase


def _refuse(*statement: Any) -> NoReturn:
    refusal, refused = NeedsDatabase(), _refused.get()
    assert refused is not None
    refused.append(refusal)
    raise refusal


def _cursor(database: BaseDatabaseWrapper) -> psycopg.Cursor:
    if _refused.get() is not None:
        _refuse()
    # Django's cursors bind on the client, and so can never be prepared.
    database.close_if_health_check_failed()
    database.ensure_connection()
    return psycopg.Cursor(database.connection)


def run(statement: str, *params: Any, prepare: bool = False) -> list[Any]:
    """Run one statement and return its rows.

    Prepare only what has one good plan whatever the size of its tables: a plan made while a table was
    small outlives that.
    """
    database = transaction.get_connection()
    with database.wrap_database_errors, _cursor(database) as cursor:
        cursor.execute(statement.encode(), params, prepare=prepare)
        return cursor.fetchall() if cursor.rownumber is not None else []


def copy(target: str, rows: Iterable[Sequence[Any]]) -> None:
    """Append rows to `target`, which is written `table (column, ...)`."""
    database = transaction.get_connection()
    with (
        database.wrap_database_errors,
        _cursor(database) as cursor,
        cursor.copy(f"COPY {target} FROM STDIN".encode()) as stream,
    ):
        for row in rows:
            stream.write_row(row)


@contextmanager
def snapshot() -> Iterator[None]:
    """Every read inside sees the database as the first did. Within a transaction, that one's isolation holds."""
    is_outermost = not connection.in_atomic_block
    with transaction.atomic():
        if is_outermost:
            run("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
        yield


@contextmanager
def stream(query: str, rows_at_once: int = 200) -> Iterator[Iterator[Any]]:
    """Named rows, however many, with only a few in memory. It needs a transaction."""
    name, rows = f"stream_{uuid4().hex}", psycopg.rows.namedtuple_row
    with connection.wrap_database_errors, psycopg.ServerCursor(connection.connection, name, row_factory=rows) as cursor:
        cursor.execute(query.encode(), binary=True)
        yield chain.from_iterable(iter(lambda: cursor.fetchmany(rows_at_once), []))


def array(values: Iterable[int | str]) -> str:
    """An array literal of integers or hexadecimal digests, which psycopg would adapt far more slowly."""
    return "{" + ",".join(map(str, values)) + "}"


def next_ids(table: str, count: int) -> list[int]:
    if not count:
        return []
    rows = run(f"SELECT nextval('{table}_id_seq') FROM generate_series(1, %s::int)", count, prepare=True)
    return [row[0] for row in rows]


def lock(name: Lock, *, shared: bool = False) -> None:
    """Hold an advisory lock until the transaction ends."""
    run(locking(name, shared=shared), prepare=True)


def locking(name: Lock, *, shared: bool = False) -> str:
    return f"SELECT pg_advisory_xact_lock{'_shared' if shared else ''}({name.value})"


def is_deadlock(error: Exception) -> bool:
    """Whether PostgreSQL stopped a statement to let a rival go on, so that the same work may now succeed."""
    return isinstance(error.__cause__, psycopg.errors.DeadlockDetected)


def is_contention(error: Exception) -> bool:
    return is_deadlock(error) or waited_too_long(error)


def waited_too_long(error: Exception) -> bool:
    """Whether a statement gave up on a lock that another transaction holds."""
    return isinstance(error.__cause__, psycopg.errors.LockNotAvailable)
