from collections import Counter
from contextlib import suppress as suppressing
from datetime import UTC, datetime, timedelta
from importlib import import_module

import pytest
from django.contrib.auth.models import Group
from django.core.management import CommandError, call_command
from django.db import connection
from guardian.shortcuts import assign_perm

from limits.models.cubes import Cube, CubeGrant
from tests.support.cast import SYSTEM
from tests.support.engine import configure
from tests.support.hooks import name_hooks, own_registry, register  # noqa: F401
from tests.support.rest import Caller, problem, read
from tests.support.rules import kept_ids, suppress
from tests.support.surfaces import signed_in
from tests.support.webhook import ROUTE, deliver, firing, resolved
from tracker import hooks
from tracker.access import Access
from tracker.actions import counting, releasing
from tracker.actions.app_items import raise_items
from tracker.actions.configuration.deletion_checks import check_deletion
from tracker.actions.creation import create_item
from tracker.actions.ingest import ingest
from tracker.common import clock, schedules, sql
from tracker.common.errors import Invalid, Refusal
from tracker.models import Tracker
from tracker.models.episodes import Episode
from tracker.models.ledger import Intake, Trace
from tracker.queries.reconciliation import alerts, days

store = import_module("tracker.actions.ingest.store")
DAY = timedelta(days=1)


def lines(actor=SYSTEM, **given):
    access = Access(actor)
    return days.lines(access, days.Scope.parse(access, given))


def counts(actor=SYSTEM):
    found = {}
    for line in lines(actor):
        own = found.setdefault(line.tracker and line.tracker.name, Counter())
        own += line.counts
    return found


def opened(line, outcome, actor=SYSTEM):
    rows, cursor = [], None
    while True:
        page, cursor = alerts.page(Access(actor), alerts.Count(line.day, line.tracker, outcome), 4, cursor)
        rows += page
        if not cursor:
            return rows


def settle():
    with clock.unsafe_fixed_at(clock.now() + DAY):
        counting.settle()
    assert not Intake.objects.exists()


def test_every_way_in_balances_and_each_count_opens_its_alerts(cast):
    def picky(event):
        if event.item.sym == "BAD":
            raise hooks.Veto("Not that one.")

    configure(cast.tracker, persist_reissues=True)
    item = cast.alert(id="a")
    cast.send({"id": "a"}, {"id": "a"}, {}, {"severity": "odd"}, {"tracker": "Nowhere"})
    cast.close(item)
    cast.alert()
    ingest(cast.feed, [b"{"])
    ingest(cast.feed, [b'{"tracker": "LateTrade", "sym": "X"}'], dry_run=True)
    deliver(cast, firing(), firing(), {"status": "odd"})
    deliver(cast, firing(), resolved(), resolved(fingerprint="never fired"))
    assert problem(Caller("feed").post(ROUTE, "[]"))[0] == 400
    suppress(cast, "sym:QUIET")
    cast.send({"sym": "QUIET", "id": "q"}, {"sym": "QUIET", "id": "q"})
    releasing.release(cast.supervisor, kept_ids())
    create_item(cast.analyst, "LateTrade", "Phoned in")
    register(picky)
    name_hooks(cast.tracker, "new_item_hooks", "picky")
    cast.send({"sym": "BAD"}, {"sym": "GOOD"})
    deliver(cast, *[firing(fingerprint="f2", labels={"instance": "BAD"})] * 2)

    live = counts()
    assert live["LateTrade"] == {
        "received": 19,
        "created": 3,
        "reissued": 1,
        "reopened": 1,
        "resent": 5,
        "resolved": 2,
        "suppressed": 1,
        "rejected": 6,
        "by_hand": 1,
    }
    assert live[None] == {"received": 2, "rejected": 2}
    assert live["System"]["received"] > 0
    settle()
    assert counts() == live
    for line in lines():
        assert line.difference == 0
        assert {name: len(opened(line, name)) for name in days.COUNTS} == line.counts
    resent = {(row["sender_id"], row["item"]) for row in opened(lines(tracker="LateTrade")[-1], "resent")}
    assert ("a", item) in resent


def test_an_alert_that_is_vetoed_on_release_stays_counted_once(cast):
    def refusing(event):
        raise hooks.Veto("Not now.")

    suppress(cast, "sym:QUIET")
    cast.send({"sym": "QUIET"})
    register(refusing)
    name_hooks(cast.tracker, "new_item_hooks", "refusing")
    assert [result.outcome for result in releasing.release(cast.supervisor, kept_ids()).values()] == ["rejected"]
    assert counts()["LateTrade"] == {"received": 1, "suppressed": 1}


def test_an_import_is_counted_and_its_rehearsal_is_not(cast, tmp_path):
    (path := tmp_path / "alerts.csv").write_text("sym,severity\nA,high\nA,low\nB,odd\n")
    for options in (["--dry-run"], []):
        with suppressing(CommandError, SystemExit, Refusal):
            call_command("import_alerts", str(path), "--tracker", "LateTrade", *options)
    assert counts()["LateTrade"] == {"received": 3, "created": 1, "reissued": 1, "rejected": 1}


