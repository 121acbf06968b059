from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.support import evidence
from tests.support.cast import SYSTEM
from tests.support.engine import chain_is_whole, configure, counts_are_true, found, kinds, refused, transition
from tests.support.rest import Caller, problem, read
from tests.support.surfaces import signed_in
from tracker import hooks
from tracker.access import Access
from tracker.actions import bulk
from tracker.actions.assignment import assign
from tracker.actions.attachments import clamav, scanning
from tracker.actions.bulk import orders, starting, stepping
from tracker.actions.configuration import changing
from tracker.actions.locks import lock
from tracker.actions.notifications import dispatch
from tracker.actions.transitions import make_transition
from tracker.common import clock
from tracker.models import Comment, Entry, Grant, Item, Link, Token
from tracker.models.attachments import Attachment, StoredFile
from tracker.models.bulk import BulkJob
from tracker.models.notifications import Notice
from tracker.queries import bulk as jobs
from tracker.queries.bulk import Choice
from tracker.queries.filters import ItemFilter

INVESTIGATE = orders.Transition("Investigate")
CLOSE = orders.Transition("Close", "Nothing wrong.", "Resolved")


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    monkeypatch.setattr(starting, "PART_SIZE", 3)


def raised(cast, count):
    return [each.item for each in cast.send(*({"alertkey": str(n)} for n in range(count)))]


def finished(job):
    bulk.take_turn(job.pk)
    job.refresh_from_db()
    return job


def run(actor, order, ids):
    return finished(bulk.start(actor, order, Choice(ids)))


def skipped(job):
    return dict(job.skips.values_list("item", "code"))


def test_every_action_leaves_a_record_that_verifies(cast):
    *ids, case = raised(cast, 8)
    snooze = orders.Snooze(clock.now() + timedelta(hours=1))
    file = SimpleUploadedFile("why.txt", b"Because")
    every = [orders.Assign(group="analysts"), orders.Comment("A needle."), orders.Tag(["Late"]), snooze, orders.Wake()]
    for order in [*every, orders.Link("relates to", case), file, INVESTIGATE, CLOSE]:
        job = run(cast.analyst, order, ids)
        assert (job.state, job.done, job.arguments) == ("done", 7, ""), order

    told = ["assigned", "commented", "tagged", "snoozed", "woken", "linked", "attached", "transitioned", "transitioned"]
    assert all(kinds(pk) == ["created", *told] for pk in ids)
    assert found(cast.analyst, q="needle wrong", state="closed") == ids[::-1]
    assert (Link.objects.count(), Attachment.objects.count(), StoredFile.objects.get().state) == (7, 7, "available")
    assert counts_are_true()
    assert evidence.findings() == []


def test_a_refusal_is_the_single_actions_own_and_costs_no_other_item(cast):
    ids = raised(cast, 8)
    configure(cast.tracker, locking=True)
    for step in (INVESTIGATE, orders.Transition("Escalate")):
        run(cast.analyst, step, ids[2:])
    run(cast.supervisor, INVESTIGATE, ids[:1])
    make_transition(cast.supervisor, ids[0], "Escalate")
    lock(cast.analyst, ids[4])

    job = bulk.start(cast.supervisor, orders.Transition("Sign off", resolution="Resolved"), Choice([*ids, 10**12]))
    assign(cast.analyst, ids[5], group="analysts")
    cast.alert(alertkey="6")

    expected = {ids[0]: "four_eyes", ids[1]: "wrong_queue", ids[4]: "locked", ids[5]: "stale", 10**12: "not_found"}
    assert skipped(finished(job)) == expected
    assert found(cast.analyst, state="closed") == [ids[7], ids[6], ids[3], ids[2]]
    assert Comment.objects.count() == 0


def test_hooks_run_once_for_each_item_and_a_veto_or_a_fault_undoes_only_its_own(cast, monkeypatch):
    ids, seen = raised(cast, 5), []

    def picky(event):
        seen.append(event.item.pk)
        if event.item.pk == ids[1]:
            raise hooks.Veto("Not this one.")
        assert event.item.pk != ids[3]

    hook = type("Hook", (), {"name": "picky", "after_commit": False, "function": staticmethod(picky)})
    monkeypatch.setattr(hooks, "resolve", lambda point, entry: (hook, {}))
    step = transition("Investigate")
    step.hooks = '[{"name": "picky"}]'
    step.save()

    job = run(cast.analyst, orders.Transition("Investigate", "Looking."), ids)
    assert skipped(job) == {ids[1]: "vetoed", ids[3]: "hook_failed"}
    assert seen == ids
    assert found(cast.analyst, queue="Investigating") == ids[::-2]
    assert sorted(Comment.objects.values_list("item", flat=True)) == ids[::2]


