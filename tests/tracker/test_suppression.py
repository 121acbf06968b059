from functools import partial

import pytest
from django.db import IntegrityError, connection, transaction
from django.test.utils import CaptureQueriesContext

from tests.support import racing
from tests.support.cast import SYSTEM
from tests.support.engine import configure, counts_are_true, kinds, refused, transition
from tests.support.evidence import findings
from tests.support.hooks import name_hooks
from tests.support.rules import HOUR, hours_later, kept_ids, suppress
from tests.support.webhook import deliver, firing, resolved
from tracker.access import Access
from tracker.actions import releasing
from tracker.actions.ingest.alert import MAX_ALERT_BYTES
from tracker.actions.releasing import release, release_all, release_pending, surface_firing
from tracker.actions.rules import end_suppression, preview, save_suppression
from tracker.actions.transitions import make_transition
from tracker.common import clock, exactjson, sql
from tracker.common.errors import Invalid
from tracker.importing.rehearsal import Rehearsal
from tracker.models import Item, Tracker
from tracker.models.rules import PendingRelease, Release, SuppressedAlert, Suppression
from tracker.queries import conditions, history, suppressed


def outcomes(cast, *alerts):
    return [result.outcome for result in cast.send(*alerts)]


def test_matching_alerts_are_kept_and_counted_and_their_resends_are_resends(cast):
    rule = suppress(cast, "payload.venue:XLON and severity<critical")
    quiet = {"payload": {"venue": "XLON"}, "id": "a"}
    sent = [quiet, quiet, quiet | {"id": "b", "severity": "critical"}, {"sym": "BP.L"}, quiet | {"id": "c"}]
    assert outcomes(cast, *sent) == ["suppressed", "resent", "created", "created", "suppressed"]
    assert cast.send(quiet)[0][:2] == ("resent", None)
    assert suppressed.counts([rule.pk]) == {rule.pk: {"suppressed": 2, "held": 2}}
    assert Item.objects.get(sym="VOD.L").issue_count == 1
    assert findings() == []
    for statement in ("DELETE FROM tracker_suppressedalert", "UPDATE tracker_suppressedalert SET body = ''"):
        with pytest.raises(IntegrityError), transaction.atomic():
            sql.run(statement)


def test_a_window_suppresses_from_its_start_to_its_end_or_until_it_is_ended(cast):
    rule = suppress(cast, kind="maintenance", starts_at=clock.now() + HOUR, ends_at=clock.now() + 3 * HOUR)
    for hours, expected in ((0, "created"), (2, "suppressed"), (4, "reissued")):
        with hours_later(hours):
            assert outcomes(cast, {}) == [expected]
    end_suppression(cast.supervisor, rule.pk)
    with hours_later(2):
        assert outcomes(cast, {}) == ["reissued"]
    with refused(409, "rule_ended"):
        save_suppression(cast.supervisor, rule.pk, reason="Again.")


def test_a_release_happens_once_and_keeps_the_sender_the_time_and_every_digit(cast):
    suppress(cast)
    price = exactjson.loads("1.100000000000000000001")
    cast.send({"id": "a", "payload": {"price": price}, "time": "2026-03-02T09:00:00+01:00"})
    held = SuppressedAlert.objects.get()
    outcome, item_id, *_ = release(cast.analyst, [held.pk])[held.pk]
    assert outcome == "created"
    assert release(cast.analyst, [held.pk])[held.pk][:2] == cast.send({"id": "a"})[0][:2] == ("resent", item_id)
    (alert,) = history.alerts(cast.item(item_id), 5)
    assert (alert["sender"], alert["received_at"], alert["payload"]) == ("feed", held.received_at, {"price": price})
    (entry,) = history.entries(Access(SYSTEM), cast.item(item_id), 5)
    assert (entry["actor"], entry["data"]["released"]["rule"]) == ("analyst", "Quiet")
    assert entry["description"].startswith("released an alert that feed sent on")
    assert counts_are_true()
    assert findings() == []


def test_two_who_release_one_alert_together_release_it_once(committed_cast):
    cast = committed_cast
    suppress(cast)
    cast.send({})
    (pk,) = kept_ids()
    (second,) = racing.behind(lambda: release(cast.analyst, [pk]), lambda: release(cast.supervisor, [pk]))
    assert second[pk].outcome == "resent"
    assert Item.objects.get().issue_count == 1


def test_an_alert_of_the_largest_size_can_be_released(cast):
    suppress(cast)
    room = MAX_ALERT_BYTES - len('{"tracker":"LateTrade","sym":"VOD.L","payload":{"a":""}}')
    assert outcomes(cast, {"payload": {"a": "x" * room}}) == ["suppressed"]
    assert [result.outcome for result in release(cast.analyst, kept_ids()).values()] == ["created"]


