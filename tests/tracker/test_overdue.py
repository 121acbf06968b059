from datetime import UTC, datetime, timedelta

import pytest

from tests.support.cast import SYSTEM
from tests.support.engine import chain_is_whole, configure, found, kinds, queue, refused
from tests.support.hooks import name_hooks, own_registry, recorder, register, system_items
from tests.support.racing import meeting_after, together
from tracker.actions import overdue
from tracker.actions.comments import add_comment
from tracker.actions.overdue import mark_overdue
from tracker.actions.transitions import make_transition
from tracker.common import clock
from tracker.hooks import Veto
from tracker.models import Calendar

__all__ = ["own_registry"]


def after(**elapsed):
    return clock.unsafe_fixed_at(datetime(2026, 3, 2, 9, tzinfo=UTC) + timedelta(**elapsed))


def sweep(**elapsed):
    with after(**elapsed):
        return mark_overdue(SYSTEM)


def test_an_item_is_marked_once_when_its_queues_ttl_has_passed(cast):
    with after():
        item_id = cast.alert()
    assert [sweep(hours=4, seconds=-1), sweep(hours=4), sweep(hours=40)] == [0, 1, 0]
    assert (kinds(item_id), cast.item(item_id).version) == (["created", "overdue"], 1)
    assert found(cast.analyst, overdue=True) == [item_id]


def test_reissues_and_comments_do_not_restart_the_stay(cast):
    with after():
        item_id = cast.alert()
    with after(hours=3):
        cast.alert(severity="critical")
        add_comment(cast.analyst, item_id, "Later.")
    assert sweep(hours=4) == 1


def test_a_move_clears_the_mark_and_starts_a_new_stay(cast):
    configure(queue("Investigating"), ttl=timedelta(hours=1))
    with after():
        item_id = cast.alert()
    sweep(hours=5)
    with after(hours=6):
        make_transition(cast.analyst, item_id, "Investigate")
    assert not cast.item(item_id).overdue
    assert [sweep(hours=6, minutes=59), sweep(hours=7)] == [0, 1]


def test_a_queue_without_a_ttl_marks_nothing_and_a_new_ttl_reaches_items_already_there(cast):
    with after():
        make_transition(cast.analyst, cast.alert(), "Investigate")
    assert sweep(days=30) == 0
    configure(queue("Investigating"), ttl=timedelta(days=1))
    assert sweep(days=30) == 1


def test_one_sweep_marks_more_than_a_batch(cast, monkeypatch):
    monkeypatch.setattr(overdue, "BATCH", 2)
    with after():
        results = cast.send(*({"sym": sym} for sym in "ABCDE"))
    assert sweep(days=1) == 5
    assert all(chain_is_whole(result.item) for result in results)


def test_sweeping_is_for_administrators(cast):
    with refused(403, "forbidden"):
        mark_overdue(cast.supervisor)


def test_a_calendar_counts_only_its_business_hours(cast):
    calendar = Calendar.objects.create(name="Desk", time_zone="UTC", holidays="2026-03-09")
    configure(queue("Open"), calendar=calendar)
    with after(days=4, hours=7):
        cast.alert()
    assert [sweep(days=7, hours=8), sweep(days=8, hours=3, seconds=-1), sweep(days=8, hours=3)] == [0, 0, 1]


def test_ttl_hooks_escalate_and_reassign_once_a_stay(cast):
    configure(queue("Investigating"), ttl=timedelta(hours=1))
    escalate, reassign = {"name": "transition", "transition": "Escalate"}, {"name": "assign", "group": "analysts"}
    name_hooks(queue("Investigating"), "ttl_hooks", escalate, reassign)
    with after():
        item_id = make_transition(cast.analyst, cast.alert(), "Investigate").pk
    assert [sweep(days=30), sweep(days=31)] == [1, 0]
    item = cast.item(item_id)
    assert (item.queue.name, item.assignee_group.name, item.overdue) == ("Escalated", "analysts", False)
    assert kinds(item_id)[2:] == ["overdue", "transitioned", "assigned"]
    with after(days=32):
        make_transition(cast.supervisor, item_id, "Return", comment="Look again.")
    assert sweep(days=33) == 1
    assert chain_is_whole(item_id)


@pytest.mark.parametrize(("error", "went_on", "told"), [(Veto, "B", 0), (KeyError, "AB", 1)])
def test_a_hook_that_vetoes_or_fails_costs_neither_the_mark_nor_other_items(cast, error, went_on, told):
    @register
    def fussy(event):
        if event.item.sym == "A":
            add_comment(event.system, event.item.pk, "Half done.")
            raise error

    events = recorder()
    name_hooks(queue("Open"), "ttl_hooks", "fussy", "record")
    with after():
        ids = [cast.alert(sym=sym) for sym in "AB"]
    assert [sweep(days=1), sweep(days=2)] == [2, 0]
    assert [kinds(pk) for pk in ids] == [["created", "overdue"]] * 2
    assert ("".join(sorted(event.item.sym for event in events)), len(system_items())) == (went_on, told)


def test_a_ttl_is_no_way_round_four_eyes(cast):
    configure(queue("Escalated"), ttl=timedelta(hours=1))
    sign_off = {"name": "transition", "transition": "Sign off", "resolution": "Resolved"}
    name_hooks(queue("Escalated"), "ttl_hooks", sign_off)
    with after():
        item_id = make_transition(cast.analyst, cast.alert(), "Investigate").pk
        make_transition(cast.analyst, item_id, "Escalate")
    assert (sweep(days=1), cast.item(item_id).is_open) == (1, True)
    assert ["needs a second person" in item.summary for item in system_items()] == [True]


def test_a_backlog_in_one_queue_does_not_hold_up_another(cast, monkeypatch):
    monkeypatch.setattr(overdue, "SWEEP_SECONDS", 0)
    configure(queue("Investigating"), ttl=timedelta(hours=1))
    monkeypatch.setattr(overdue, "_HOOKED_TOGETHER", 1)
    name_hooks(queue("Open"), "ttl_hooks", "assign")
    with after():
        *_, last = cast.send(*({"sym": sym} for sym in "ABCD"))
        make_transition(cast.analyst, last.item, "Investigate")
    assert (sweep(days=1), cast.item(last.item).overdue) == (2, True)


def test_two_schedulers_run_each_items_hooks_once(committed_cast, monkeypatch):
    monkeypatch.setattr(overdue, "_HOOKED_TOGETHER", 2)
    pause, events = meeting_after(lambda: None, 2), recorder()

    @register
    def meet(event):
        pause()

    name_hooks(queue("Open"), "ttl_hooks", "meet", "record")
    with after():
        results = committed_cast.send(*({"sym": sym} for sym in "ABCDEF"))
    counts = together(2, lambda: sweep(days=1))
    assert (sum(counts), all(counts)) == (6, True)
    assert sorted(event.item.pk for event in events) == [result.item for result in results]
