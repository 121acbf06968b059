from tests.support.engine import configure, counts_are_true, queue
from tracker.access import Access
from tracker.actions.creation import create_item
from tracker.actions.transitions import make_transition
from tracker.actions.upkeep import fold_counts
from tracker.models import QueueCount
from tracker.queries import lists
from tracker.queries.filters import ItemFilter


def total(actor, **wanted):
    return str(lists.counted(Access(actor), ItemFilter.parse(wanted), 0, lists.Counts())[1])


def test_counts_equal_the_truth_after_every_action_and_after_every_fold(cast):
    configure(cast.tracker, persist_reissues=True)
    first, second = cast.alert(), cast.alert(sym="BP.L")
    for action in (
        lambda: cast.send({}, {"sym": "A", "id": 1}, {"sym": "A", "id": 1}, {"severity": "loud"}),
        lambda: create_item(cast.analyst, "LateTrade", "By hand"),
        lambda: cast.close(first),
        lambda: cast.close(second),
        lambda: make_transition(cast.supervisor, second, "Reopen"),
        cast.alert,
    ):
        action()
        assert counts_are_true()
        fold_counts()
        assert counts_are_true()
    assert [total(cast.analyst, queue=name) for name in ("Open", "Investigating", "Closed")] == ["2", "2", "0"]


def test_folding_leaves_one_row_for_each_queue_that_holds_items(cast):
    for sym in "ABC":
        cast.close(cast.alert(sym=sym))
    fold_counts()
    assert list(QueueCount.objects.values_list("queue", "delta")) == [(queue("Closed").pk, 3)]


def test_each_person_counts_only_what_they_may_see(cast):
    cast.send({}, {"severity": "loud"})
    people = (cast.admin, cast.auditor, cast.feed, cast.stranger)
    assert [total(actor) for actor in people] == ["2", "1", "0", "0"]
    assert [total(actor, overdue=False) for actor in people] == ["2", "1", "0", "0"]


def test_a_queue_is_counted_exactly_and_any_other_filter_up_to_a_thousand(cast):
    cast.send(*({"alertkey": n} for n in range(1000)))
    assert total(cast.analyst, sym="VOD.L") == "1,000"
    cast.alert()
    assert (total(cast.analyst, state="open"), total(cast.analyst, sym="VOD.L")) == ("1,001", "1,000+")
