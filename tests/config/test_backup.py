"""A backup's file, and what it holds of a system that keeps changing."""

import io
import stat
import subprocess
import tarfile

import msgspec
import pytest
from django.conf import settings
from django.core.files.storage import default_storage
from django.core.management import call_command

from config import agreement, schema
from config.backup import container, progress, tools
from tests.support import racing
from tests.support.cast import SYSTEM
from tests.support.engine import refused
from tests.support.files import empty_storage, let_supervisors_delete, stored, upload  # noqa: F401
from tracker.actions import archive
from tracker.actions.attachments import attach, delete_attachment, files
from tracker.common import sql
from tracker.common.errors import Invalid, Unavailable
from tracker.models.archive import ArchiveRun

pytestmark = pytest.mark.usefixtures("empty_storage")


@pytest.fixture
def file(settings, tmp_path):
    settings.ARCHIVE_ROOT = tmp_path / "archive"
    (tmp_path / "backups").mkdir()
    return tmp_path / "backups/desk.tar"


def small(name="files/a", **changed):
    manifest = container.Manifest(1, "2026-01-01T00:00:00", 15, "public", "UTC", [])
    with container.writing(content := io.BytesIO(), 0) as writer:
        writer.add(container.MANIFEST, [msgspec.json.encode(msgspec.structs.replace(manifest, **changed))])
        for each in container.SECRET_KEY, container.DATABASE, name:
            writer.add(each, [b"some bytes"])
    return content.getvalue()


def read(data):
    content = io.BytesIO(data)
    content.name = "desk.tar"
    container.manifest_of(content)
    return container.check(content, lambda count: None)


def test_a_change_of_any_byte_and_a_cut_at_any_place_are_refused():
    whole = small()
    assert read(whole)["files"] == 10
    for place in range(0, len(whole), 5):
        with pytest.raises(Invalid, match=r"damaged|truncated|has format"):
            read(whole[:place] + bytes([whole[place] ^ 4]) + whole[place + 1 :])
    for place in [*range(20, len(whole), 37), *range(512, len(whole), 512)]:
        with pytest.raises(Invalid, match="truncated"):
            read(whole[:place])


@pytest.mark.parametrize(
    ("data", "saying"),
    [
        (b"", "not a backup"),
        (small(format=2), "has format 2"),
        (small().replace(b"some bytes", b"some bites", 1), "secret-key does not match its digest"),
        (small("files/../../a"), "header at byte"),
        (small() + b"more", "goes on after its end"),
        (small(postgresql=99), "needs PostgreSQL 99"),
        (small(migrations=[("tracker", "9999_later")]), "newer Action Tracker.*9999_later"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_restore_names_what_is_wrong_with_a_file(db, file, data, saying):
    file.write_bytes(data)
    with pytest.raises(Invalid, match=saying):
        call_command("restore", file)


def test_it_holds_one_moment_whatever_happens_while_it_is_taken(committed_cast, file, monkeypatch, tmp_path, capsys):
    cast, dump = committed_cast, tools.Tool.dump
    let_supervisors_delete(cast)
    item, closed = cast.alert(), cast.alert(sym="BP.L")
    (early,) = attach(cast.analyst, [item], upload("early.txt", b"early"))
    cast.close(closed)
    archive.run_now(SYSTEM)

    def meanwhile():
        delete_attachment(cast.supervisor, item, early.pk)
        files.discard_abandoned()
        attach(cast.analyst, [item], upload("late.txt", b"late"))
        archive.ask_for_run(SYSTEM)
        archive.tick(SYSTEM)

    def dump_later(tool, snapshot):
        assert racing.finish([racing.start(meanwhile)]) == [None]
        assert not file.exists()
        return dump(tool, snapshot)

    monkeypatch.setattr(tools.Tool, "dump", dump_later)
    monkeypatch.setattr(progress, "LINE_SECONDS", 0.01)
    call_command("backup", file)

    assert (stat.filemode(file.stat().st_mode), [*file.parent.iterdir()]) == ("-rw-------", [file])
    assert "s so far" in capsys.readouterr().err
    with tarfile.open(file) as tar:
        tar.extractall(out := tmp_path / "out", filter="data")
    subprocess.run(["sha256sum", "--check", "--quiet", "SHA256SUMS"], cwd=out, check=True)
    assert [each.read_bytes() for each in out.glob("files/*/*/*")] == [b"early"]
    assert (len([*out.glob("archive/*/*/*.parquet")]), (out / "secret-key").read_text()) == (3, settings.SECRET_KEY)
    command = [tools.Tool.fitting("pg_restore", 15).path, "-f-", "-t", "tracker_attachment", out / "database.dump"]
    rows = subprocess.check_output(command, text=True)
    assert ("early.txt" in rows, "late.txt" in rows) == (True, False)

    assert ArchiveRun.objects.filter(state="waiting").exists()
    files.discard_abandoned()
    assert stored() == [b"late"]


def test_a_backup_that_fails_leaves_the_last_one_and_a_lost_file_is_named(committed_cast, file, settings, capsys):
    (made,) = attach(committed_cast.analyst, [committed_cast.alert()], upload())
    default_storage.delete(made.file.path)
    with refused(503, "unavailable", "lacks missing files: 1"):
        call_command("backup", file)
    assert made.file.path in capsys.readouterr().err
    assert read(last := file.read_bytes())

    (settings.MEDIA_ROOT / made.file.path).mkdir()
    with pytest.raises(Unavailable, match=r"No backup was written.*Is a directory"):
        call_command("backup", file)
    assert (file.read_bytes(), [*file.parent.iterdir()]) == (last, [file])

    agreement.join()
    settings.SECRET_KEY = "one that would not read it"
    with refused(409, "conflict", "secret key here is not"):
        call_command("backup", file)


def test_a_migration_waits_for_a_backup(transactional_db, file, monkeypatch):
    dump, order = tools.Tool.dump, []
    monkeypatch.setattr(schema, "is_current", lambda: False)
    monkeypatch.setattr(schema, "call_command", lambda *args, **options: order.append("migrated"))

    def dump_later(tool, snapshot):
        dump_later.migration = racing.start(schema.migrate)
        racing.wait_until(lambda: order or racing.waiting_for_locks())
        order.append("dumped")
        return dump(tool, snapshot)

    monkeypatch.setattr(tools.Tool, "dump", dump_later)
    call_command("backup", file)
    assert (racing.finish([dump_later.migration]), order) == ([None], ["dumped", "migrated"])


def test_no_command_works_on_the_tables_of_a_later_version(transactional_db, file):
    sql.run("INSERT INTO django_migrations (app, name, applied) VALUES ('tracker', '9999_later', now())")
    try:
        for command in schema.migrate, lambda: call_command("backup", file):
            with refused(503, "unavailable", "newer Action Tracker"):
                command()
    finally:
        sql.run("DELETE FROM django_migrations WHERE name = '9999_later'")


def test_no_password_is_on_a_command_line(db, monkeypatch, tmp_path):
    (program := tmp_path / "pg_dump").write_text('#!/bin/sh\necho "$*"; echo "$PGPASSWORD"')
    program.chmod(0o700)
    monkeypatch.setitem(tools.environment.DATABASE, "PASSWORD", "hunter 2")
    line, password = b"".join(tools.Tool(program, 15).dump("1")).decode().splitlines()
    assert ("hunter" in line, "dbname=" in line, password) == (False, True, "hunter 2")
