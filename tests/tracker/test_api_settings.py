"""Reading and setting workflows' rules through REST."""

from decimal import Decimal

import pytest

from tests.support.cast import SYSTEM
from tests.support.rest import Caller, problem, read
from tracker.actions.transitions import make_transition
from tracker.common.errors import Invalid
from tracker.configfile import export
from tracker.models import Queue, Tracker, Transition

ESCALATE = {"tracker": "LateTrade", "transition": "Escalate", "min_comment": 5}
CLOSED = {"tracker": "LateTrade", "queue": "Closed", "mode": "named", "named": "Escalated"}


@pytest.fixture
def admin(cast):
    return Caller("admin")


def rows(response):
    return read(response)["results"]


def test_a_comment_length_holds_as_soon_as_it_is_set(cast, admin):
    assert rows(admin.post("comment-lengths/", [ESCALATE])) == [ESCALATE | {"from_queue": "Investigating"}]
    item = make_transition(cast.analyst, cast.alert(), "Investigate").pk
    with pytest.raises(Invalid, match="at least 5 characters"):
        make_transition(cast.analyst, item, "Escalate", comment="Odd.")
    lengths = {row["transition"]: row["min_comment"] for row in rows(Caller("auditor").get("comment-lengths/"))}
    assert lengths == {"Investigate": 0, "Escalate": 5, "Return": 10, "Close": 10, "Sign off": 0, "Reopen": 0}
    assert Transition.objects.get(name="Escalate").modified_by == "admin"


def test_a_name_sets_all_its_transitions_unless_a_queue_is_given(cast, admin):
    Transition.objects.filter(name="Sign off").update(name="Close")
    close = ESCALATE | {"transition": "Close"}
    assert len(rows(admin.post("comment-lengths/", [close]))) == 2
    admin.post("comment-lengths/", [close | {"from_queue": "Escalated", "min_comment": 7}])
    assert [each.min_comment for each in cast.tracker.transitions.filter(name="Close")] == [5, 7]


def test_a_reopen_mode_holds_as_soon_as_it_is_set(cast, admin):
    assert rows(admin.post("reopen-modes/", [CLOSED])) == rows(Caller("auditor").get("reopen-modes/")) == [CLOSED]
    assert make_transition(cast.supervisor, cast.close(cast.alert()).pk, "Reopen").queue.name == "Escalated"
    never = CLOSED | {"mode": "never", "named": None}
    assert rows(admin.post("reopen-modes/", [never])) == [never]


@pytest.mark.parametrize("route", ["comment-lengths/", "reopen-modes/"])
def test_viewers_read_and_only_administrators_set(cast, admin, route):
    assert rows(Caller("stranger").get(route)) == rows(Caller("auditor").get(route, tracker="System")) == []
    assert {row["tracker"] for row in rows(admin.get(route, tracker="System"))} == {"System"}
    assert problem(admin.get(route, queue="Closed")) == (400, "unknown_filter")
    everything, before = rows(admin.get(route)), export(SYSTEM)
    assert problem(Caller("supervisor").post(route, everything)) == (403, "forbidden")
    assert problem(Caller("admin", read_only=True).post(route, everything)) == (403, "read_only_token")
    assert rows(admin.post(route, everything)) == everything
    assert export(SYSTEM) == before


def test_one_bad_row_undoes_the_rest(cast, admin):
    before, system = export(SYSTEM), {"tracker": "System", "queue": "Closed", "mode": "never"}
    for route, body, code in [
        ("comment-lengths/", [ESCALATE, ESCALATE | {"tracker": "Late"}], "unknown_tracker"),
        ("comment-lengths/", [ESCALATE, ESCALATE | {"from_queue": "Open"}], "unknown_transition"),
        ("comment-lengths/", [ESCALATE, ESCALATE | {"transition": "Return", "min_comment": 10**6}], "misconfigured"),
        ("comment-lengths/", [ESCALATE, ESCALATE], "duplicate"),
        ("comment-lengths/", [ESCALATE | {"min_comment": -1}], "invalid"),
        ("comment-lengths/", [ESCALATE | {"minComment": 1}], "invalid"),
        ("comment-lengths/", [ESCALATE | {"tracker": "\0"}], "invalid_text"),
        ("comment-lengths/", [ESCALATE] * 1001, "invalid"),
        ("comment-lengths/", ESCALATE, "invalid"),
        ("comment-lengths/", [None], "invalid"),
        ("comment-lengths/", "null", "invalid"),
        ("reopen-modes/", [system, CLOSED | {"named": None}], "misconfigured"),
        ("reopen-modes/", [system, CLOSED | {"named": "Closed"}], "misconfigured"),
        ("reopen-modes/", [system, CLOSED | {"mode": "initial"}], "misconfigured"),
        ("reopen-modes/", [system, CLOSED | {"named": "Gone"}], "unknown_queue"),
        ("reopen-modes/", [system, CLOSED | {"queue": "Open"}], "not_final"),
    ]:
        assert problem(admin.post(route, body)) == (400, code), body
    assert export(SYSTEM) == before


def test_link_types_are_listed_in_pages(cast):
    caller = Caller("stranger")
    first = read(caller.get("link-types/", page_size=3))
    last = read(caller.client.get(first["next"]))
    assert len(first["results"]) == 3
    assert last == {"results": [{"name": "derives to", "complement": "is derived from"}], "next": None}


def test_trackers_show_their_forms_and_no_queue_that_the_caller_cannot_see(cast):
    Tracker.objects.update(locking=True, case=True)
    Transition.objects.filter(name="Close").update(popup=True, form='{"properties":{"cost":{"minimum":0.1}}}')
    cast.tracker.allowed_queues.set(Queue.objects.filter(name="Open"))
    (tracker,) = rows(Caller("analyst").get("trackers/"))
    assert (tracker["locking"], tracker["case"], tracker["may_create"]) == (True, True, True)
    assert tracker["allowed_queues"] == ["LateTrade/Open"]
    close = next(each for each in tracker["transitions"] if each["name"] == "Close")
    assert (close["popup"], close["form"]) == (True, {"properties": {"cost": {"minimum": Decimal("0.1")}}})
    assert close["resolutions"] == ["Resolved", "Raised in Error", "Duplicate"]
