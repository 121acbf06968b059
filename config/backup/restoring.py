"""Turning a backup into a whole system, or into nothing."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from itertools import count
from pathlib import Path
from typing import IO

from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, connection

from config import agreement, schema
from config.backup import container, contents, progress, target, tools
from config.embedded.home import Home
from tracker.common import sql, storage
from tracker.common.errors import Conflict, Invalid, Unavailable
from tracker.common.storage.disk import Disk


def restore(source: Path) -> container.Manifest:
    try:
        with source.open("rb") as file:
            manifest = container.manifest_of(file)
            with progress.step("Checking the backup", source.stat().st_size) as advance:
                sizes = container.check(file, advance)
            pg_restore, key = _fitting_tool(manifest), _secret_key(file)
            with schema.locked(restoring=True), _all_or_nothing():
                _fill(file, sizes, pg_restore)
                _finish(key)
    except (OSError, DatabaseError) as error:
        raise Unavailable(f"Nothing was restored from {source}: {error}") from error
    return manifest


def _fitting_tool(manifest: container.Manifest) -> tools.Tool:
    server = tools.server_version()
    if unknown := schema.unknown(manifest.migrations):
        raise Invalid(f"The backup is from a newer Action Tracker: it has the migration {unknown}. Upgrade first.")
    if server < manifest.postgresql:
        raise Invalid(f"The backup needs PostgreSQL {manifest.postgresql} or newer, and this server is {server}.")
    if tools.current_schema() != manifest.schema:
        raise Invalid(f"The backup's tables are in the schema {manifest.schema}. Put that first in search_path.")
    if sql.run("SHOW server_encoding") != [("UTF8",)]:
        raise Invalid("The database's encoding must be UTF8.")
    # One that is newer than the server sends it settings that it does not know.
    return tools.Tool.fitting("pg_restore", manifest.postgresql, server)


def _secret_key(file: IO[bytes]) -> bytes:
    key = next(b"".join(chunks) for name, _, chunks in container.members(file) if name == container.SECRET_KEY)
    if (given := os.environ.get("ACTION_TRACKER_SECRET_KEY")) and given.encode() != key:
        raise Conflict(
            "ACTION_TRACKER_SECRET_KEY is not the backup's key, without which its seals do not verify. "
            "Unset it, and the backup's key goes to `secret-key` in the home."
        )
    return key


@contextmanager
def _all_or_nothing() -> Iterator[None]:
    target.claim()
    try:
        yield
    except BaseException:
        try:
            with progress.step("Undoing the restore"):
                target.clear()
        except (OSError, DatabaseError) as error:
            progress.say(f"It could not be undone yet ({error}). The next restore does that first.")
        raise
    target.release()


def _fill(file: IO[bytes], sizes: dict[str, int], pg_restore: tools.Tool) -> None:
    members, stores = container.members(file), contents.stores()
    dump = next(member for member in members if member.name == container.DATABASE)
    with progress.step("Loading the database and building its indexes", dump.size) as advance:
        pg_restore.load(dump.chunks, advance)
    with progress.step("Restoring files", sum(sizes.get(name, 0) for name in stores)) as advance:
        for name, size, chunks in members:
            store, _, inside = name.partition("/")
            if store in stores:
                _save(stores[store], inside, chunks)
                advance(size)


def _save(store: storage.Store, name: str, chunks: Iterator[bytes]) -> None:
    # A bucket wants to know the size, and to start again after a failure.
    with tempfile.SpooledTemporaryFile(8 * container.CHUNK) as content:
        for chunk in chunks:
            content.write(chunk)
        store.save(name, content)


def _finish(key: bytes) -> None:
    settings.SECRET_KEY = key.decode()
    with progress.step("Gathering statistics and migrating"):
        # Before migrating, whose queries need them too.
        sql.run("ANALYZE")
        # The task queue is in no backup.
        with connection.schema_editor() as editor:
            import_module("config.migrations.0001_task_queue").install_pgmq(apps, editor)
        call_command("migrate", interactive=False, verbosity=0)
    agreement.adopt(agreement.KEY, agreement.FILES)
    if not os.environ.get("ACTION_TRACKER_SECRET_KEY"):
        _keep_key(key)


def _keep_key(key: bytes) -> None:
    home = Home.current()
    home.create()
    file = home.path / container.SECRET_KEY
    if file.exists() and file.read_bytes().strip() != key:
        # The home may have been used with another database, whose seals need this one.
        aside = next(each for n in count(1) if not (each := file.with_suffix(f".replaced-{n}")).exists())
        aside.hardlink_to(file)
    _save(Disk(home.path), file.name, iter([key]))
