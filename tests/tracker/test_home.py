from datetime import timedelta

from django.contrib.auth.models import Group
from guardian.shortcuts import assign_perm, remove_perm

from tests.support.cast import SYSTEM
from tests.support.engine import found
from tests.support.surfaces import signed_in
from tracker.actions.assignment import assign
from tracker.actions.comments import add_comment
from tracker.actions.notifications import dispatch
from tracker.actions.overdue import mark_overdue
from tracker.actions.tallying import catch_up
from tracker.actions.transitions import make_transition
from tracker.common import clock
from tracker.models import Queue, Tracker


def waiting(client):
    needs = client.get("/api/v1/home/").json()["needs"]
    return {need["name"]: [item["id"] for item in need["newest"]] for need in needs if need["count"]}


def test_home_shows_each_user_what_needs_them(cast):
    with clock.unsafe_fixed_at(clock.now() - timedelta(hours=5)):
        late = cast.alert(alertkey="late")
    mark_overdue(SYSTEM)
    urgent, ours, escalated, done = (cast.alert(alertkey=key, severity="high") for key in "abcd")
    # What has been tallied, and what has happened since, both count.
    catch_up()
    assign(cast.analyst, ours, group="analysts")
    for transition in ("Investigate", "Escalate"):
        make_transition(cast.analyst, escalated, transition)
    cast.close(done)
    add_comment(cast.analyst, late, "@supervisor @auditor have a look")
    dispatch()
    analyst, supervisor, auditor = (signed_in(cast, role) for role in ("analyst", "supervisor", "auditor"))

    shared = {"overdue": [late], "urgent": [urgent]}
    assert waiting(analyst) == shared | {"mine": [escalated, ours]}
    assert waiting(supervisor) == shared | {"mine": [ours], "approval": [escalated]}
    assert waiting(auditor) == {}
    catch_up()
    assert waiting(analyst) == shared | {"mine": [escalated, ours]}
    for need in supervisor.get("/api/v1/home/").json()["needs"]:
        assert len(found(cast.supervisor, **need["filter"])) == need["count"]
    assert "have a look" in auditor.get("/home/").text
    assert "have a look" not in analyst.get("/home/").text


def test_an_item_that_its_holder_may_now_only_read_needs_them_no_more(cast):
    other = Tracker.objects.create(name="Other")
    Queue.objects.create(tracker=other, name="Open", state="initial")
    analysts = Group.objects.get(name="analysts")
    assign(cast.analyst, item := cast.alert(), user="analyst")
    assert waiting(signed_in(cast, "analyst")) == {"mine": [item]}

    assign_perm("work_items", analysts, other)
    assign_perm("view_items", analysts, cast.tracker)
    remove_perm("work_items", analysts, cast.tracker)

    assert waiting(signed_in(cast, "analyst")) == {}


def test_an_empty_home_says_why(cast):
    for role, saying in (("analyst", "as it arrives"), ("auditor", "not work them"), ("stranger", "any tracker")):
        page = signed_in(cast, role).get("/home/").text
        assert "Nothing needs you now" in page
        assert saying in page
