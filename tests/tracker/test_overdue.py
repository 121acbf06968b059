from datetime import UTC, datetime, timedelta

from tests.support.cast import SYSTEM
from tests.support.engine import chain_is_whole, configure, found, kinds, queue, refused
from tracker.actions import overdue
from tracker.actions.comments import add_comment
from tracker.actions.overdue import mark_overdue
from tracker.actions.transitions import make_transition
from tracker.common import clock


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
