import itertools
from datetime import timedelta

import pytest

from tests.support.engine import chain_is_whole, configure, counts_are_true, kinds, queue, transition
from tests.support.hooks import own_registry, register
from tests.support.racing import behind, finish, start, together
from tests.support.webhook import deliver, firing, resolved
from tracker.actions.alertmanager import episodes
from tracker.actions.assignment import assign
from tracker.actions.locks import lock
from tracker.actions.transitions import make_transition
from tracker.common import clock
from tracker.hooks import Veto
from tracker.models import Item, Transition

__all__ = ["own_registry"]

either_way = pytest.mark.parametrize("reissues", [True, False])


def close_when_resolved(cast, resolution="Resolved", **settings):
    ends = {"from_queue": queue("Open"), "to_queue": queue("Closed")}
    configure(Transition(tracker=cast.tracker, name="Clear", **ends), **settings)
    configure(cast.tracker, alertmanager_resolved_transition="Clear", alertmanager_resolved_resolution=resolution)


def fire(cast, minute=0):
    return deliver(cast, firing(minute))[0][1]


@either_way
def test_a_repeat_changes_nothing_while_its_item_is_open(cast, reissues):
    configure(cast.tracker, reissues=reissues)
    (first, item), twin = deliver(cast, firing(), firing())
    assert (first, twin) == ("created", ("resent", item))
    again = firing(startsAt="2026-03-02T10:00:00.123456789+01:00", annotations={"summary": "Now 99%"})
    assert deliver(cast, again) == [("resent", item)]
    assert (kinds(item), Item.objects.count()) == (["created"], 1)


@pytest.mark.parametrize(
    ("reissues", "persist", "outcome"), [(False, False, "created"), (True, False, "created"), (True, True, "reopened")]
)
def test_a_repeat_raises_a_closed_item_again_once(cast, reissues, persist, outcome):
    configure(cast.tracker, reissues=reissues, persist_reissues=persist)
    first = cast.close(fire(cast)).pk
    ((given, again),) = deliver(cast, firing())
    assert (given, again == first) == (outcome, persist)
    assert deliver(cast, firing(), resolved()) == [("resent", again), ("resolved", again)]


@either_way
def test_a_new_episode_is_a_new_alert(cast, reissues):
    configure(cast.tracker, reissues=reissues)
    item = fire(cast)
    deliver(cast, resolved())
    assert deliver(cast, firing(5)) == [("reissued", item) if reissues else ("created", item + 1)]


def test_resolved_is_recorded_once_and_by_default_moves_nothing(cast):
    item = fire(cast)
    assert deliver(cast, resolved()) + deliver(cast, resolved()) == [("resolved", item), ("resent", item)]
    assert (kinds(item), cast.item(item).queue.name, cast.item(item).version) == (["created", "resolved"], "Open", 1)
    assert chain_is_whole(item)


@pytest.mark.parametrize("settings", [{}, {"min_comment": 20}])
def test_resolved_makes_the_named_transition_past_a_persons_lock(cast, settings):
    close_when_resolved(cast, **settings)
    configure(cast.tracker, locking=True)
    item = fire(cast)
    lock(cast.analyst, item)
    deliver(cast, resolved())
    assert (cast.item(item).queue.name, cast.item(item).resolution.name) == ("Closed", "Resolved")
    assert kinds(item)[-2:] == ["resolved", "transitioned"]
    assert chain_is_whole(item)
    assert counts_are_true()


@pytest.mark.parametrize("settings", [{"four_eyes": True}, {"min_comment": 500}])
def test_a_move_that_is_not_allowed_leaves_the_record(cast, settings):
    close_when_resolved(cast)
    Transition.objects.filter(pk=transition("Clear").pk).update(**settings)
    item = fire(cast)
    assert deliver(cast, resolved()) == [("resolved", item)]
    assert (kinds(item), cast.item(item).is_open, chain_is_whole(item)) == (["created", "resolved"], True, True)


@pytest.mark.parametrize("point", ["hooks", "notification_hooks"])
def test_a_hooks_veto_leaves_the_record_and_costs_no_other_item(cast, point):
    @register
    def assigned_only(event):
        if not event.item.assignee_user_id:
            raise Veto

    close_when_resolved(cast, **{point: '[{"name": "assigned_only"}]'})
    (_, vetoed), (_, other) = deliver(cast, firing(0, "a"), firing(0, "b"))
    assign(cast.analyst, other, user="analyst")
    deliver(cast, resolved(0, "a"), resolved(0, "b"))
    assert (kinds(vetoed), kinds(other)[-2:]) == (["created", "resolved"], ["resolved", "transitioned"])


def test_an_item_that_a_person_has_taken_further_stays_there(cast):
    close_when_resolved(cast)
    item = make_transition(cast.analyst, fire(cast), "Investigate").pk
    deliver(cast, resolved())
    assert (cast.item(item).queue.name, kinds(item)[-1]) == ("Investigating", "resolved")


