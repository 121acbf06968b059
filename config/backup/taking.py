"""Writing a backup while the system runs."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import IO

import msgspec
from django.conf import settings
from django.db import DatabaseError, connection, transaction
from django.db.migrations.recorder import MigrationRecorder

from config import agreement, schema
from config.backup import container, contents, progress, tools
from config.embedded import locks
from tracker.common import clock, sql
from tracker.common.errors import Conflict, Invalid, Unavailable
from tracker.common.storage.disk import flush


def back_up(target: Path) -> int:
    """Returns how many stored files it should hold and does not, having named each."""
    schema.require_whole()
    if schema.is_blank():
        raise Conflict(
            "There is nothing to back up: the database is blank. Check ACTION_TRACKER_HOME and DATABASE_URL."
        )
    # A later version may keep files that this one knows nothing of.
    schema.require_not_ahead()
    agreement.require()
    pg_dump = tools.Tool.fitting("pg_dump", tools.server_version())
    try:
        with _published(target) as file, _files_held_still(), _snapshot() as snapshot:
            return _write(file, pg_dump, snapshot)
    except (OSError, DatabaseError) as error:
        raise Unavailable(f"No backup was written to {target}: {error}") from error


def _write(file: IO[bytes], pg_dump: tools.Tool, snapshot: str) -> int:
    now, lost, stores = clock.now(), 0, contents.stores()
    manifest = container.Manifest(
        format=container.FORMAT,
        taken_at=now.isoformat(timespec="seconds"),
        postgresql=pg_dump.major,
        schema=tools.current_schema(),
        time_zone=settings.TIME_ZONE,
        migrations=sorted(MigrationRecorder(connection).applied_migrations()),
    )
    with container.writing(file, int(now.timestamp())) as writer:
        writer.add(container.MANIFEST, [msgspec.json.encode(manifest)])
        writer.add(container.SECRET_KEY, [str(settings.SECRET_KEY).encode()])
        with progress.step("Copying the database") as advance, closing(pg_dump.dump(snapshot)) as chunks:
            writer.add(container.DATABASE, chunks, advance)
        with progress.step("Copying files") as advance:
            for store, name, needed in contents.wanted():
                try:
                    content = stores[store].open(name)
                except FileNotFoundError:
                    if needed:
                        progress.say(f"{name} is missing from {stores[store]}.")
                        lost += 1
                    continue
                with content:
                    writer.add(f"{store}/{name}", container.chunks_of(content), advance)
    return lost


@contextmanager
def _published(target: Path) -> Iterator[IO[bytes]]:
    """A draft, which takes the target's name once it is whole. The next backup reuses one that a kill left."""
    if target.exists() and not target.is_file():
        raise Invalid(f"{target} is not a file. Name the file to write.")
    draft = target.with_name(f".{target.name}.partial")
    with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_NOFOLLOW, 0o600), "wb") as file:
        found = os.fstat(file.fileno())
        if not locks.try_exclusive(file.fileno()) or not os.path.samestat(found, draft.stat()):
            raise Conflict(f"Another backup is writing {target}.")
        if found.st_uid != os.geteuid() or found.st_nlink > 1 or found.st_mode & 0o077:
            raise Conflict(f"{draft} would not be private. Remove it, or choose another folder.")
        try:
            file.truncate()
            yield file
            file.flush()
            os.fsync(file.fileno())
        except BaseException:
            draft.unlink()
            raise
        draft.replace(target)
        flush(target.parent)


@contextmanager
def _files_held_still() -> Iterator[None]:
    """Facts never change. This holds off migrations, end of day, and the removal of deleted attachments' bytes."""
    try:
        for lock, holder in (sql.Lock.BACKUP, "another backup, or a migration"), (sql.Lock.END_OF_DAY, "end of day"):
            if not sql.run("SELECT pg_try_advisory_lock(%s)", lock.value)[0][0]:
                with progress.step(f"Waiting for {holder}"):
                    sql.run("SELECT pg_advisory_lock(%s)", lock.value)
        yield
    finally:
        # Closing unlocks, even where a failure has left the connection unusable.
        connection.close()


@contextmanager
def _snapshot() -> Iterator[str]:
    with transaction.atomic():
        sql.run("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        sql.run("SET LOCAL idle_in_transaction_session_timeout = 0")
        yield sql.run("SELECT pg_export_snapshot()")[0][0]