def test_an_old_alert_that_is_released_does_not_replace_newer_data(cast):
    configure(cast.tracker, use_reissue_data=True)
    suppress(cast, "old")
    cast.send({"summary": "old"})
    item_id = cast.alert(summary="new")
    release(cast.analyst, kept_ids())
    assert (cast.item(item_id).summary, cast.item(item_id).issue_count) == ("new", 2)
    assert findings() == []


def test_releasing_all_goes_on_in_the_background_and_leaves_later_alerts(cast, monkeypatch):
    monkeypatch.setattr(releasing, "MOST_RELEASED", 2)
    rule = suppress(cast)
    cast.send(*({"sym": sym} for sym in "ABCDEF"))
    release(cast.analyst, kept_ids()[:1])
    assert release_all(cast.analyst, rule.pk) == (2, 3)
    cast.send({"sym": "later"})
    release_pending(SYSTEM)
    assert sorted(Item.objects.values_list("sym", "issue_count")) == [(sym, 1) for sym in "ABCDEF"]
    assert set(Release.objects.values_list("actor", flat=True)) == {"analyst"}
    assert not PendingRelease.objects.exists()


def test_hooks_run_when_an_alert_is_released_and_not_before(cast):
    configure(cast.tracker, new_item_hooks='[{"name": "assign", "group": "analysts"}]')
    suppress(cast)
    assert outcomes(cast, {}, {}) == ["suppressed"] * 2
    release(cast.analyst, kept_ids())
    assert kinds(Item.objects.get().pk) == ["created", "assigned", "reissued"]


def test_no_rule_hides_an_approval_or_an_alert_of_a_built_in_tracker(cast):
    configure(cast.tracker, persist_reissues=True)
    item_id = cast.alert()
    make_transition(cast.analyst, item_id, "Investigate")
    make_transition(cast.analyst, item_id, "Escalate")
    suppress(cast)
    assert outcomes(cast, {}, {"sym": "BP.L"}) == ["reissued", "suppressed"]
    make_transition(cast.supervisor, item_id, "Sign off", resolution="Resolved")
    assert outcomes(cast, {}) == ["reopened"]
    configure(transition("Investigate"), four_eyes=True)
    assert outcomes(cast, {"sym": "BP.L"}) == ["created"]
    with refused(400, "misconfigured", "waits for an approval"):
        suppress(cast, name="Another")
    for tracker in Tracker.objects.exclude(builtin=""):
        with pytest.raises(Invalid, match="built in"):
            configure(Suppression(tracker=tracker, name="No", reason="No.", ends_at=clock.now() + HOUR))


def test_no_rule_hides_an_alert_that_hooks_send_for_approval(cast):
    name_hooks(cast.tracker, "new_item_hooks", {"name": "transition", "transition": "Investigate"})
    escalate = {"name": "transition", "transition": "Escalate", "when": {"large": True}}
    name_hooks(transition("Investigate"), "hooks", escalate)
    suppress(cast)
    assert outcomes(cast, {"sym": "A"}, {"payload": {"large": True}}, {}) == ["suppressed", "created", "reissued"]
    assert Item.objects.get().queue.name == "Escalated"


@pytest.mark.parametrize(
    ("given", "saying"),
    [
        ({"condition": "sevrity:low"}, "did you mean severity"),
        ({"condition": "is:mine"}, "looks at an alert"),
        ({"reason": " "}, "reason"),
        ({"owner_user": "stranger"}, "may see"),
        ({"owner_user": ""}, "needs an owner"),
        ({"ends_at": clock.now() - HOUR}, "future"),
        ({"ends_at": clock.now() + 9000 * HOUR}, "366 days"),
        ({"starts_at": clock.now() + 900 * HOUR}, "after its start"),
    ],
)
def test_a_faulty_rule_is_refused_with_its_cause(cast, given, saying):
    with pytest.raises(Invalid, match=saying):
        suppress(cast, **given)


@pytest.mark.parametrize("failure", ["stale", "in the database"])
def test_a_broken_rule_costs_no_alert_and_no_other_rule_and_is_reported(cast, monkeypatch, failure):
    broken = suppress(cast, "boom")
    suppress(cast, "sym:BP.L", name="Sound")
    if failure == "stale":
        Suppression.objects.filter(pk=broken.pk).update(condition="gone:1")
    else:
        real = conditions.matches
        monkeypatch.setattr(
            conditions,
            "matches",
            lambda texts, *rest: sql.run("SELECT 1 / 0") if "boom" in texts else real(texts, *rest),
        )
    assert outcomes(cast, {"summary": "boom"}, {"sym": "BP.L"}) == ["created", "suppressed"]
    assert "'Quiet' of LateTrade is not working" in Item.objects.get(tracker__builtin="system").summary
    assert end_suppression(cast.supervisor, broken.pk).state == "ended"


def test_a_tracker_with_no_rule_in_force_asks_nothing_about_rules(cast):
    def queries():
        cast.send({})
        with CaptureQueriesContext(connection) as seen:
            cast.send({})
        return len(seen)

    without = queries()
    rule = suppress(cast, "sym:BP.L", starts_at=clock.now() + HOUR / 2)
    assert queries() == without
    save_suppression(cast.supervisor, rule.pk, starts_at=clock.now())
    assert queries() > without


