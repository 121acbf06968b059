import json

import pytest
from django.contrib.auth.models import Group
from guardian.shortcuts import assign_perm, remove_perm

from tests.support.cases import case_of, case_tracker
from tests.support.cast import SYSTEM
from tests.support.engine import chain_is_whole, configure, counts_are_true, kinds, queue, refused, transition
from tests.support.rest import Caller, problem, read
from tracker.actions.keys import rekey
from tracker.actions.links import add_links
from tracker.actions.locks import lock
from tracker.actions.progress import progress_case
from tracker.actions.transitions import make_transition
from tracker.models import Item, Queue, Transition


@pytest.fixture(autouse=True)
def cases(cast):
    return case_tracker()


def escalated(cast, by, sym="E"):
    item = cast.alert(sym=sym)
    for name in ("Investigate", "Escalate"):
        make_transition(by, item, name)
    return item


def outcome(actor, case, target="Closed", resolution="Resolved"):
    (done,) = progress_case(actor, case, target, resolution=resolution)
    return done.skipped.code if done.skipped else "moved"


def test_open_items_go_straight_to_the_queue_and_the_rest_are_reported(cast):
    configure(cast.tracker, locking=True)
    opened, closed, locked = (cast.alert(sym=sym) for sym in "ABC")
    cast.close(closed)
    case = case_of(cast.analyst, opened, closed, locked)
    lock(cast.supervisor, locked)

    answer = read(Caller("analyst").post(f"items/{case}/progress/", {"queue": "Closed", "resolution": "Duplicate"}))

    assert answer["progressed"] == [opened]
    assert [(each["id"], each["code"]) for each in answer["skipped"]] == [(closed, "item_closed"), (locked, "locked")]
    item = cast.item(opened)
    assert (item.queue.name, item.resolution.name, item.assignee_user) == ("Closed", "Duplicate", None)
    assert (kinds(opened)[-2:], kinds(case).count("progressed")) == (["transitioned", "progressed"], 3)
    assert all(map(chain_is_whole, [case, opened, closed, locked]))
    assert counts_are_true()
    assert cast.alert(sym="A") != opened


@pytest.mark.parametrize("holder_first", [False, True])
def test_items_that_share_a_key_and_close_together_leave_it_free(cast, holder_first):
    older = cast.alert()
    cast.close(older)
    newer = cast.alert()
    make_transition(cast.supervisor, older, "Reopen")
    if holder_first:
        cast.close(newer)
        Item.objects.filter(pk=newer).update(closed_at=None, resolution=None, queue=queue("Open"))
        rekey(cast.tracker)
    progress_case(cast.analyst, case_of(cast.analyst, older, newer), "Closed", resolution="Resolved")
    assert cast.send({})[0].outcome == "created"


def test_one_who_cannot_see_the_case_learns_only_of_the_move(cast):
    item = cast.alert()
    progress_case(cast.analyst, case_of(cast.analyst, item), "Investigating")
    history = read(Caller("auditor").get(f"items/{item}/history/"))["results"]
    assert [entry["description"] for entry in history] == ["moved it from Open to Investigating", "raised it in Open"]


def test_each_item_needs_the_right_to_work_it_and_an_invisible_one_goes_unmentioned(cast, cases):
    item = cast.alert()
    case = case_of(cast.analyst, item)
    auditors = Group.objects.get(name="auditors")
    assign_perm("work_items", auditors, cases)
    assert outcome(cast.auditor, case) == "forbidden"
    remove_perm("view_items", auditors, cast.tracker)
    assert progress_case(cast.auditor, case, "Closed") == []
    with refused(400, "not_linked"):
        progress_case(cast.auditor, case, "Closed", items=[item])
    assert cast.item(item).is_open


def test_a_resolution_is_needed_where_the_queue_lists_some(cast):
    case = case_of(cast.analyst, cast.alert())
    assert outcome(cast.analyst, case, resolution=None) == "resolution_required"
    assert outcome(cast.analyst, case, resolution="Shrug") == "unknown_resolution"
    assert outcome(cast.analyst, case, "Open") == "same_queue"
    assert outcome(cast.analyst, case, "Escalated") == "moved"


