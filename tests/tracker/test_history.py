from datetime import timedelta
from hashlib import sha256

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import IntegrityError, connection, transaction

from tests.support.cast import SYSTEM
from tests.support.engine import chain_is_whole, configure, kinds, refused
from tests.support.evidence import findings
from tests.support.rules import route
from tests.support.webhook import deliver, firing, resolved
from tracker.access import Access
from tracker.actions.app_items import note, restate
from tracker.actions.assignment import assign
from tracker.actions.attachments import attach, delete_attachment, scanning
from tracker.actions.comments import MAX_COMMENT_LENGTH, add_comment, delete_comment
from tracker.actions.editing import edit_payload
from tracker.actions.links import add_links, remove_link
from tracker.actions.locks import lock, unlock
from tracker.actions.overdue import mark_overdue
from tracker.actions.progress import progress_links
from tracker.actions.snoozing import snooze, wake
from tracker.actions.tagging import tag
from tracker.actions.transitions import make_transition
from tracker.actions.work import working
from tracker.common import clock, sql
from tracker.models import Alert, Entry, Kind
from tracker.models.episodes import Episode
from tracker.queries import history


@pytest.fixture
def worked(cast):
    """An item that has been raised, worked, closed and reopened."""
    with clock.unsafe_fixed_at(clock.now() - timedelta(days=1)):
        item_id = cast.alert()
    mark_overdue(SYSTEM)
    cast.alert(severity="high")
    assign(cast.analyst, item_id, group="analysts")
    add_comment(cast.analyst, item_id, "A private matter.")
    edit_payload(cast.analyst, item_id, {"qty": 1})
    cast.close(item_id)
    make_transition(cast.supervisor, item_id, "Reopen")
    return item_id


def test_every_kind_of_entry_joins_one_chain_and_has_a_sentence(cast, worked, settings):
    settings.CLAMAV_URL = "unix:///unused"
    configure(cast.tracker, locking=True)
    other = cast.alert(sym="BP.L")
    lock(cast.analyst, worked)
    lock(cast.admin, worked, override=True)
    (file,) = attach(cast.admin, [worked], SimpleUploadedFile("a.txt", b"A"))
    scanning._settle(SYSTEM, file.file, "")
    delete_attachment(cast.admin, worked, file.pk)
    delete_comment(cast.admin, worked, 6)
    unlock(cast.admin, worked)
    add_links(cast.analyst, worked, "contains", [other])
    for _ in range(2):
        progress_links(cast.analyst, worked, "Escalated")
    remove_link(cast.analyst, other, worked)
    deliver(cast, firing())
    Episode.objects.update(item=worked)
    deliver(cast, resolved())
    with working(SYSTEM, worked) as work:
        note(work, "saw it recover")
        restate(work, "corrected it", summary="Corrected")
    snooze(cast.analyst, worked, until_alert=True)
    wake(cast.analyst, worked)
    tag(cast.analyst, worked, add=["vip"])
    route(cast, "Urgent", severity="high")
    routed = cast.alert(sym="AZN.L")

    assert {*kinds(worked), *kinds(routed)} == {kind for name, kind in vars(Kind).items() if name.isupper()}
    assert chain_is_whole(worked)
    assert findings() == []
    assert [
        f"{row['actor']} {row['description']}"
        for row in reversed(history.entries(Access(SYSTEM), cast.item(worked), 50))
    ] == [
        "feed raised it in Open",
        "system:test marked it overdue in Open",
        "feed reissued it, making 2 alerts",
        "feed raised its severity from medium to high",
        "analyst assigned it to analysts",
        "analyst commented",
        "analyst edited qty",
        "analyst moved it from Open to Investigating and assigned it to analyst",
        "analyst moved it from Investigating to Closed as Resolved",
        "supervisor reopened it from Closed to Investigating",
        "analyst locked it",
        "admin took the lock from analyst",
        "admin attached a.txt",
        "system:test found a.txt clean",
        "admin deleted the attachment a.txt",
        "admin deleted a comment by analyst",
        "admin unlocked it",
        f"analyst linked it: contains #{other}",
        f"analyst progressed #{other} to Escalated",
        f"analyst skipped #{other}: It is in Escalated already.",
        f"analyst removed the link: contains #{other}",
        "feed reported its alert resolved",
        "system:test saw it recover",
        "system:test corrected it",
        "analyst snoozed it until its next alert",
        "analyst woke it",
        "analyst tagged it vip",
    ]


