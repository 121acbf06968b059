"""Brings the database's tables up to date, one process at a time."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from django.core.management import call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

from tracker.common import sql
from tracker.common.errors import Unavailable

_LOCK = int.from_bytes(b"migrate")
_OUR_APPS = {"config", "tracker", "limits", "dcr", "extracts"}
# A table that is there from the start of a restore to its end.
RESTORING = "config_restoring"


def connect() -> None:
    try:
        connection.ensure_connection()
    except OperationalError as error:
        raise Unavailable(f"Cannot connect to the database: {error}") from error


@contextmanager
def locked(*, restoring: bool = False) -> Iterator[None]:
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_LOCK])
    try:
        if not restoring:
            require_whole()
        yield
    finally:
        # Closing unlocks, even where a failure has left the connection unusable.
        connection.close()


def keep_clear_of_backups() -> None:
    """Until `locked` ends. pg_dump would find a table empty that had been rewritten since its snapshot."""
    if not sql.run("SELECT pg_try_advisory_lock_shared(%s)", sql.Lock.BACKUP.value)[0][0]:
        print("Waiting for a backup to end before migrating.", file=sys.stderr, flush=True)
        sql.run("SELECT pg_advisory_lock_shared(%s)", sql.Lock.BACKUP.value)


def unfinished_restore() -> str | None:
    """Where it was putting files."""
    if RESTORING not in connection.introspection.table_names():
        return None
    return str(sql.run(f"SELECT * FROM {RESTORING}")[0][0])


def require_whole() -> None:
    if unfinished_restore() is not None:
        raise Unavailable("A restore into this database has not finished. If it was cut short, run `restore` again.")


def unknown(applied: Iterable[tuple[str, str]]) -> str | None:
    """One of these migrations that only a later version has."""
    known = MigrationLoader(None).disk_migrations
    return next((f"{app}.{name}" for app, name in applied if app in _OUR_APPS and (app, name) not in known), None)


def require_not_ahead() -> None:
    if later := unknown(MigrationRecorder(connection).applied_migrations()):
        raise Unavailable(f"A newer Action Tracker has migrated the database ({later}). Upgrade this one too.")


def is_blank() -> bool:
    return not MigrationRecorder(connection).has_table()


def is_current() -> bool:
    executor = MigrationExecutor(connection)
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())


def migrate(*, upgrade: bool = True) -> None:
    """Without `upgrade`, only a blank database is changed."""
    with locked():
        require_not_ahead()
        if is_current():
            return
        if not upgrade and not is_blank():
            raise Unavailable("The database's tables are out of date. Run `action-tracker migrate` first.")
        keep_clear_of_backups()
        call_command("migrate", interactive=False, verbosity=0)
