"""What end of day's files hold."""

import json
import os
import re
import signal
import stat
import subprocess
import sys
from datetime import UTC, date, datetime
from hashlib import sha256
from io import StringIO
from itertools import count

import duckdb
import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.support.archive import stored
from tests.support.cast import SYSTEM
from tests.support.engine import configure
from tests.support.rest import Caller, read
from tests.support.server import CHECKOUT
from tracker.actions import archive
from tracker.actions.archive import plan, tables
from tracker.actions.comments import add_comment, delete_comment
from tracker.actions.editing import edit_payload
from tracker.actions.links import add_links
from tracker.actions.transitions import make_transition
from tracker.common.clock import unsafe_fixed_at
from tracker.common.storage import disk
from tracker.models import Alert, Entry, Item
from tracker.models.archive import Archive, EndOfDay


@pytest.fixture(autouse=True)
def root(settings, tmp_path):
    settings.ARCHIVE_ROOT, settings.TIME_ZONE = tmp_path / "archive", "UTC"
    return settings.ARCHIVE_ROOT


def on(day, hour=12):
    return unsafe_fixed_at(datetime(2026, 3, day, hour, tzinfo=UTC))


def closed_item(cast, opened=1, closed=2, **fields):
    with on(opened):
        item = cast.alert(**fields)
    with on(closed):
        cast.close(item)
    return item


def reopen(cast, item):
    make_transition(cast.supervisor, item, "Reopen")


def run():
    done = archive.run_now(SYSTEM)
    assert (done.state, done.error) == ("done", "")
    return done


def days(root):
    return stored(root, "items", "id, day(date)")


def files(root):
    return {file: (file.stat().st_ino, file.stat().st_mtime_ns) for file in root.rglob("*.parquet")}


def assert_true_copy(root):
    closed = Item.objects.exclude(closed_at=None)
    assert stored(root, "items", "id, revision") == sorted(closed.values_list("pk", "revision"))
    for table, model in (("alerts", Alert), ("history", Entry)):
        rows = model.objects.filter(item__in=closed).values_list("item", "seq", "body")
        assert stored(root, table, "item, seq, body") == sorted(rows)


def test_closed_items_are_written_with_their_alerts_and_history(cast, root):
    with on(1):
        cast.alert(sym="BP.L")
    item = closed_item(cast, sym="BP.L", summary="Late")
    cast.alert(sym="Still open")
    call_command("end_of_day", stdout=(output := StringIO()))

    assert output.getvalue() == f"Wrote 1 item. The archive in {root} holds 1.\n"
    assert stored(root, "items", "id, date, tracker, queue, resolution, issue_count, closed_at::text") == [
        (item, date(2026, 3, 1), "LateTrade", "Closed", "Resolved", 2, "2026-03-02 12:00:00+00")
    ]
    assert stored(root, "alerts", "seq, outcome, sender") == [(1, "created", "feed"), (2, "reissued", "feed")]
    assert stored(root, "history", "seq, kind, actor, comment")[-1] == (4, "transitioned", "analyst", "Nothing wrong.")
    digest = b""
    for _, body, written in stored(root, "history", "seq, body, digest"):
        digest = sha256(digest + body.encode()).digest()
        assert written == digest.hex()
    assert_true_copy(root)


def test_text_and_numbers_stay_exactly_as_they_were(cast, root):
    text = "a,\"b\"\r\n\\N 'é😀' \u2028"
    sent = '{"tracker": "LateTrade", "sym": "007", "payload": {"big": 12345678901234567890.10, "far": 1E+400}}'
    item = read(Caller("feed").post("alerts/", sent), 201)["item"]
    edit_payload(cast.analyst, item, {"note": text})
    cast.close(item)
    other = closed_item(cast, sym="2026-01-01", summary=text, alertkey="null")
    run()
    first, second = stored(root, "items", "id, sym, alertkey, summary, payload")
    assert first[:4] == (item, "007", "", "")
    assert json.loads(first[4], parse_float=str) == {"big": "12345678901234567890.10", "far": "1E+400", "note": text}
    assert second == (other, "2026-01-01", "null", text, "{}")


def test_an_entry_that_names_another_item_keeps_its_audience(cast, root):
    item = closed_item(cast)
    add_links(cast.analyst, cast.alert(sym="BP.L"), "derives to", [item])
    run()
    assert stored(root, "history", "seq, kind, other_audience")[-2:] == [
        (3, "transitioned", None),
        (4, "linked", cast.tracker.pk),
    ]


def test_dates_are_those_of_the_business_zone(cast, root, settings):
    with on(1, hour=23):
        item = cast.close(cast.alert()).pk
    run()
    assert days(root) == [(item, 1)]
    settings.TIME_ZONE = "Asia/Tokyo"
    run()
    assert days(root) == [(item, 2)]


def test_changing_the_partitioning_leaves_each_item_once(cast, root):
    first, second = closed_item(cast, 1, 2), closed_item(cast, 2, 3)
    for partition_by, expected in (("opened", [1, 2]), ("closed", [2, 3]), ("opened", [1, 2])):
        configure(EndOfDay.current(), partition_by=partition_by)
        run()
        assert days(root) == list(zip([first, second], expected, strict=True))
        assert len(list((root / "items").iterdir())) == 2
        assert_true_copy(root)


@pytest.mark.parametrize(("partition_by", "day"), [("opened", 1), ("closed", 5)])
@pytest.mark.parametrize("run_between", [True, False])
def test_an_item_that_is_reopened_and_closed_again_appears_once(cast, root, partition_by, day, run_between):
    configure(EndOfDay.current(), partition_by=partition_by)
    item = closed_item(cast)
    run()
    reopen(cast, item)
    if run_between:
        assert run().held == 0
        assert not files(root)
    with on(5):
        cast.close(item)
    assert run().held == 1
    assert days(root) == [(item, day)]
    assert_true_copy(root)