@pytest.mark.parametrize(
    "tampering",
    ["UPDATE tracker_entry SET body = replace(body, 'analyst', 'auditor')", "DELETE FROM tracker_entry WHERE seq = 10"],
)
def test_tampering_behind_the_databases_guard_breaks_the_chain(worked, tampering):
    sql.run("ALTER TABLE tracker_entry DISABLE TRIGGER permanent")
    sql.run(tampering)
    assert not chain_is_whole(worked)


def test_the_chain_holds_each_alerts_digest(cast, worked):
    digests = {
        row["seq"]: row["data"].get("alert_digest") for row in history.entries(Access(SYSTEM), cast.item(worked), 50)
    }
    kept = {alert.seq: sha256(alert.body.encode()).hexdigest() for alert in Alert.objects.all()}
    assert kept == {1: digests[1], 3: digests[3]}


def test_a_comment_is_in_the_chain_only_as_a_salted_digest_and_can_go_without_breaking_it(cast, worked):
    again = add_comment(cast.analyst, worked, "A private matter.")
    rows = [row for row in history.entries(Access(SYSTEM), cast.item(worked), 50) if row["kind"] == "commented"]
    newer, older = (row["data"]["comment_digest"] for row in rows)
    assert newer == sha256(f"{again.salt}A private matter.".encode()).hexdigest() != older
    assert not Entry.objects.filter(body__contains="private").exists()
    for row in rows:
        delete_comment(cast.admin, worked, row["seq"])
    assert chain_is_whole(worked)
    assert {row["comment"] for row in history.entries(Access(SYSTEM), cast.item(worked), 50)} == {
        None,
        "Nothing wrong.",
    }


def test_a_comment_leaves_the_version_alone_and_may_follow_closing(cast):
    closed = cast.close(cast.alert())
    add_comment(cast.analyst, closed.pk, "An afterthought.")
    item = cast.item(closed.pk)
    assert (item.version, item.revision) == (closed.version, closed.revision + 1)


def test_a_comment_needs_storable_text_and_the_work_grant(cast):
    item_id = cast.alert()
    for text, code in [(" \n", "comment_empty"), ("a\0", "invalid_text"), ("x" * (MAX_COMMENT_LENGTH + 1), "too_long")]:
        with refused(400, code):
            add_comment(cast.analyst, item_id, text)
    with refused(403, "forbidden"):
        add_comment(cast.auditor, item_id, "Only looking.")


def test_a_line_break_counts_as_one_character_as_it_does_in_a_browser(cast):
    typed = "x\n" * (MAX_COMMENT_LENGTH // 2 - 1) + "xx"
    assert add_comment(cast.analyst, cast.alert(), typed.replace("\n", "\r\n")).text == typed


def test_activity_leaves_out_reissues_and_keeps_the_beginning(cast):
    item_id = cast.send(*[{}] * 30)[0].item
    add_comment(cast.analyst, item_id, "Noisy.")
    assert [row["kind"] for row in history.activity(Access(SYSTEM), cast.item(item_id), 5)] == ["commented", "created"]


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE tracker_entry SET kind = 'x'",
        "UPDATE tracker_alert SET body = '{}'",
        *(f"DELETE FROM tracker_{table}" for table in ("entry", "alert", "item")),
        *(f"TRUNCATE tracker_{table} CASCADE" for table in ("entry", "alert", "item", "tracker")),
        "TRUNCATE tracker_entry, tracker_alert, tracker_item CASCADE",
    ],
)
def test_the_database_refuses_to_change_the_record(cast, statement):
    item_id = cast.alert()
    connection.check_constraints()
    with pytest.raises(IntegrityError, match="permanent record"), transaction.atomic():
        sql.run(statement)
    assert chain_is_whole(item_id)


def test_the_database_refuses_a_fork(cast):
    cast.alert()
    with pytest.raises(IntegrityError, match="tracker_entry_pkey"), transaction.atomic():
        sql.run("INSERT INTO tracker_entry SELECT * FROM tracker_entry")
