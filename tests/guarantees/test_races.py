"""Each race is run with its guard, and then, as a control, without it."""

from collections import Counter
from functools import partial
from importlib import import_module

import pytest
from django.db import IntegrityError, OperationalError, transaction

from tests.support.cast import SYSTEM
from tests.support.engine import chain_is_whole, configure, counts_are_true, kinds
from tests.support.racing import behind, finish, meeting_after, start, together
from tracker.access import Access
from tracker.actions import ingest
from tracker.actions.ingest import receipts, rows
from tracker.actions.transitions import make_transition
from tracker.actions.upkeep import number_changes
from tracker.common import sql
from tracker.common.errors import Unavailable
from tracker.models import Alert, Change, Item, Receipt
from tracker.queries import feed
from tracker.queries.reconciliation import days

CLIENTS = 16

# The package's own `store` is the function.
store = import_module("tracker.actions.ingest.store")


@pytest.fixture
def cast(committed_cast, monkeypatch):
    """Its clients share no commit, as if each were a process of its own, and no retry hides a deadlock."""
    monkeypatch.setattr(ingest, "_store_small", store.store)
    monkeypatch.setattr(sql, "is_deadlock", lambda error: False)
    return committed_cast


@pytest.fixture
def without_ingests_row_lock(monkeypatch):
    run = sql.run
    monkeypatch.setattr(sql, "run", lambda text, *args, **kw: run(text.replace("FOR NO KEY UPDATE", ""), *args, **kw))


def tally(answers):
    """How many alerts had each outcome, and how many clients each kind of error."""
    return Counter(
        each
        for answer in answers
        for each in ([type(answer)] if isinstance(answer, Exception) else [result.outcome for result in answer])
    )


def assert_one_item_with(alerts):
    item = Item.objects.get()
    assert (item.issue_count, Alert.objects.filter(item=item).count()) == (alerts, alerts)
    assert chain_is_whole(item.pk)
    assert counts_are_true()
    access = Access(SYSTEM)
    assert {line.difference for line in days.lines(access, days.Scope.parse(access, {}))} == {0}


def race_on_one_key(cast, monkeypatch):
    monkeypatch.setattr(store, "lock_holders", meeting_after(rows.lock_holders, CLIENTS))
    return tally(together(CLIENTS, lambda: cast.send({})))


def test_sixteen_clients_of_one_process_share_commits_and_get_one_item(committed_cast):
    answers = together(CLIENTS, lambda: [committed_cast.send({})[0] for _ in range(10)])
    assert tally(answers) == {"created": 1, "reissued": 159}
    assert_one_item_with(160)
    assert Change.objects.count() < 160


def test_sixteen_clients_that_all_find_a_key_free_get_one_item(cast, monkeypatch):
    assert race_on_one_key(cast, monkeypatch) == {"created": 1, "reissued": 15}
    assert_one_item_with(16)


def test_control_without_a_second_attempt_fifteen_of_them_fail(cast, monkeypatch):
    monkeypatch.setattr(store, "_ATTEMPTS", 1)
    assert race_on_one_key(cast, monkeypatch) == {"created": 1, Unavailable: 15}


def test_sixteen_clients_reissuing_one_item_are_all_counted(cast, monkeypatch):
    cast.alert()
    assert race_on_one_key(cast, monkeypatch) == {"reissued": 16}
    assert_one_item_with(17)


def test_control_without_the_row_lock_fifteen_of_them_try_to_fork_the_chain(
    cast, monkeypatch, without_ingests_row_lock
):
    cast.alert()
    assert race_on_one_key(cast, monkeypatch) == {"reissued": 1, IntegrityError: 15}


def test_racing_resends_are_stored_once_and_all_told_the_item(cast, monkeypatch):
    monkeypatch.setattr(receipts, "claim", meeting_after(receipts.claim, CLIENTS))
    answers = together(CLIENTS, lambda: cast.send({"id": "a"}))
    assert tally(answers) == {"created": 1, "resent": 15}
    assert {result.item for (result,) in answers} == {Item.objects.get().pk}
    assert_one_item_with(1)


def test_control_looking_for_a_receipt_before_claiming_it_stores_every_resend(cast, monkeypatch):
    claim, look = receipts.claim, meeting_after(Receipt.objects.exists, CLIENTS)

    def look_then_claim(offers):
        seen = look()
        claimed = claim(offers)
        return claimed if seen else (offers, {})

    configure(cast.tracker, reissues=False)
    monkeypatch.setattr(receipts, "claim", look_then_claim)
    assert tally(together(CLIENTS, lambda: cast.send({"id": "a"}))) == {"created": 16}


def test_a_resend_takes_the_place_of_an_original_that_is_rolled_back(cast):
    send = partial(cast.send, {"id": "a"})
    assert tally(behind(send, send, undo_first=True)) == {"created": 1}
    assert_one_item_with(1)