def test_it_is_no_way_round_a_restricted_transition(cast):
    case = case_of(cast.analyst, escalated(cast, cast.analyst))
    assert [outcome(cast.analyst, case, each) for each in ("Closed", "Investigating", "Open")] == [
        "forbidden",
        "forbidden",
        "forbidden",
    ]
    assert outcome(cast.supervisor, case) == "moved"


@pytest.mark.parametrize("who", ["supervisor", "admin"])
def test_it_is_no_way_round_four_eyes(cast, who):
    actor = getattr(cast, who)
    assert outcome(actor, case_of(actor, escalated(cast, actor))) == "four_eyes"


def test_whoever_progressed_an_item_has_moved_it_for_four_eyes(cast):
    item = cast.alert()
    assert outcome(cast.supervisor, case_of(cast.supervisor, item), "Escalated") == "moved"
    with refused(403, "four_eyes"):
        make_transition(cast.supervisor, item, "Sign off", resolution="Resolved")


def test_nobody_jumps_over_a_later_four_eyes_step(cast):
    transition("Close").delete()
    case = case_of(cast.admin, cast.alert())
    assert [outcome(actor, case) for actor in (cast.admin, SYSTEM)] == ["four_eyes", "four_eyes"]


def test_it_is_no_way_through_or_into_a_restricted_queue(cast):
    case, supervisors = case_of(cast.analyst, cast.alert()), Group.objects.get(name="supervisors")
    assign_perm("use_queue", supervisors, queue("Investigating"))
    assert outcome(cast.analyst, case) == "forbidden"
    assert outcome(cast.supervisor, case) == "moved"


def test_a_queue_that_no_transition_leads_to_is_reached_where_nothing_is_shut(cast, cases):
    parked = Queue.objects.create(tracker=cases, name="Parked")
    case = case_of(cast.analyst, case_of(cast.analyst))
    assign_perm("use_queue", Group.objects.get(name="supervisors"), parked)
    assert [outcome(actor, case, "Parked") for actor in (cast.analyst, cast.supervisor)] == ["forbidden", "moved"]


def test_by_hand_it_takes_a_case_and_a_queue_that_exists(cast):
    a, b = cast.alert(sym="A"), cast.alert(sym="B")
    add_links(cast.analyst, a, "contains", [b])
    caller = Caller("analyst")
    assert problem(caller.post(f"items/{a}/progress/", {"queue": "Closed"})) == (409, "not_a_case")
    assert problem(caller.post(f"items/{case_of(cast.analyst, a)}/progress/", {"queue": "X"})) == (400, "unknown_queue")


def test_the_hook_closes_linked_items_with_their_case_and_passes_its_resolution_on(cast, cases):
    hooks = [{"name": "progress_links", "queue": "Closed", "link": "contains"}]
    configure(Transition.objects.get(tracker=cases), hooks=json.dumps(hooks))
    part, waiting, related = cast.alert(sym="A"), escalated(cast, cast.analyst), cast.alert(sym="B")
    case = case_of(cast.analyst, part, waiting)
    add_links(cast.analyst, case, "relates to", [related])

    closed = make_transition(cast.analyst, case, "Close", resolution="Resolved")

    assert [cast.item(each).queue.name for each in (part, waiting, related)] == ["Closed", "Escalated", "Open"]
    assert cast.item(part).resolution.name == "Resolved"
    newest = read(Caller("analyst").get(f"items/{case}/history/"))["results"][0]
    assert (newest["seq"], newest["description"].split(":")[0]) == (closed.revision, f"skipped #{waiting}")
    assert chain_is_whole(case)


def test_closing_a_case_signs_off_nothing_that_was_slipped_into_it(cast, cases):
    configure(Transition.objects.get(tracker=cases), hooks='[{"name": "progress_links", "queue": "Closed"}]')
    seen, waiting = cast.item(case_of(cast.analyst, cast.alert())), escalated(cast, cast.analyst)
    add_links(cast.analyst, seen.pk, "contains", [waiting])
    make_transition(cast.supervisor, seen.pk, "Close", resolution="Resolved", version=seen.version)
    assert cast.item(waiting).queue.name == "Escalated"
