import threading
from functools import partial

import pytest
from django.db import OperationalError

from tests.support.engine import chain_is_whole, configure, counts_are_true, kinds, queue, transition
from tests.support.hooks import name_hooks, own_registry, recorder, register, system_items
from tests.support.racing import PATIENCE, finish, meeting_after, start
from tests.support.rest import ALERT, Caller, problem
from tracker import catalog, public
from tracker.actions.ingest import ingest
from tracker.actions.ingest.offer import Offer
from tracker.actions.ingest.store import store
from tracker.common import exactjson, sql
from tracker.hooks import Veto
from tracker.models import Alert, Comment, Item, Queue, RejectedAlert, Tracker
from tracker.models.outbox import Delivery

__all__ = ["own_registry"]

NEEDS_QTY = {"name": "require_fields", "fields": ["qty"]}
GOOD = {"payload": {"qty": 1}}


def outcomes(results):
    return [result.outcome for result in results]


def test_hooks_run_once_for_each_new_item_and_see_only_its_first_alert(cast):
    events = recorder()
    configure(cast.tracker, use_reissue_data=True)
    name_hooks(cast.tracker, "new_item_hooks", "record")
    results = cast.send({"summary": "first", "id": 1}, {"summary": "second"}, {"id": 1}, {"sym": "BP.L"})
    assert outcomes(results) == ["created", "reissued", "resent", "created"]
    assert [(event.item.pk, event.item.summary) for event in events] == [
        (results[0].item, "first"),
        (results[3].item, ""),
    ]
    assert {(e.actor, e.from_queue, e.to_queue, e.closed_item_reissue) for e in events} == {
        (cast.feed, None, "Open", False)
    }


def test_a_veto_costs_only_its_alert_which_is_kept_and_claims_neither_key_nor_id(cast):
    name_hooks(cast.tracker, "new_item_hooks", {"name": "comment", "text": "Seen."}, NEEDS_QTY)
    results = cast.send(GOOD | {"sym": "A"}, {"id": 1}, GOOD | {"id": 1}, {}, {"sym": "B"})
    assert outcomes(results) == ["created", "rejected", "created", "reissued", "rejected"]
    assert (results[1].refusal.code, results[1].refusal.detail) == ("vetoed", "The payload needs a value for qty.")
    assert [exactjson.loads(kept.raw)["sym"] for kept in RejectedAlert.objects.order_by("pk")] == ["VOD.L", "B"]
    assert (Alert.objects.filter(tracker=cast.tracker).count(), Comment.objects.count()) == (3, 2)
    assert [item.alertkey for item in system_items()] == ["rejected:vetoed"]
    assert counts_are_true()
    assert chain_is_whole(results[2].item)


def test_a_single_vetoed_alert_is_a_409(cast):
    name_hooks(cast.tracker, "new_item_hooks", NEEDS_QTY)
    assert problem(Caller("feed").post("alerts/", ALERT)) == (409, "vetoed")
    assert RejectedAlert.objects.count() == 1


@pytest.mark.parametrize("name", ["crash", "bad_sql", "removed", "relays_a_veto"])
def test_no_alert_is_lost_to_a_failing_hook_and_administrators_hear_once(cast, name):
    @register
    def crash(event):
        public.add_comment(event.system, event.item.pk, "Half done.")
        raise ZeroDivisionError

    @register
    def bad_sql(event):
        sql.run("SELECT 1 / 0")

    @register
    def relays_a_veto(event):
        public.make_transition(event.system, event.item.pk, "Investigate")

    name_hooks(transition("Investigate"), "hooks", "require_assignee")
    name_hooks(cast.tracker, "new_item_hooks", name, {"name": "assign", "group": "analysts"})
    results = cast.send(*({"sym": sym} for sym in "ABC"))
    assert [kinds(result.item) for result in results] == [["created", "assigned"]] * 3
    assert [(item.alertkey, item.issue_count) for item in system_items()] == [(f"hook:new item:{name}", 1)]


def test_a_vetos_words_are_made_storable_and_cannot_silence_the_system_tracker(cast):
    @register
    def veto(event):
        raise Veto("No\0 \ud800" + "!" * 20_000)

    for tracker in Tracker.objects.all():
        name_hooks(tracker, "new_item_hooks", "veto")
    assert cast.send({})[0].refusal.detail.startswith("No\\0 ?!")
    assert [item.alertkey for item in system_items()] == ["rejected:vetoed"]


@pytest.mark.parametrize(
    ("mode", "target"), [("initial", "Open"), ("previous", "Investigating"), ("named", "Escalated"), ("never", "Open")]
)
def test_a_closed_item_comes_back_as_its_queue_says_and_the_hook_is_told(cast, mode, target):
    configure(cast.tracker, persist_reissues=True, use_reissue_data=True)
    configure(queue("Closed"), reopen=mode, reopen_queue=queue(target) if mode == "named" else None)
    closed, events, back = cast.close(cast.alert()), recorder(), mode != "never"
    name_hooks(cast.tracker, "new_item_hooks", "record")
    name_hooks(transition("Reopen"), "hooks", "record")
    first, second = cast.send({"summary": "Again"}, {})
    assert (first.outcome, first.item == closed.pk) == ("reopened" if back else "created", back)
    assert (second.outcome, second.item) == ("reissued", first.item)
    (event,) = events
    assert (event.closed_item_reissue, event.reopened, event.from_queue) == (back, back, "Closed" if back else None)
    assert (event.item.queue.name, event.to_queue, event.item.summary) == (target, target, "Again")
    assert cast.item(closed.pk).moved_by == closed.moved_by