def race_in_opposite_orders(cast, contested):
    """Two lists come from opposite ends, and are both held up until an alert from the middle gives way."""
    alerts = [{"id" if contested == "ids" else "sym": name} for name in "AMZ"]
    if contested == "ids":
        configure(cast.tracker, reissues=False)
    if contested == "items":
        cast.send(*alerts)
    forwards, backwards = partial(cast.send, *alerts), partial(cast.send, *reversed(alerts))
    return tally(behind(partial(cast.send, alerts[1]), forwards, backwards, undo_first=True))


@pytest.mark.parametrize(
    ("contested", "outcomes"),
    [("ids", {"created": 3, "resent": 3}), ("keys", {"created": 3, "reissued": 3}), ("items", {"reissued": 6})],
)
def test_lists_in_opposite_orders_do_not_deadlock(cast, contested, outcomes):
    assert race_in_opposite_orders(cast, contested) == outcomes
    assert [chain_is_whole(item.pk) for item in Item.objects.all()] == [True] * 3


@pytest.mark.parametrize("contested", ["ids", "keys", "items"])
def test_control_locking_in_the_order_sent_deadlocks(cast, monkeypatch, contested):
    def lock_as_sent(keys):
        return {key: row for each in keys for key, row in rows.lock_holders([each]).items()}

    monkeypatch.setattr(store, "lock_holders", lock_as_sent)
    for module in (receipts, rows):
        monkeypatch.setattr(module, "sorted", lambda values, key=None: list(values), raising=False)
    assert race_in_opposite_orders(cast, contested)[OperationalError] == 1


@pytest.mark.parametrize(("persist", "outcome", "counts"), [(False, "created", [1, 1]), (True, "reopened", [2])])
def test_an_alert_that_loses_to_a_close_ends_on_an_open_item(cast, persist, outcome, counts):
    configure(cast.tracker, persist_reissues=persist)
    ((result,),) = behind(partial(cast.close, cast.alert()), partial(cast.send, {}))
    assert (result.outcome, cast.item(result.item).is_open) == (outcome, True)
    assert [item.issue_count for item in Item.objects.all() if chain_is_whole(item.pk)] == counts
    assert counts_are_true()


def test_control_without_the_row_lock_that_alert_is_lost(cast, without_ingests_row_lock):
    assert tally(behind(partial(cast.close, cast.alert()), partial(cast.send, {}))) == {IntegrityError: 1}


def test_a_close_that_loses_to_a_reissue_is_stopped_only_by_a_rise_in_severity(cast):
    item = make_transition(cast.analyst, cast.alert(), "Investigate")
    close = partial(make_transition, cast.analyst, item.pk, "Close", comment="Nothing wrong.", resolution="Resolved")
    (refusal,) = behind(partial(cast.alert, severity="high"), partial(close, version=2))
    assert "feed raised its severity from medium to high" in refusal.detail
    (closed,) = behind(cast.alert, partial(close, version=3))
    assert not closed.is_open
    assert_one_item_with(3)


def test_a_reopening_that_loses_to_a_new_item_leaves_that_the_key(cast):
    old = cast.close(cast.alert()).pk
    (reopened,) = behind(cast.alert, partial(make_transition, cast.supervisor, old, "Reopen"))
    assert reopened.is_open
    cast.close(cast.alert())
    assert cast.send({}) == [("reissued", old, None)]


def race_two_people(cast, version):
    investigate = partial(make_transition, item_id=cast.alert(), name="Investigate", version=version)
    return behind(partial(investigate, cast.analyst), partial(investigate, cast.supervisor))[0]


@pytest.mark.parametrize(("version", "code"), [(1, "stale"), (None, "wrong_queue")])
def test_of_two_people_one_wins_and_the_other_is_told_what_changed(cast, version, code):
    refusal = race_two_people(cast, version)
    assert (refusal.status, refusal.code) == (409, code)
    assert "analyst moved it from Open to Investigating" in refusal.detail
    assert kinds(Item.objects.get(assignee_user=cast.analyst.user_id).pk) == ["created", "transitioned"]


def test_control_without_the_items_lock_the_second_person_passes_every_check(cast, monkeypatch):
    read = Access.each_item
    monkeypatch.setattr(Access, "each_item", lambda self, item_ids, lock=False: read(self, item_ids))
    assert isinstance(race_two_people(cast, 1), IntegrityError)


def follow_a_late_commit(cast, read_after):
    """The symbols in each of two reads: one while the first alert is uncommitted, and one afterwards."""
    with transaction.atomic():
        cast.alert(sym="Late")
        finish([start(partial(cast.alert, sym="Prompt"))])
        ((before, cursor),) = finish([start(partial(read_after, 0))])
    after, _ = read_after(cursor)
    return [[cast.item(pk).sym for pk in ids] for ids in (before, after)]


def test_the_feed_misses_no_late_commit(cast):
    def by_position(position):
        number_changes()
        return feed.unsafe_changed_after(position, 100)

    assert follow_a_late_commit(cast, by_position) == [["Prompt"], ["Late"]]


def test_control_following_ids_misses_it_for_good(cast):
    def by_id(last):
        changes = Change.objects.filter(pk__gt=last)
        return [pk for change in changes for pk in change.items], max((change.pk for change in changes), default=last)

    assert follow_a_late_commit(cast, by_id) == [["Prompt"], []]
