from django.contrib.auth.models import User

from tests.support.cast import SYSTEM
from tests.support.engine import kinds, refused
from tracker import catalog
from tracker.access import Access
from tracker.actions.assignment import assign
from tracker.actions.transitions import make_transition
from tracker.queries import history
from tracker.queries.rows import assignee_of


def test_an_item_goes_to_a_user_to_a_group_and_to_nobody(cast):
    item_id = cast.alert()
    for version, (to, assignee) in enumerate(
        [({"user": "admin"}, ("admin", "user")), ({"group": "analysts"}, ("analysts", "group")), ({}, (None, None))], 2
    ):
        assign(cast.analyst, item_id, **to)
        item = cast.item(item_id)
        assert (assignee_of(item, catalog.current()), item.version) == (assignee, version)
    assert [
        (row["description"], row["data"]["previous_assignee"]) for row in history.entries(Access(SYSTEM), item, 3)
    ] == [
        ("left it unassigned", "analysts"),
        ("assigned it to analysts", "admin"),
        ("assigned it to admin", None),
    ]


def test_only_those_who_may_work_an_item_can_be_given_it(cast):
    item_id = cast.alert()
    User.objects.filter(username="supervisor").update(is_active=False)
    users = [{"user": name} for name in ("auditor", "feed", "stranger", "supervisor", "absent", "analysts", "")]
    for to in [*users, {"group": "auditors"}, {"group": "supervisors"}, {"group": "analyst"}]:
        with refused(400, "invalid_assignee"):
            assign(cast.analyst, item_id, **to)
    with refused(400, "invalid", "not both"):
        assign(cast.analyst, item_id, user="analyst", group="analysts")


def test_assigning_to_the_same_person_records_nothing(cast):
    item_id = cast.alert()
    assign(cast.analyst, item_id, user="analyst")
    assert assign(cast.supervisor, item_id, user="analyst").version == 2
    assert kinds(item_id) == ["created", "assigned"]


def test_a_transition_can_give_the_item_to_whoever_makes_it(cast):
    item_id = assign(cast.supervisor, cast.alert(), group="analysts").pk
    make_transition(cast.analyst, item_id, "Investigate")
    make_transition(cast.supervisor, item_id, "Escalate")
    assert assignee_of(cast.item(item_id), catalog.current()) == ("analyst", "user")


def test_assigning_needs_the_work_grant_the_current_version_and_an_open_item(cast):
    item_id = assign(cast.supervisor, cast.alert(), user="supervisor").pk
    with refused(403, "forbidden"):
        assign(cast.auditor, item_id)
    with refused(409, "stale", "supervisor assigned it to supervisor"):
        assign(cast.analyst, item_id, user="analyst", version=1)
    cast.close(item_id)
    with refused(409, "item_closed"):
        assign(cast.analyst, item_id)
