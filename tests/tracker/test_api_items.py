from datetime import datetime
from decimal import Decimal

import pytest

from tests.support.rest import Caller, problem, read
from tracker.actions.comments import add_comment


@pytest.fixture
def analyst(cast):
    return Caller("analyst")


def pages(caller, route, key, **query):
    page = read(caller.get(route, **query))
    yield [row[key] for row in page["results"]]
    while page["next"]:
        page = read(caller.client.get(page["next"]))
        yield [row[key] for row in page["results"]]


def test_an_item_is_worked_from_open_to_closed_and_reopened(cast, analyst):
    route, supervisor = f"items/{cast.alert()}/", Caller("supervisor")
    assert read(analyst.post(f"{route}transitions/", {"transition": "Investigate"}))["assignee"] == "analyst"
    assert read(analyst.post(f"{route}comments/", {"text": "Asked the desk."}), 201)["comment"] == "Asked the desk."
    assert read(analyst.post(f"{route}assignment/", {"group": "analysts", "user": None}))["assignee"] == "analysts"
    close = {"transition": "Close", "comment": "Nothing wrong.", "resolution": "Resolved", "version": 3}
    closed = read(analyst.post(f"{route}transitions/", close))
    assert (closed["state"], closed["queue"], closed["resolution"]) == ("closed", "Closed", "Resolved")
    assert datetime.fromisoformat(closed["closed_at"]) == cast.item(closed["id"]).closed_at
    assert closed == read(analyst.get(route))
    reopened = read(supervisor.post(f"{route}transitions/", {"transition": "Reopen"}))
    assert (reopened["state"], reopened["resolution"], reopened["closed_at"]) == ("open", None, None)


def test_each_person_is_offered_only_what_they_may_do(cast, analyst):
    route, supervisor, auditor = f"items/{cast.alert()}/", Caller("supervisor"), Caller("auditor")
    for name in ("Investigate", "Escalate"):
        read(supervisor.post(f"{route}transitions/", {"transition": name}))
    offered = [next(pages(each, f"{route}transitions/", "name")) for each in (Caller("admin"), supervisor, analyst)]
    assert offered == [["Return", "Sign off"], ["Return"], []]
    assert next(pages(analyst, f"{route}assignment/", "name")) == ["admin", "analyst", "supervisor", "analysts"]
    assert next(pages(auditor, f"{route}assignment/", "name")) == []
    sign_off = {"transition": "Sign off", "resolution": "Resolved"}
    assert problem(supervisor.post(f"{route}transitions/", sign_off)) == (403, "four_eyes")


def test_an_item_made_by_hand_keeps_its_numbers(analyst):
    made = read(analyst.post("items/", '{"tracker": "LateTrade", "summary": "S", "payload": {"px": 0.10}}'), 201)
    assert (made["queue"], made["sym"], made["issue_count"]) == ("Open", "", 1)
    assert made["payload"]["px"].as_tuple() == Decimal("0.10").as_tuple()


def test_each_refusal_has_its_status_and_code(cast, analyst):
    item, new = f"items/{cast.alert()}/", {"tracker": "LateTrade", "summary": "S"}
    for route, body, expected in [
        (f"{item}transitions/", {}, (400, "invalid")),
        (f"{item}transitions/", [], (400, "invalid")),
        (f"{item}transitions/", "null", (400, "invalid")),
        (f"{item}transitions/", "{", (400, "malformed_json")),
        (f"{item}transitions/", {"transition": "Investigate", "coment": "x"}, (400, "invalid")),
        (f"{item}transitions/", {"transition": "Investigate", "version": "new"}, (400, "invalid")),
        (f"{item}transitions/", {"transition": "Shred"}, (400, "unknown_transition")),
        (f"{item}transitions/", {"transition": "Close"}, (409, "wrong_queue")),
        (f"{item}transitions/", {"transition": "Investigate", "version": 10**30}, (409, "stale")),
        (f"{item}comments/", {"text": " "}, (400, "comment_empty")),
        (f"{item}comments/", {"text": "\0"}, (400, "invalid_text")),
        (f"{item}comments/", {"text": "\ud800"}, (400, "invalid_text")),
        (f"{item}assignment/", {"user": "auditor"}, (400, "invalid_assignee")),
        (f"{item}history/", {}, (405, "method_not_allowed")),
        ("items/", new | {"summary": " "}, (400, "invalid")),
        ("items/", new | {"payload": {"a": "\0"}}, (400, "invalid_text")),
        ("items/", new | {"payload": {"a": float("nan")}}, (400, "malformed_json")),
        ("items/", new | {"tracker": "System"}, (404, "unknown_tracker")),
        (f"items/{10**30}/comments/", {"text": "x"}, (404, "not_found")),
        ("items", new, (404, "unknown_route")),
    ]:
        assert problem(analyst.post(route, body)) == expected, (route, body)
    assert read(analyst.get(item))["revision"] == 1