def test_a_deleted_comment_leaves_the_archive_at_the_next_run(cast, root):
    item = closed_item(cast)
    comment = add_comment(cast.analyst, item, "A client's address")
    run()
    assert ("A client's address",) in stored(root, "history", "comment")
    delete_comment(cast.admin, item, comment.seq)
    run()
    assert stored(root, "history", "seq, kind, comment")[-2:] == [(4, "commented", None), (5, "comment_deleted", None)]
    assert len([file for file in root.rglob("*") if file.is_file() and file.name != ".database"]) == 3
    assert_true_copy(root)


def test_a_run_writes_only_the_parts_that_changed(cast, root, monkeypatch):
    monkeypatch.setattr(plan, "PART_ENTRIES", 6)
    monkeypatch.setattr(plan, "SMALL_PART_ENTRIES", 4)
    monkeypatch.setattr(plan, "STEPS_AT_ONCE", 4)
    items = [closed_item(cast) for _ in range(5)]
    assert run().written == 5
    before = files(root)
    assert len(before) == 9

    cast.alert(sym="Still open")
    with CaptureQueriesContext(connection) as queries:
        assert run().written == 0
    assert files(root) == before
    assert not [query for query in queries if "tracker_entry" in query["sql"]]

    add_comment(cast.analyst, items[0], "Later")
    assert run().written == 2
    assert len(files(root).items() - before.items()) == 3

    closed_item(cast)
    assert run().written == 2
    assert files(root).keys() == before.keys()
    assert_true_copy(root)


def test_an_item_that_changes_while_it_is_written_is_whole_as_of_one_moment(cast, root, monkeypatch):
    item, alerts = closed_item(cast), tables.Contents.alerts
    with monkeypatch.context() as patch:
        patch.setattr(tables.Contents, "alerts", lambda self: reopen(cast, item) or alerts(self))
        run()
    assert stored(root, "items", "revision") == [(3,)]
    assert stored(root, "history", "seq") == [(1,), (2,), (3,)]
    assert run().held == 0


def test_lost_and_damaged_files_are_written_again_and_others_are_left_alone(cast, root):
    closed_item(cast, opened=1), closed_item(cast, opened=2)
    run()
    next(root.glob("items/*01/*")).unlink()
    next(root.glob("history/*02/*")).write_bytes(b"PAR1")
    (notes := root / "items" / "date=2026-03-01" / "notes.txt").write_text("Mine")
    assert run().written == 2
    assert notes.exists()
    assert_true_copy(root)


def test_the_archive_of_another_database_is_left_alone(cast, root):
    closed_item(cast)
    run()
    before = files(root)
    Archive.objects.all().delete()
    assert "another database" in archive.run_now(SYSTEM).error
    assert files(root) == before


def test_files_are_private_wherever_they_are(cast, settings, tmp_path):
    settings.ARCHIVE_ROOT = root = tmp_path / "o'brien [1]*" / "sym=x" / "archive"
    closed_item(cast)
    assert run().held == 1
    assert {stat.filemode(path.stat().st_mode) for path in [root, *root.rglob("*")]} == {"drwx------", "-rw-------"}


def test_items_stay_in_one_query_and_a_persisted_reissue_comes_back_after_end_of_day(cast, root):
    configure(cast.tracker, persist_reissues=True)
    item, still_open = closed_item(cast), cast.alert(sym="BP.L")
    assert run().held == 1
    listed = read(Caller("auditor").get("items/"))["results"]
    assert [(row["id"], row["state"]) for row in listed] == [(still_open, "open"), (item, "closed")]

    (result,) = cast.send({})
    assert (result.outcome, result.item) == ("reopened", item)
    cast.close(item)
    run()
    assert stored(root, "items", "id, issue_count") == [(item, 2)]


def killed_at(step):
    """Run in another process, which gets kill -9 when it reaches that write to disk. Returns whether it did."""
    connection.close()
    if not (child := os.fork()):
        steps = count(1)
        disk.flush = lambda path: next(steps) == step and os.kill(os.getpid(), signal.SIGKILL)
        try:
            run()
        finally:
            os._exit(0)
    return os.WIFSIGNALED(os.waitpid(child, 0)[1])


def test_a_run_that_is_killed_at_any_write_never_doubles_an_item_and_the_next_completes_it(committed_cast, root):
    cast = committed_cast
    configure(EndOfDay.current(), partition_by="closed")
    moving = closed_item(cast, closed=2)
    run()
    for step in count(1):
        reopen(cast, moving)
        with on(2 + step):
            cast.close(moving)
        if not killed_at(step):
            break
        for table, key in (("items", "id"), ("alerts", "item, seq"), ("history", "item, seq")):
            rows = stored(root, table, key)
            assert len(rows) == len(set(rows))
        run()
        assert days(root) == [(moving, 2 + step)]
        assert_true_copy(root)
    assert step == 16


def test_the_query_in_the_manual_runs(cast, root, monkeypatch):
    closed_item(cast, payload={"venue": "XLON"})
    run()
    monkeypatch.chdir(root)
    query = re.search(r"```sql\n(.*?)```", (CHECKOUT / "docs/archive.md").read_text(), re.DOTALL)[1]
    with duckdb.connect() as duck:
        assert duck.execute(query).fetchall() == [("XLON", "analyst", "Resolved", 1)]


def test_a_web_process_does_not_load_duckdb():
    code = "import sys, config.asgi, config.urls, tracker.actions.archive; sys.exit('duckdb' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True, cwd=CHECKOUT)