def test_a_preview_matches_what_the_rule_then_suppresses(cast):
    sent = [{"sym": f"S{n}", "payload": {"qty": n}, "severity": "low" if n % 2 else "high"} for n in range(6)]
    cast.send(*sent)
    seen = preview(cast.admin, "LateTrade", "payload.qty>=3")
    assert (seen["examined"], seen["matched"], seen["severities"]) == (6, 3, {"high": 1, "low": 2})
    suppress(cast, "payload.qty>=3")
    held = [alert["sym"] for alert, outcome in zip(sent, outcomes(cast, *sent), strict=True) if outcome == "suppressed"]
    assert held == [example["alert"]["sym"] for example in reversed(seen["examples"])]
    assert preview(cast.admin, "LateTrade", "payload.qty>=3")["matched"] == 6


def test_a_dry_run_tells_what_would_be_suppressed_and_keeps_nothing(cast):
    suppress(cast, "severity:low")
    rehearsal, told = Rehearsal(SYSTEM), []
    for fields in ({}, {"severity": "low", "id": "a"}, {}, {"id": "a"}):
        (result,) = rehearsal.ingest([exactjson.encode({"tracker": "LateTrade", "sym": "A", **fields})])
        told.append(result.outcome)
    assert told == ["created", "suppressed", "reissued", "resent"]
    assert kept_ids() == []


def test_an_alert_that_is_still_firing_surfaces_when_the_last_window_ends(cast):
    suppress(cast)
    suppress(cast, name="Next", starts_at=clock.now() + HOUR / 2, ends_at=clock.now() + 3 * HOUR)
    assert deliver(cast, firing(), firing(fingerprint="brief")) == [("suppressed", None)] * 2
    assert deliver(cast, firing(), resolved(fingerprint="brief")) == [("resent", None), ("resolved", None)]
    for hours in (0, 2):
        with hours_later(hours):
            surface_firing(SYSTEM)
        assert not Item.objects.exists()
    with hours_later(4):
        surface_firing(SYSTEM)
        item = Item.objects.get()
        assert deliver(cast, firing()) == [("resent", item.pk)]
        assert deliver(cast, resolved()) == [("resolved", item.pk)]
    assert (item.alertkey, kinds(item.pk)) == ("f1", ["created", "resolved"])
    assert findings() == []


def test_a_firing_alert_is_held_once_through_edits_and_comes_in_once(cast):
    rule = suppress(cast)
    deliver(cast, firing())
    with hours_later(0.5):
        save_suppression(cast.supervisor, rule.pk, ends_at=clock.now() + HOUR)
        assert deliver(cast, firing()) == [("resent", None)]
        surface_firing(SYSTEM)
    assert suppressed.counts([rule.pk])[rule.pk] == {"suppressed": 1, "held": 1}
    with hours_later(2):
        deliver(cast, firing())
        surface_firing(SYSTEM)
        assert release_all(cast.analyst, rule.pk) == (0, 0)
    assert kinds(Item.objects.get().pk) == ["created"]


def test_a_firing_alert_surfaces_when_its_rule_is_narrowed(cast):
    rule = suppress(cast)
    deliver(cast, firing(), firing(fingerprint="other"))
    surface_firing(SYSTEM)
    save_suppression(cast.supervisor, rule.pk, condition="key:other")
    surface_firing(SYSTEM)
    assert Item.objects.get().alertkey == "f1"


def test_of_an_alert_that_started_anew_only_the_last_episode_can_surface(cast):
    suppress(cast)
    for notice in (firing, partial(firing, 5)):
        deliver(cast, notice(), notice(fingerprint="over"))
    deliver(cast, resolved(5, "over"))
    with hours_later(2):
        surface_firing(SYSTEM)
    assert list(Item.objects.values_list("alertkey", "issue_count")) == [("f1", 1)]


def test_an_item_that_an_ended_episode_reopens_is_told_of_the_end(cast):
    configure(cast.tracker, persist_reissues=True)
    item_id = cast.close(deliver(cast, firing())[0][1]).pk
    suppress(cast)
    deliver(cast, firing(5)), deliver(cast, resolved(5))
    release(cast.analyst, kept_ids())
    assert kinds(item_id)[-3:] == ["reopened", "reissued", "resolved"]


def test_an_episode_that_ended_while_suppressed_says_so_when_it_is_released(cast):
    suppress(cast)
    deliver(cast, firing())
    deliver(cast, resolved())
    (result,) = release(cast.analyst, kept_ids()).values()
    assert kinds(result.item) == ["created", "resolved"]


def test_a_window_does_not_keep_an_open_item_from_hearing_that_it_is_resolved(cast):
    ((_, item_id),) = deliver(cast, firing())
    suppress(cast)
    assert deliver(cast, firing()) + deliver(cast, resolved()) == [("resent", item_id), ("resolved", item_id)]
