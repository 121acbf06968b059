from dataclasses import replace

import pytest
from django.contrib.auth.models import Group
from guardian.shortcuts import assign_perm

from tests.support.cast import SYSTEM
from tests.support.engine import configure, kinds, queue, refused, transition
from tracker import blueprints, catalog
from tracker.access import Access
from tracker.actions.assignment import assign
from tracker.actions.comments import add_comment
from tracker.actions.creation import create_item
from tracker.actions.editing import edit_payload
from tracker.actions.transitions import make_transition
from tracker.common.actor import Actor
from tracker.common.errors import Conflict
from tracker.models import Comment, Queue, Tracker
from tracker.queries import history


def moved(actor, item_id, *names):
    for name in names:
        make_transition(actor, item_id, name)
    return item_id


@pytest.fixture
def investigated(cast):
    return moved(cast.analyst, cast.alert(), "Investigate")


def sign_off(actor, item_id):
    return make_transition(actor, item_id, "Sign off", resolution="Resolved")


def test_closing_records_the_resolution_and_the_comment(cast, investigated):
    make_transition(cast.analyst, investigated, "Close", comment=" Seen it before.\r\n", resolution="Duplicate")
    item = cast.item(investigated)
    assert (item.queue.name, item.resolution.name, item.closed_at) == ("Closed", "Duplicate", item.entered_at)
    (entry,) = history.entries(Access(SYSTEM), item, 1)
    assert entry["description"] == "moved it from Investigating to Closed as Duplicate"
    assert (entry["actor"], entry["comment"]) == ("analyst", "Seen it before.")


def test_a_final_queue_that_lists_resolutions_needs_one_of_them(cast, investigated):
    for resolution, code in [(None, "resolution_required"), ("", "resolution_required"), ("X", "unknown_resolution")]:
        with refused(400, code, "Resolved, Raised in Error, Duplicate"):
            make_transition(cast.analyst, investigated, "Close", comment="Nothing wrong.", resolution=resolution)
    assert cast.item(investigated).is_open


def test_any_other_queue_takes_no_resolution(cast, investigated):
    with refused(400, "unknown_resolution"):
        make_transition(cast.analyst, investigated, "Escalate", resolution="Resolved")


def test_the_minimum_comment_is_counted_without_outer_white_space(cast, investigated):
    with refused(400, "comment_too_short", "this one has 9"):
        make_transition(cast.analyst, investigated, "Close", comment="\u00a0 123456789\n\t", resolution="Resolved")
    assert not make_transition(cast.analyst, investigated, "Close", comment="1234567890", resolution="Resolved").is_open


def test_a_transition_that_does_not_exist_is_answered_with_those_that_do(cast, investigated):
    with refused(400, "unknown_transition", "Escalate, Close"):
        make_transition(cast.analyst, investigated, "Shred")


@pytest.mark.parametrize("name", ["Investigate", "Reopen"])
def test_a_transition_out_of_another_queue_says_who_moved_the_item(cast, investigated, name):
    with refused(409, "wrong_queue", "analyst moved it from Open to Investigating"):
        make_transition(cast.supervisor, investigated, name)


def test_a_viewer_may_not_move_an_item_and_others_cannot_find_it(cast, investigated):
    with refused(403, "forbidden"):
        make_transition(cast.auditor, investigated, "Escalate")
    for actor in (cast.feed, cast.stranger):
        with refused(404, "not_found"):
            make_transition(actor, investigated, "Escalate", version=99)


def test_a_transition_that_names_groups_is_theirs_and_superusers(cast, investigated):
    for actor in (cast.supervisor, cast.admin):
        moved(cast.analyst, investigated, "Escalate")
        with refused(403, "forbidden"):
            make_transition(cast.analyst, investigated, "Return", comment="Look again.")
        assert make_transition(actor, investigated, "Return", comment="Look again.").queue.name == "Investigating"


def test_a_transitions_group_does_not_stand_in_for_the_work_grant(cast, investigated):
    assign_perm("use_transition", Group.objects.get(name="auditors"), transition("Escalate"))
    with refused(403, "forbidden"):
        make_transition(cast.auditor, investigated, "Escalate")


@pytest.mark.parametrize("guarded", ["Investigating", "Escalated"])
def test_a_queue_that_names_groups_guards_the_way_in_and_the_way_out(cast, investigated, guarded):
    assign_perm("use_queue", Group.objects.get(name="supervisors"), queue(guarded))
    with refused(403, "forbidden"):
        make_transition(cast.analyst, investigated, "Escalate")
    assert make_transition(cast.supervisor, investigated, "Escalate").queue.name == "Escalated"


@pytest.mark.parametrize(("first", "second"), [("supervisor", "admin"), ("admin", "supervisor")])
@pytest.mark.parametrize("part", ["created", "last moved", "last edited"])
def test_four_eyes_refuses_whoever_had_a_part_superusers_included(cast, part, first, second):
    def by(role):
        return getattr(cast, first) if role == part else cast.analyst

    item_id = create_item(by("created"), "LateTrade", "By hand").pk
    edit_payload(by("last edited"), item_id, {"qty": 1})
    moved(by("last moved"), item_id, "Investigate", "Escalate")
    with refused(403, "four_eyes", f"you {part} this item"):
        sign_off(getattr(cast, first), item_id)
    assert not sign_off(getattr(cast, second), item_id).is_open


