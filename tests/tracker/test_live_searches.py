import time
from datetime import timedelta

import pytest
from django.contrib.auth.models import Group

from tests.support.viewers import DeskPage, Live, Subscriber
from tracker.actions import tallying
from tracker.actions.assignment import assign
from tracker.common import clock


def until(live, holds):
    deadline = time.monotonic() + 30
    while not holds():
        assert time.monotonic() < deadline
        live.turn()
        time.sleep(0.02)


def test_items_come_and_go_as_time_passes(cast):
    pk, live = cast.alert(), Live()
    young, old = (live.add(Subscriber(cast.analyst, q=q)) for q in ("opened>-1h", "not opened>-1h"))
    desk = live.add(DeskPage(cast.analyst, q="entered<-1h"))
    assert (list(young.state), list(old.state), desk.state["order"]) == ([pk], [], [])
    with clock.unsafe_fixed_at(clock.now() + timedelta(minutes=61)):
        live.settle()
    assert (list(young.state), list(old.state), desk.state["order"]) == ([], [pk], [pk])


def test_what_happened_lately_ceases_to_be_late(cast):
    pk = cast.close(cast.alert()).pk
    tallying.catch_up()
    live = Live()
    lately = live.add(Subscriber(cast.analyst, q="was_closed:-1h"))
    assert list(lately.state) == [pk]
    with clock.unsafe_fixed_at(clock.now() + timedelta(minutes=61)):
        live.settle()
    assert list(lately.state) == []


def test_viewers_do_not_share_what_is_theirs_alone(cast):
    live = Live()
    analyst, supervisor = (live.add(Subscriber(actor, q="is:mine")) for actor in (cast.analyst, cast.supervisor))
    pk = cast.alert()
    assign(cast.analyst, pk, user="analyst")
    live.settle()
    assert (list(analyst.state), list(supervisor.state)) == ([pk], [])


@pytest.mark.django_db(transaction=True)
def test_a_slow_search_holds_up_nobody_else_and_ends_true(cast, slow_flag):
    first, live = cast.alert(), Live(patience=0.05)
    quick, slow = live.add(Subscriber(cast.analyst)), live.add(Subscriber(cast.analyst, q="is:slow"))
    second = cast.alert(sym="BP.L")
    live.turn()
    assert (sorted(quick.state), slow.frames) == ([first, second], [])
    until(live, lambda: sorted(slow.state) == [first, second])
    assert slow.frames[0]["type"] == "snapshot"

    # What is read for someone who then loses the right to it is never sent.
    third = cast.alert(sym="RR.L")
    until(live, lambda: third in quick.state and slow.viewer._reading._job)
    cast.user("analyst").groups.remove(Group.objects.get(name="analysts"))
    until(live, lambda: slow.closed_by)
    assert third not in slow.state
