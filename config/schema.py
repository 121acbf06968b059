"""Brings the database's tables up to date, one process at a time."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.core.management import call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder

from tracker.common.errors import Unavailable

_LOCK = int.from_bytes(b"migrate")


def connect() -> None:
    try:
        connection.ensure_connection()
    except OperationalError as error:
        raise Unavailable(f"Cannot connect to the database: {error}") from error


@contextmanager
def locked() -> Iterator[None]:
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_LOCK])
    try:
        yield
    finally:
        # Closing unlocks, even where a failure has left the connection unusable.
        connection.close()


def is_blank() -> bool:
    return not MigrationRecorder(connection).has_table()


def is_current() -> bool:
    executor = MigrationExecutor(connection)
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())


def migrate(*, upgrade: bool = True) -> None:
    """Without `upgrade`, only a blank database is changed."""
    with locked():
        if is_current():
            return
        if not upgrade and not is_blank():
            raise Unavailable("The database's tables are out of date. Run `action-tracker migrate` first.")
        call_command("migrate", interactive=False, verbosity=0)