def test_four_eyes_does_not_count_comments_assignments_or_earlier_moves(cast):
    item_id = moved(cast.analyst, moved(cast.supervisor, cast.alert(), "Investigate"), "Escalate")
    add_comment(cast.supervisor, item_id, "Mine.")
    assign(cast.supervisor, item_id, user="supervisor")
    assert not sign_off(cast.supervisor, item_id).is_open


def test_a_move_by_the_product_does_not_free_the_last_mover_from_four_eyes(cast):
    item_id = moved(SYSTEM, moved(cast.supervisor, cast.alert(), "Investigate"), "Escalate")
    with refused(403, "four_eyes"):
        sign_off(cast.supervisor, item_id)


@pytest.mark.parametrize(
    ("mode", "target"), [("initial", "Open"), ("previous", "Investigating"), ("named", "Escalated")]
)
def test_reopening_follows_the_final_queues_mode_and_clears_the_resolution(cast, mode, target):
    configure(queue("Closed"), reopen=mode, reopen_queue=queue(target) if mode == "named" else None)
    item = cast.item(moved(cast.supervisor, cast.close(cast.alert()).pk, "Reopen"))
    assert (item.queue.name, item.resolution, item.closed_at) == (target, None, None)
    assert kinds(item.pk)[-1] == "reopened"


def test_a_previous_queue_that_has_become_final_gives_way_to_the_initial_one(cast):
    item_id = cast.close(cast.alert()).pk
    Queue.objects.filter(name="Investigating").update(state="final")
    assert make_transition(cast.supervisor, item_id, "Reopen").queue.name == "Open"


def test_nobody_reopens_from_a_never_queue(cast):
    configure(queue("Closed"), reopen="never")
    item_id = cast.close(cast.alert()).pk
    with refused(409, "reopen_never"):
        make_transition(cast.admin, item_id, "Reopen")


def test_reopening_is_for_its_groups_and_for_nobody_where_it_is_not_declared(cast):
    item_id = cast.close(cast.alert()).pk
    with refused(403, "forbidden"):
        make_transition(cast.analyst, item_id, "Reopen")
    transition("Reopen").delete()
    with refused(403, "reopen_disabled"):
        make_transition(cast.admin, item_id, "Reopen")


def test_a_stale_version_is_told_what_changed_since_and_nothing_else(cast, investigated):
    assign(cast.supervisor, investigated, group="analysts")
    add_comment(cast.supervisor, investigated, "Yours.")
    cast.alert(severity="high")
    edit_payload(cast.admin, investigated, {"qty": 1})
    with pytest.raises(Conflict) as raised:
        make_transition(cast.analyst, investigated, "Escalate", version=2)
    assert raised.value.code == "stale"
    assert raised.value.detail == (
        "This item has changed since you loaded it. supervisor assigned it to analysts. "
        "feed raised its severity from medium to high. admin edited qty."
    )


def test_a_stale_version_is_told_what_changed_however_many_comments_followed(cast, investigated):
    for _ in range(101):
        add_comment(cast.analyst, investigated, "Still looking.")
    with refused(409, "stale", "analyst moved it from Open to Investigating"):
        make_transition(cast.supervisor, investigated, "Investigate", version=1)


def test_a_built_in_queue_is_found_by_its_role_whatever_it_is_called(cast):
    Queue.objects.filter(role="closed").update(name="Done")
    assert catalog.current().queue_with_role("system", "closed").name == "Done"
    with pytest.raises(LookupError):
        catalog.current().queue_with_role("system", "approved")


def test_a_built_in_trackers_guard_stops_even_a_superuser_and_leaves_no_trace(cast, monkeypatch):
    def guard(move):
        if move.target == catalog.current().queue_with_role("system", "closed"):
            raise Conflict(f"{move.access.actor.name} may not {move.transition.name} yet.")

    monkeypatch.setitem(blueprints.by_key, "system", replace(blueprints.SYSTEM, guard=guard))
    item_id = cast.send({"tracker": "System"}, actor=Actor.system("system"))[0].item
    with refused(409, "conflict", "admin may not Close yet."):
        make_transition(cast.admin, item_id, "Close", comment="Forced.")
    assert (kinds(item_id), Comment.objects.count()) == (["created"], 0)
    assert not cast.close(cast.alert()).is_open


def test_the_guard_also_sits_on_reopening_by_hand_and_by_an_alert(cast, monkeypatch):
    def guard(move):
        raise Conflict("It stays closed.")

    Tracker.objects.filter(builtin="system").update(persist_reissues=True)
    item_id = moved(cast.admin, cast.send({"tracker": "System"}, actor=Actor.system("system"))[0].item, "Close")
    monkeypatch.setitem(blueprints.by_key, "system", replace(blueprints.SYSTEM, guard=guard))
    with refused(409, "conflict", "It stays closed."):
        make_transition(cast.admin, item_id, "Reopen")
    assert cast.send({"tracker": "System"}, actor=Actor.system("system"))[0].outcome == "created"
    assert not cast.item(item_id).is_open