def test_a_vetoed_reopening_leaves_the_item_closed_and_holding_its_key(cast):
    configure(cast.tracker, persist_reissues=True, use_reissue_data=True)
    closed = cast.close(cast.alert())
    name_hooks(cast.tracker, "new_item_hooks", NEEDS_QTY)
    assert outcomes(cast.send({})) == ["rejected"]
    assert cast.item(closed.pk).revision == closed.revision
    assert cast.send(GOOD) == [("reopened", closed.pk, None)]


@pytest.mark.parametrize(("persist", "later"), [(False, "created"), (True, "reopened")])
def test_a_list_goes_on_from_where_a_hook_that_closes_items_leaves_them(cast, persist, later):
    configure(cast.tracker, persist_reissues=persist)
    close = {"name": "transition", "transition": "Close", "comment": "Only noise.", "resolution": "Duplicate"}
    name_hooks(cast.tracker, "new_item_hooks", {"name": "transition", "transition": "Investigate"}, close)
    results = cast.send({}, {}, {})
    assert outcomes(results) == ["created", later, later]
    assert all(chain_is_whole(result.item) and not cast.item(result.item).is_open for result in results)
    assert system_items() == []
    assert counts_are_true()


def test_a_dry_run_shows_vetoes_and_leaves_nothing_for_later(cast):
    recorder(after_commit=True)
    name_hooks(cast.tracker, "new_item_hooks", "record", NEEDS_QTY)
    alerts = [exactjson.encode(ALERT | more) for more in ({}, GOOD)]
    assert outcomes(ingest(cast.feed, alerts, dry_run=True)) == ["rejected", "created"]
    assert (Item.objects.count(), Delivery.objects.count()) == (0, 0)


def test_a_hook_that_raises_alerts_on_its_own_tracker_comes_to_an_end(cast):
    @register
    def echo(event):
        public.raise_alert(event.actor, ALERT | {"sym": f"after {event.item.pk}"})

    name_hooks(cast.tracker, "new_item_hooks", "echo")
    cast.alert()
    assert (Item.objects.count(), len(system_items())) == (9, 1)


@pytest.mark.parametrize("guarded", [True, False])
def test_lists_in_opposite_orders_deadlock_only_without_the_trackers_lock(committed_cast, monkeypatch, guarded):
    cast, run = committed_cast, sql.run
    monkeypatch.setattr(sql, "is_deadlock", lambda error: False)
    if not guarded:
        monkeypatch.setattr(sql, "run", lambda text, *a, **kw: [] if "lock(%s::int" in text else run(text, *a, **kw))
    pause = meeting_after(lambda: None, 2)

    @register
    def meet(event):
        public.get_links(event.system, event.item.pk)
        pause()

    def send(syms):
        offers = [Offer(cast.feed, exactjson.encode(ALERT | {"sym": sym})) for sym in syms]
        store(offers)
        return outcomes(offer.result for offer in offers)

    name_hooks(cast.tracker, "new_item_hooks", "meet")
    answers = finish([start(partial(send, syms)) for syms in ("AB", "BA")])
    if guarded:
        assert sorted(answers) == [["created"] * 2, ["reissued"] * 2]
    else:
        assert any(isinstance(answer, OperationalError) for answer in answers)


def test_a_slow_hook_holds_up_no_other_tracker(committed_cast):
    cast, entered, released = committed_cast, threading.Event(), threading.Event()

    @register
    def slow(event):
        entered.set()
        released.wait(PATIENCE)

    Queue.objects.create(tracker=Tracker.objects.create(name="Plain"), name="Open", state="initial")
    name_hooks(cast.tracker, "new_item_hooks", "slow")
    catalog.current()
    held = start(cast.alert)
    assert entered.wait(PATIENCE)
    assert outcomes(cast.send({"tracker": "Plain"}, actor=cast.admin)) == ["created"]
    assert sql.run("SELECT pg_try_advisory_xact_lock(%s)", sql.Lock.NEW_KEYS.value) == [(True,)]
    assert not held.done()
    released.set()
    assert cast.item(*finish([held])).sym == "VOD.L"


def test_a_list_may_mix_trackers_with_and_without_hooks(cast):
    Queue.objects.create(tracker=Tracker.objects.create(name="Plain"), name="Open", state="initial")
    name_hooks(cast.tracker, "new_item_hooks", NEEDS_QTY)
    results = cast.send({"tracker": "Plain"}, {}, {"severity": "loud"}, GOOD, actor=cast.admin)
    assert outcomes(results) == ["created", "rejected", "rejected", "created"]
    assert [cast.item(results[place].item).tracker.name for place in (0, 3)] == ["Plain", "LateTrade"]
    assert {item.alertkey for item in system_items()} == {"rejected:vetoed", "rejected:unknown_severity"}


def test_a_long_list_lets_go_of_its_items_as_it_goes(committed_cast, monkeypatch):
    cast, committed = committed_cast, []

    @register
    def look(event):
        committed.extend(finish([start(Item.objects.count)]))

    monkeypatch.setattr("tracker.actions.ingest._HOOKED_TOGETHER", 2)
    name_hooks(cast.tracker, "new_item_hooks", "look")
    catalog.current()
    assert outcomes(cast.send(*({"sym": sym} for sym in "ABCAD"))) == [*["created"] * 3, "reissued", "created"]
    assert committed == [0, 0, 2, 3]