def test_the_ids_are_fixed_on_confirming_and_far_more_than_expected_is_asked_again(cast):
    ids, everything = raised(cast, 7), Choice(wanted=ItemFilter(state="open"))
    with refused(409, "more_match", "7 items match now, not 2"):
        bulk.start(cast.analyst, INVESTIGATE, everything, expected=2)
    job = bulk.start(cast.analyst, INVESTIGATE, everything, expected=6)
    late = cast.alert(sym="LATE")

    assert (job.state, job.done) == ("running", 3)
    assert finished(job).done == len(ids)
    assert found(cast.analyst, queue="Open") == [late]


def test_a_search_that_is_not_understood_starts_no_job(cast):
    cast.send({"severity": "critical"}, {"sym": "BP.L"})
    with refused(400, "invalid_condition", "did you mean severity"):
        bulk.start(cast.analyst, INVESTIGATE, Choice(wanted=ItemFilter(q="not sevrity:critical")))
    assert bulk.start(cast.analyst, INVESTIGATE, Choice(wanted=ItemFilter(q="is:open not VOD.L"))).done == 1


def test_an_order_that_suits_no_item_is_refused_at_once(cast, monkeypatch):
    ids = raised(cast, 4)
    run(cast.analyst, INVESTIGATE, ids[:2])
    for order, status, code in [
        (orders.Transition("Close", "Short", "Resolved"), 400, "comment_too_short"),
        (orders.Transition("Close", "Nothing wrong."), 400, "resolution_required"),
        (orders.Transition("Vanish"), 400, "unknown_transition"),
        (orders.Assign("auditor"), 400, "invalid_assignee"),
        (orders.Comment(" "), 400, "comment_empty"),
        (orders.Link("relates to", 10**12), 404, "not_found"),
        (orders.Snooze(), 400, "invalid_snooze"),
        (SimpleUploadedFile("virus.exe", b"MZ"), 400, "attachment_type"),
    ]:
        with refused(status, code):
            bulk.start(cast.analyst, order, Choice(ids))
    monkeypatch.setattr(jobs, "MOST_ITEMS", 3)
    for choice in (Choice(ids), Choice(wanted=ItemFilter())):
        with refused(413, "too_many_items"):
            bulk.start(cast.analyst, INVESTIGATE, choice)
    assert (BulkJob.objects.count(), StoredFile.objects.count()) == (1, 0)


def test_a_step_that_dies_is_done_again_and_no_item_twice(cast, monkeypatch):
    ids = raised(cast, 7)
    job = bulk.start(cast.analyst, orders.Comment("Once."), Choice(ids))
    with monkeypatch.context() as dying, pytest.raises(ZeroDivisionError):  # noqa: PT012
        dying.setattr(BulkJob, "save", lambda *args, **options: 1 / 0)
        stepping.step(job.pk)
    assert finished(job).done == 7
    assert sorted(Comment.objects.values_list("item", flat=True)) == ids


def test_cancelling_and_losing_the_right_leave_the_rest_alone(cast):
    ids, caller = raised(cast, 7), Caller("analyst")
    cancelled = bulk.start(cast.analyst, orders.Comment("One."), Choice([10**12, *ids]))
    bulk.cancel(cast.analyst, cancelled.pk)
    by_token = BulkJob.objects.get(pk=read(caller.post("bulk/comment/", {"items": ids, "text": "Two."}), 202)["id"])
    Token.objects.all().delete()
    assert finished(by_token).state == "stopped"
    demoted = bulk.start(cast.analyst, orders.Link("relates to", ids[0]), Choice(ids))
    assert "itself" in jobs.reasons(Access(cast.analyst), demoted)[0]["sentence"]
    with changing(SYSTEM) as change:
        change.grant(cast.tracker, Grant.WORK, [])

    assert (finished(cancelled).state, cancelled.remaining) == ("cancelled", 5)
    assert (finished(demoted).state, demoted.cause) == ("stopped", "You may no longer work these items.")
    assert all(kinds(pk) == ["created"] for pk in ids[3:])
    assert jobs.reasons(Access(cast.analyst), demoted)[0]["sentence"] == "You may no longer see this item."


def test_a_job_stops_when_its_user_is_deactivated(cast):
    ids = raised(cast, 7)
    job = bulk.start(cast.analyst, INVESTIGATE, Choice(ids))
    configure(cast.user("analyst"), is_active=False)
    assert (finished(job).state, job.cause, job.done) == ("stopped", "This account is not active.", 3)
    assert found(cast.supervisor, queue="Open") == ids[:2:-1]