def test_a_tracker_that_has_only_traces_cannot_be_deleted(cast):
    deliver(cast, resolved())
    Episode.objects.all().delete()
    with pytest.raises(Invalid, match="has received alerts"):
        check_deletion(cast.tracker)


def test_an_alert_that_ingest_loses_shows_as_a_difference(cast, monkeypatch):
    append = store._append
    monkeypatch.setattr(store, "_append", lambda offers, *rest: append(offers[1:], *rest))
    store.store([store.Offer(cast.feed, b'{"tracker": "LateTrade", "sym": "%d"}' % n) for n in range(3)])
    (row,) = read(Caller("auditor").get("reconciliation/"))["results"]
    assert [row[name] for name in ("received", "created", "difference", "balanced")] == [3, 2, 1, False]
    assert b"1 line does not balance" in signed_in(cast, "auditor").get("/reconciliation/").content


def test_counting_again_finds_an_alert_that_was_removed(cast):
    cast.send({}, {})
    settle()
    sql.run("SET LOCAL session_replication_role = replica")
    sql.run("DELETE FROM tracker_alert WHERE outcome = 'reissued'")
    counting.count_again(cast.admin, lines()[0].day)
    assert lines()[0].difference == 1
    settle()
    assert (lines()[0].counts["received"], lines()[0].difference) == (2, 1)


def test_an_alert_stored_after_midnight_belongs_to_the_day_it_arrived(cast, monkeypatch, settings):
    settings.TIME_ZONE = "Asia/Kathmandu"
    midnight, append = datetime(2026, 3, 1, 18, 15, tzinfo=UTC), store._append

    def slowly(*arguments):
        with clock.unsafe_fixed_at(midnight):
            append(*arguments)

    monkeypatch.setattr(store, "_append", slowly)
    for moment in (midnight, midnight - timedelta(milliseconds=1)):
        with clock.unsafe_fixed_at(moment):
            cast.alert()
        settle()
    found = lines(to="2026-03-03")
    assert [(line.day.day, line.counts["received"], line.difference) for line in found] == [(2, 1, 0), (1, 1, 0)]
    assert [row["outcome"] for row in opened(found[1], "received")] == ["reissued"]


def test_a_delivery_of_repeats_is_one_row(cast):
    for _ in range(2):
        deliver(cast, *(firing(fingerprint=f"f{n}") for n in range(30)))
    assert [len(trace.names) for trace in Trace.objects.all()] == [30]


def test_a_built_in_trackers_counts_follow_the_audience(cast):
    seen, hidden = (Cube.objects.create(server="s", name=name) for name in ("seen", "hidden"))
    assign_perm(next(iter(CubeGrant.implies)), Group.objects.get(name="auditors"), seen)
    for cube, times in ((seen, 2), (hidden, 3)):
        raise_items(Cube.uses[0], cube.pk, [{"sym": cube.name, "id": cube.name}] * times)
    name = Tracker.objects.get(builtin=Cube.uses[0]).name
    assert counts(cast.auditor) == {name: {"received": 2, "created": 1, "resent": 1}}
    assert counts()[name]["received"] == 5
    assert [row["sym"] for row in opened(lines(cast.auditor)[0], "received", cast.auditor)] == ["seen"] * 2
    assert counts(cast.analyst) == {}


def test_days_before_the_upgrade_show_what_was_kept_and_claim_no_balance(cast):
    with clock.unsafe_fixed_at(clock.now() - 2 * DAY):
        cast.send({}, {}, {"severity": "odd"})
    Intake.objects.all().delete()
    sql.run("SET LOCAL session_replication_role = replica")
    sql.run("UPDATE tracker_rejectedalert SET addressed_id = NULL, audience_id = NULL")
    connection.cursor().execute(import_module("tracker.migrations.0007_ledger")._EARLIER_ALERTS)
    with clock.unsafe_fixed_at(clock.now() + DAY):
        cast.alert()
        new, old = (line.row for line in lines(cast.auditor))
    assert new["balanced"] is True
    assert [old[name] for name in (*days.COUNTS, "balanced")] == [None, 1, 1, 0, None, None, 0, 1, 0, None]
    assert b"cannot be checked" in signed_in(cast, "auditor").get("/reconciliation/").content


def test_the_download_holds_the_lines(cast):
    cast.send({}, {})
    text = Caller("auditor").get("reconciliation/download/").getvalue().decode("utf-8-sig")
    assert text.splitlines()[1].lower() == f"{schedules.today()},latetrade,2,1,1,0,0,0,0,0,0,0,true"


@pytest.mark.parametrize(
    "query",
    [
        *("?from=soon", "?to=0001-01-01", "?from=2020-01-01&to=2026-01-01", "download/?kind=pdf"),
        *("alerts/", "alerts/?day=2026-01-01&outcome=lost", "alerts/?day=2026-01-01&cursor=1"),
    ],
)
def test_a_bad_question_is_refused(cast, query):
    assert problem(Caller("admin").get(f"reconciliation/{query}"))[0] == 400
