from datetime import timedelta

import pytest
from django.contrib.auth.models import Group
from django.core.files.uploadedfile import SimpleUploadedFile
from guardian.shortcuts import assign_perm

from tests.support.cast import SYSTEM
from tests.support.engine import chain_is_whole, configure, kinds, refused
from tests.support.rest import Caller, problem, read
from tracker.actions.assignment import assign
from tracker.actions.attachments import attach
from tracker.actions.comments import add_comment
from tracker.actions.creation import create_item
from tracker.actions.editing import edit_payload
from tracker.actions.links import add_links
from tracker.actions.locks import LIFETIME, lock, release_lapsed, unlock
from tracker.actions.transitions import make_transition
from tracker.common import clock


@pytest.fixture
def item(cast):
    configure(cast.tracker, locking=True)
    assign_perm("override_lock", Group.objects.get(name="supervisors"), cast.tracker)
    item_id = cast.alert()
    lock(cast.analyst, item_id)
    return item_id


def after(time):
    return clock.unsafe_fixed_at(clock.now() + time)


WRITES = {
    "comment": lambda who, item, other: add_comment(who, item, "Seen."),
    "assign": lambda who, item, other: assign(who, item, group="analysts"),
    "edit": lambda who, item, other: edit_payload(who, item, {"a": 1}),
    "move": lambda who, item, other: make_transition(who, item, "Investigate"),
    "attach": lambda who, item, other: attach(who, [other, item], SimpleUploadedFile("a.txt", b"A")),
    "link from": lambda who, item, other: add_links(who, item, "contains", [other]),
    "link to": lambda who, item, other: add_links(who, other, "contains", [item]),
    "create from": lambda who, item, other: create_item(who, "LateTrade", "New", links=[("contains", item)]),
    "lock": lambda who, item, other: lock(who, item),
}


@pytest.mark.parametrize("write", WRITES)
def test_a_lock_stops_every_write_by_another_person_and_none_by_its_holder(cast, item, write):
    other = cast.alert(sym="BP.L")
    for rival in (cast.supervisor, cast.admin):
        with refused(409, "locked", f"analyst is editing #{item}"):
            WRITES[write](rival, item, other)
    assert (kinds(item), kinds(other)) == (["created", "locked"], ["created"])
    WRITES[write](cast.analyst, item, other)


def test_a_lock_stops_neither_alerts_nor_the_system(cast, item):
    assert cast.alert(severity="critical") == item
    make_transition(SYSTEM, item, "Investigate")
    assert (cast.item(item).issue_count, cast.item(item).locked_by_id) == (2, cast.analyst.user_id)


def test_locking_makes_nobodys_version_stale(cast, item):
    unlock(cast.analyst, item)
    assert make_transition(cast.supervisor, item, "Investigate", version=1).version == 2


def test_a_lock_lapses_unless_it_is_renewed_and_renewing_writes_no_history(cast, item):
    with after(LIFETIME - timedelta(seconds=5)):
        lock(cast.analyst, item)
    with after(LIFETIME + timedelta(seconds=5)):
        release_lapsed(SYSTEM)
        with refused(409, "locked"):
            add_comment(cast.supervisor, item, "Mine now?")
    with after(2 * LIFETIME):
        add_comment(cast.supervisor, item, "Mine now.")
        release_lapsed(SYSTEM)
    assert kinds(item) == ["created", "locked", "commented", "unlocked"]
    assert cast.item(item).locked_by_id is None
    assert chain_is_whole(item)


@pytest.mark.parametrize("end", ["locking off", "grant gone", "account off"])
def test_a_lock_ends_with_what_it_rests_on(cast, item, end):
    holder = cast.user("analyst")
    if end == "locking off":
        configure(cast.tracker, locking=False)
    elif end == "grant gone":
        holder.groups.clear()
    else:
        holder.is_active = False
        holder.save()
    add_comment(cast.supervisor, item, "Mine now.")
    release_lapsed(SYSTEM)
    assert cast.item(item).locked_by_id is None


def test_only_the_override_grant_takes_a_lock_over(cast, item):
    unlock(cast.supervisor, item)
    lock(cast.supervisor, item, override=True)
    with refused(403, "forbidden", "supervisor's lock"):
        lock(cast.analyst, item, override=True)
    with refused(409, "locked"):
        add_comment(cast.analyst, item, "Still mine?")
    assert kinds(item) == ["created", "locked", "lock_overridden"]


def test_closing_ends_the_lock(cast, item):
    assert cast.close(item).locked_by_id is None
    with refused(409, "item_closed"):
        lock(cast.analyst, item)


def test_a_tracker_without_locking_locks_nothing(cast):
    with refused(409, "locking_off"):
        lock(cast.analyst, cast.alert())


def test_locks_through_rest(cast, item):
    supervisor, route = Caller("supervisor"), f"items/{item}/lock/"
    assert read(supervisor.get(f"items/{item}/"))["locked_by"] == "analyst"
    assert problem(supervisor.post(route, "")) == (409, "locked")
    assert read(supervisor.post(route, {"override": True}))["locked_by"] == "supervisor"
    assert supervisor.post(route, "", "DELETE").status_code == 204
    assert read(supervisor.get(f"items/{item}/"))["locked_by"] is None