def test_items_that_share_a_key_hand_it_on_among_themselves(cast):
    ids = []
    for _ in range(3):
        ids.append(cast.close(cast.alert()).pk)
    assert run(cast.supervisor, orders.Transition("Reopen"), ids).done == 3
    assert cast.alert() == ids[2]
    assert run(cast.analyst, CLOSE, ids[1:]).done == 2
    assert cast.alert() == ids[0]
    assert not Item.objects.exclude(standby_key=None).exists()


def test_the_queries_do_not_grow_with_the_items_and_people_get_one_digest(cast, monkeypatch):
    monkeypatch.setattr(starting, "PART_SIZE", 500)
    ids, counts = raised(cast, 60), []
    run(cast.analyst, INVESTIGATE, ids[5:])
    for some in (ids[:1] + ids[5:7], ids[1:5] + ids[7:]):
        with CaptureQueriesContext(connection) as queries:
            bulk.start(cast.analyst, orders.Transition("Close", "See this, @supervisor", "Resolved"), Choice(some))
        counts.append(len(queries))
    dispatch()
    assert counts[0] == counts[1]
    assert [notice.count for notice in Notice.objects.filter(user=cast.supervisor.user_id)] == [55]


def test_the_scans_verdict_reaches_every_item_once(cast, settings, monkeypatch):
    settings.CLAMAV_URL, scans = "set", []
    monkeypatch.setattr(clamav, "threat_in", lambda content: scans.append(1) or "")
    monkeypatch.setattr(scanning, "MOST_TOGETHER", 2)
    ids = raised(cast, 7)
    job = bulk.start(cast.analyst, SimpleUploadedFile("a.txt", b"A"), Choice(ids))
    scanning.scan_held(SYSTEM)
    finished(job)
    scanning.scan_held(SYSTEM)
    assert all(kinds(pk) == ["created", "attached", "scanned"] and chain_is_whole(pk) for pk in ids)
    assert (scans, StoredFile.objects.get().scan_at) == ([1], None)


def test_rest_starts_follows_and_reports(cast):
    ids, analyst = raised(cast, 3), Caller("analyst")
    cast.close(ids[0])
    assert read(analyst.get("bulk/count/", sym="VOD.L")) == {"count": 3}
    answer = analyst.post("bulk/assign/", {"filter": {"sym": "VOD.L"}, "expected": 3, "user": "supervisor"})
    job = read(answer, 202)
    assert answer["Location"].endswith(f"/api/v1/bulk/{job['id']}/")
    assert (job["state"], job["done"], job["skipped"]) == ("done", 2, 1)
    (skip,) = read(analyst.get(f"bulk/{job['id']}/skipped/"))["results"]
    assert (skip["item"], skip["code"]) == (ids[0], "item_closed")
    for body in ({}, {"items": ids, "filter": {}}, {"items": []}, {"filter": {"hue": "red"}}, {"items": ["x"]}):
        assert problem(analyst.post("bulk/assign/", body))[0] == 400
    assert problem(analyst.post("bulk/assign/", {"items": ids, "version": 1}))[0] == 400

    with clock.unsafe_fixed_at(clock.now() + timedelta(days=31)):
        bulk.prune()
    assert read(analyst.get("bulk/"))["results"] == []


def test_each_dialog_draws_and_starts_its_job(cast):
    *ids, other = raised(cast, 3)
    configure(transition("Investigate"), form='{"type": "object", "properties": {"loss": {"type": "number"}}}')
    client, chosen = signed_in(cast, "analyst"), {"selected": " ".join(map(str, ids))}
    for action, fields in {
        "assign": {"assignee": "group:analysts"},
        "comment": {"comment": "Seen."},
        "tag": {"add": "late, venue"},
        "link": {"link": "relates to", "item": f"#{other}"},
        "attach": {"file": SimpleUploadedFile("a.txt", b"A")},
        "snooze": {"snooze_for": "1 hour"},
        "transition": {"transition": "Investigate", "form:loss": "12.5"},
    }.items():
        drawn = client.post(f"/bulk/ask/{action}/", chosen).text
        assert all(f'name="{name}"' in drawn for name in fields), action
        assert client.post(f"/bulk/start/{action}/", chosen | fields).json()["whole"], action
    assert Entry.objects.filter(kind="transitioned", body__contains='"form":{"loss":12.5}').count() == 2
    assert cast.item(ids[0]).tags == ["late", "venue"]
    for action, fields in (("comment", {"comment": "\0"}), ("assign", {"assignee": "user:\0"}), ("link", {})):
        assert client.post(f"/bulk/start/{action}/", chosen | fields).status_code == 400
