import pytest
from django.contrib.auth.models import Group

from tests.support.cases import case_of, case_tracker
from tests.support.engine import refused, transition
from tests.support.hooks import name_hooks, system_items
from tracker import catalog
from tracker.models.notifications import Message
from tracker.public import assign, edit_payload, get_item, get_links, make_transition
from tracker.queries.rows import item_row


@pytest.mark.parametrize(
    ("payload", "assignee"),
    [({"desk": "FX"}, "supervisor"), ({"desk": 7}, "analysts"), ({"desk": ["FX"]}, None), ({}, None)],
)
def test_route_assigns_by_a_payload_field(cast, payload, assignee):
    route = {"name": "route", "field": "desk", "users": {"FX": "supervisor"}, "groups": {"7": "analysts"}}
    name_hooks(cast.tracker, "new_item_hooks", route)
    item = get_item(cast.analyst, cast.alert(payload=payload))
    assert (item_row(item, catalog.current())["assignee"], system_items()) == (assignee, [])


def test_assign_leaves_a_closed_item_alone(cast):
    name_hooks(transition("Close"), "hooks", {"name": "assign", "user": "supervisor"})
    assert cast.close(cast.alert()).assignee_user.username == "analyst"


def test_transition_moves_only_the_items_that_match_and_counts_as_nobodys_move(cast):
    name_hooks(cast.tracker, "new_item_hooks", {"name": "transition", "transition": "Investigate", "when": {"n": 1}})
    items = [cast.item(cast.alert(sym=str(n), payload={"n": n})) for n in (1, 2)]
    assert [(item.queue.name, item.moved_by) for item in items] == [("Investigating", None), ("Open", None)]


def test_a_transition_that_could_never_be_made_there_is_reported(cast):
    name_hooks(cast.tracker, "new_item_hooks", {"name": "transition", "transition": "Escalate"})
    cast.alert()
    assert ["does not lead out of Open" in item.summary for item in system_items()] == [True]


def test_require_fields_counts_edits_and_takes_zero_for_a_value(cast):
    name_hooks(transition("Investigate"), "hooks", {"name": "require_fields", "fields": ["qty", "desk", "venue"]})
    item_id = cast.alert(payload={"qty": 0, "desk": ""})
    with refused(409, "vetoed", "for desk, venue."):
        make_transition(cast.analyst, item_id, "Investigate")
    edit_payload(cast.analyst, item_id, {"desk": "FX", "venue": "XLON"})
    assert make_transition(cast.analyst, item_id, "Investigate").queue.name == "Investigating"


def test_require_assignee(cast):
    name_hooks(transition("Close"), "hooks", "require_assignee")
    item_id = make_transition(cast.analyst, cast.alert(), "Investigate").pk
    assign(cast.analyst, item_id)
    with refused(409, "vetoed", "Close needs an assignee"):
        cast.close(item_id)
    assign(cast.analyst, item_id, group="analysts")
    assert not cast.close(item_id).is_open


def test_same_sym(cast):
    name_hooks(case_tracker(), "case_hooks", "same_sym")
    first, second, other = cast.alert(alertkey=1), cast.alert(alertkey=2), cast.alert(sym="BP.L")
    with refused(409, "vetoed", f"#{first} and #{other} differ"):
        case_of(cast.analyst, first, second, other)
    links = get_links(cast.analyst, case_of(cast.analyst, first, second))
    assert sorted((text, item.pk) for text, item in links) == [("contains", first), ("contains", second)]


def test_notify_leaves_a_message_for_those_named_and_reports_a_name_that_is_gone(cast):
    named = {"name": "notify", "users": ["supervisor"], "groups": ["auditors"]}
    name_hooks(transition("Investigate"), "notification_hooks", named, {"name": "notify", "users": ["gone"]})
    item_id = make_transition(cast.analyst, cast.alert(), "Investigate").pk
    message = Message.objects.get()
    assert (message.item_id, message.text) == (item_id, "analyst moved it to Investigating.")
    assert (message.users, message.groups) == ([cast.supervisor.user_id], [Group.objects.get(name="auditors").pk])
    assert ["There is no user 'gone'" in item.summary for item in system_items()] == [True]