def test_a_repeated_resolved_does_not_close_what_a_person_reopened(cast):
    close_when_resolved(cast)
    item = fire(cast)
    deliver(cast, resolved())
    make_transition(cast.supervisor, item, "Reopen")
    deliver(cast, resolved())
    assert cast.item(item).is_open


def test_two_items_of_one_alert_that_close_together_both_give_up_its_key(cast):
    close_when_resolved(cast)
    configure(queue("Closed"), reopen="initial")
    old = cast.close(fire(cast)).pk
    new = fire(cast, 5)
    make_transition(cast.supervisor, old, "Reopen")
    assert deliver(cast, resolved(), resolved(5)) == [("resolved", old), ("resolved", new)]
    assert deliver(cast, firing(10)) == [("created", new + 1)]


def test_a_firing_that_its_resolved_overtook_raises_nothing(cast):
    close_when_resolved(cast)
    item = fire(cast)
    assert deliver(cast, resolved(), resolved(0, "f2")) == [("resolved", item), ("resolved", None)]
    assert deliver(cast, firing(), firing(0, "f2")) == [("resent", item), ("resent", None)]
    assert not Item.objects.get().is_open


@pytest.mark.parametrize("closes", [True, False])
def test_an_episode_that_fires_long_after_it_was_resolved_is_firing_again(cast, closes):
    if closes:
        close_when_resolved(cast)
    item = fire(cast)
    deliver(cast, resolved())
    with clock.unsafe_fixed_at(clock.now() + timedelta(minutes=16)):
        ((outcome, again),) = deliver(cast, firing())
        assert (outcome, again) == (("created", item + 1) if closes else ("resent", item))
        assert deliver(cast, resolved()) == [("resolved", again)]


def test_an_old_episodes_resolved_does_not_close_an_item_that_fires_again(cast):
    close_when_resolved(cast)
    item = fire(cast)
    fire(cast, 5)
    deliver(cast, resolved())
    assert (cast.item(item).is_open, kinds(item)[-1]) == (True, "resolved")
    deliver(cast, resolved(5))
    assert not cast.item(item).is_open


def test_a_resolved_with_a_later_start_ends_the_episode_before_it(cast):
    close_when_resolved(cast)
    item, grafanas = fire(cast), resolved(startsAt="2026-03-02T09:00:30Z")
    assert deliver(cast, grafanas) + deliver(cast, grafanas) == [("resolved", item), ("resent", item)]
    assert deliver(cast, firing(), resolved()) == [("resent", item)] * 2
    assert kinds(item) == ["created", "resolved", "transitioned"]


@either_way
def test_in_any_order_and_twice_over_just_the_episode_that_still_fires_is_open(cast, reissues):
    close_when_resolved(cast)
    configure(cast.tracker, reissues=reissues)
    story = [(firing, 0), (resolved, 0), (firing, 5)], [(firing, 0), (resolved, 0), (firing, 5), (resolved, 5)]
    for number, order in enumerate(itertools.chain(*map(itertools.permutations, story))):
        for status, minute in order * 2:
            deliver(cast, status(minute, f"f{number}"))
        assert Item.objects.filter(alertkey=f"f{number}", closed_at=None).count() == 4 - len(order), order


@either_way
def test_a_pair_of_senders_raises_and_resolves_once(committed_cast, reissues):
    cast = committed_cast
    configure(cast.tracker, reissues=reissues)
    for status, outcome in [(firing, "created"), (resolved, "resolved")]:
        answers = together(4, lambda status=status: deliver(cast, status())[0][0])
        assert sorted(answers) == sorted([outcome, "resent", "resent", "resent"])
    assert kinds(Item.objects.get().pk) == ["created", "resolved"]


def test_a_resolved_waits_for_the_firing_that_is_being_stored(committed_cast):
    cast = committed_cast
    answers = behind(lambda: fire(cast), lambda: deliver(cast, resolved()))
    assert answers == [[("resolved", Item.objects.get().pk)]]


@pytest.mark.parametrize("heard_of", [False, True])
def test_a_firing_waits_only_for_its_own_fingerprint(committed_cast, heard_of):
    cast = committed_cast
    if heard_of:
        deliver(cast, resolved(0, "held"))

    def fire_and_let_another_pass():
        deliver(cast, firing(5, "held"))
        assert finish([start(lambda: deliver(cast, firing(5, "other"))[0][0])]) == ["created"]

    answers = behind(fire_and_let_another_pass, lambda: deliver(cast, firing(5, "held")))
    assert answers == [[("resent", Item.objects.get(alertkey="held").pk)]]


def test_a_delivery_takes_as_many_statements_for_fifty_alerts_as_for_one(cast, monkeypatch):
    run, statements, counts = episodes.sql.run, [], []
    monkeypatch.setattr(episodes.sql, "run", lambda *args, **kwargs: statements.append(args) or run(*args, **kwargs))
    fire(cast)
    for size in (1, 50):
        statements.clear()
        for status in (firing, firing, resolved):
            deliver(cast, *(status(0, f"{size}-{number}") for number in range(size)))
        counts.append(len(statements))
    assert counts[0] == counts[1]
