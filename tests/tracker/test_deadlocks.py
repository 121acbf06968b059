"""Hooks lock items after their own, and so out of the order that every other writer keeps."""

from functools import partial

import pytest
from django.db import OperationalError, transaction

from tests.support.engine import kinds, transition
from tests.support.hooks import name_hooks, own_registry, register, system_items
from tests.support.racing import finish, start, wait_until, waiting_for_locks
from tracker.actions.comments import add_comment
from tracker.actions.links import add_links
from tracker.actions.transitions import make_transition
from tracker.common import sql

__all__ = ["own_registry"]


def test_a_transition_that_progresses_older_items_waits_its_turn(committed_cast):
    cast = committed_cast
    older, newer = cast.alert(sym="A"), cast.alert(sym="B")
    add_links(cast.analyst, newer, "contains", [older])
    name_hooks(transition("Investigate"), "hooks", {"name": "progress_links", "queue": "Investigating"})
    with transaction.atomic():
        add_comment(cast.analyst, older, "First.")
        moving = start(partial(make_transition, cast.analyst, newer, "Investigate"))
        wait_until(waiting_for_locks)
        add_comment(cast.analyst, newer, "Second.")
    (moved,) = finish([moving])
    assert moved.queue.name == cast.item(older).queue.name == "Investigating"


def test_alerts_that_lose_a_deadlock_are_stored_all_the_same(committed_cast):
    cast = committed_cast
    older, newer = cast.alert(sym="A"), cast.alert(sym="B")

    def send():
        sql.run("SET deadlock_timeout = '500ms'")
        return cast.send({"sym": "A"}, {"sym": "B"})

    with transaction.atomic():
        sql.run("SET LOCAL deadlock_timeout = '10s'")
        add_comment(cast.analyst, newer, "First.")
        sending = start(send)
        wait_until(waiting_for_locks)
        add_comment(cast.analyst, older, "Second.")
    assert finish([sending]) == [[("reissued", older, None), ("reissued", newer, None)]]


def test_a_hook_that_loses_a_deadlock_has_not_failed(cast):
    losses = [True, False, True]

    @register
    def unlucky(event):
        if losses.pop(0):
            sql.run("DO $$ BEGIN RAISE deadlock_detected; END $$")
        add_comment(event.system, event.item.pk, "Checked.")

    name_hooks(cast.tracker, "new_item_hooks", "unlucky")
    name_hooks(transition("Investigate"), "hooks", "unlucky")
    item = cast.alert()
    with pytest.raises(OperationalError):
        make_transition(cast.analyst, item, "Investigate")
    assert (kinds(item), system_items()) == (["created", "commented"], [])