def test_no_depth_of_nesting_in_a_body_is_a_server_error(analyst):
    for depth in range(700, 1000, 10):
        body = '{"tracker": "LateTrade", "summary": "S", "severity": %s}' % ("[" * depth + "]" * depth)
        assert problem(analyst.post("items/", body)) == (400, "too_deep")


def test_an_empty_body_does_not_unassign_an_item(cast, analyst):
    route = f"items/{cast.alert()}/assignment/"
    read(analyst.post(route, {"user": "analyst"}))
    assert problem(analyst.post(route, b"")) == (400, "malformed_json")
    assert read(analyst.post(route, {"version": 2}))["assignee"] is None


def test_a_cursor_keeps_its_filter_and_its_place_while_items_arrive(cast, analyst):
    ids = [result.item for result in cast.send(*({"alertkey": n, "sym": "AB"[n % 2]} for n in range(8)))]
    listed = pages(analyst, "items/", "id", sym="A", page_size=2)
    assert next(listed) == [ids[6], ids[4]]
    cast.alert(sym="A")
    assert list(listed) == [[ids[2], ids[0]]]


def test_a_page_holds_fifty_unless_asked_and_never_more_than_a_thousand(cast, analyst):
    cast.send(*({"alertkey": n} for n in range(1001)))
    assert len(next(pages(analyst, "items/", "id"))) == 50
    assert [len(page) for page in pages(analyst, "items/", "id", page_size=5000)] == [1000, 1]


def test_history_and_alerts_are_paged_newest_first(cast, analyst):
    item_id = cast.send({}, {})[0].item
    add_comment(cast.analyst, item_id, "Again.")
    cast.send({}, {})
    assert list(pages(analyst, f"items/{item_id}/history/", "seq", page_size=2)) == [[5, 4], [3, 2], [1]]
    assert list(pages(analyst, f"items/{item_id}/alerts/", "seq", page_size=2)) == [[5, 4], [2, 1]]


def test_a_bad_query_is_a_400(cast, analyst):
    for route, query, code in [
        ("items/", {"trakcer": "LateTrade"}, "unknown_filter"),
        ("trackers/", {"state": "open"}, "unknown_filter"),
        (f"items/{cast.alert()}/history/", {"kind": "created"}, "unknown_filter"),
        ("items/", {"state": "ajar"}, "invalid_filter"),
        ("items/", {"sym": ["A", "B"]}, "invalid_filter"),
        ("items/", {"sym": "\0"}, "invalid_text"),
        ("items/", {"page_size": 0}, "invalid"),
        ("items/", {"cursor": "next"}, "invalid"),
        ("items/", {"cursor": 2**63}, "invalid"),
    ]:
        assert problem(analyst.get(route, **query)) == (400, code), query


def test_trackers_are_listed_with_their_queues_counts(cast, analyst):
    cast.close(cast.alert())
    (tracker,) = read(analyst.get("trackers/"))["results"]
    counts = [(queue["name"], queue["count"]) for queue in tracker["queues"]]
    assert counts == [("Open", 0), ("Investigating", 0), ("Escalated", 0), ("Closed", 1)]
