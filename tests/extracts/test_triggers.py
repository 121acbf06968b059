import json
from datetime import UTC, date, datetime

import pytest

from extracts.actions import triggers
from extracts.models import ExtractRequest, Trigger
from tests.support.extracts_books import ask, contract, event, extract, finish, load
from tests.support.extracts_snapshots import make_entity
from tests.support.rest import Caller, problem, read
from tracker.common import clock

# As a word processor leaves it.
PASTED = """{"TID": "T-9", "InnerBody": {"Title": "Month end", "Message": "For BR and RG", "AdditionalParameters": [
\xa0 \xa0 {"Key": "TradingEntityIds", "Value": " rg , Br,RG",},
    {\u201cKey\u201d: \u201cCutOff\u201d, "Value\u201d: 0}
]}}"""


@pytest.fixture
def analyst(br):
    make_entity("RG", view=[])
    return Caller("analyst")


def test_a_pasted_body_makes_a_request_for_each_entity_and_a_repeated_tid_is_a_new_trigger(analyst):
    first, second = (read(analyst.post("Events/Publish?tradingEntityId=GF&topic=42", PASTED), 202) for _ in range(2))
    assert len({*first["requests"], *second["requests"]}) == 4
    rows = [read(analyst.get(f"extract-requests/{pk}/")) for pk in first["requests"]]
    assert [(row["trading_entity"], row["type"], row["status"], row["tid"]) for row in rows] == [
        ("RG", "Race", "Start", "T-9"),
        ("BR", "Race", "Start", "T-9"),
    ]
    assert Trigger.objects.filter(topic="42", title="Month end").count() == 2


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_pasted_body_may_be_saved_as_windows_saves_it(analyst, encoding):
    assert len(read(analyst.post("Events/Publish", PASTED.encode(encoding)), 202)["requests"]) == 2


def test_whoever_sees_one_of_a_triggers_entities_learns_of_no_other(analyst):
    analyst.post("Events/Publish", PASTED)
    for route in ("items/", "extract-requests/"):
        seen = read(Caller("auditor").get(route))["results"]
        assert len(seen) == 1
        assert "RG" not in json.dumps(seen)


def test_curly_quotes_inside_a_well_formed_body_are_kept(analyst):
    read(analyst.post("Events/Publish", json.dumps(event() | {"TID": "\u201cA\u201d"}, ensure_ascii=False)), 202)
    assert Trigger.objects.get().tid == "\u201cA\u201d"


@pytest.mark.parametrize(("cut_off", "day"), [(0, 2), ("-1", 1), (20260201, 1), (" 20260202 ", 2)])
def test_a_cut_off_is_resolved_once_in_the_business_time_zone(analyst, settings, cut_off, day):
    settings.TIME_ZONE = "Asia/Tokyo"
    with clock.unsafe_fixed_at(datetime(2026, 2, 1, 16, tzinfo=UTC)):
        (request_id,) = read(analyst.post("Events/Publish", event("BR", cut_off)), 202)["requests"]
    assert finish(request_id).cut_off == date(2026, 2, day)


def test_a_bad_trigger_is_refused_with_its_cause_and_starts_nothing(analyst):
    make_entity("NY", view=["analysts"], run=[]), make_entity("LN", run=[])
    twice = event()
    twice["InnerBody"]["AdditionalParameters"].append({"Key": "cutoff", "Value": 0})
    for body, refusal in [
        (event("BR, NY"), (403, "forbidden")),
        (event("BR, LN"), (404, "unknown_entity")),
        (event("BR, GF"), (404, "unknown_entity")),
        (event(" , "), (400, "invalid_entities")),
        (event("B\0R"), (400, "invalid_text")),
        (event() | {"TID": "\ud800"}, (400, "malformed_json")),
        (event(None), (400, "missing_parameter")),
        (event(cut_off=None), (400, "missing_parameter")),
        *((event(cut_off=each), (400, "invalid_cut_off")) for each in (-2, 1, 20260230, "2026-01-31", "")),
        *((event(cut_off=each), (400, "invalid")) for each in (False, 0.5, float("nan"), [0], 10**400)),
        (twice, (400, "invalid")),
        *((each, (400, "invalid")) for each in ([], {}, {"InnerBody": {"AdditionalParameters": [1]}})),
        *((each, (400, "malformed_json")) for each in ("", "{", b"\xff", "[" * 5000, "9" * 5000)),
        (event() | {"TID": "x" * 70_000}, (413, "too_large")),
    ]:
        assert problem(analyst.post("Events/Publish", body)) == refusal, body
    assert not ExtractRequest.objects.exists()


def test_a_button_fires_a_trigger_as_its_user(cast, br):
    (request,) = triggers.fire(cast.analyst, "br", "-1")
    assert (request.trigger.source, request.trigger.fired_by) == ("button", "analyst")


def test_requests_are_listed_by_entity_date_and_status_in_a_fixed_number_of_queries(
    analyst, django_assert_max_num_queries
):
    load([contract()])
    done, waiting = extract().pk, [ask("RG") for _ in range(10)]

    def listed(**query):
        return [row["id"] for row in read(analyst.get("extract-requests/", **query))["results"]]

    with django_assert_max_num_queries(4):
        assert listed(cut_off="2026-01-31") == [*reversed(waiting), done]
    assert listed(status="done") == listed(trading_entity="br") == [done]
    assert listed(cut_off="20260130") == []
    for query in ({"status": "Lost"}, {"cut_off": "soon"}, {"entity": "BR"}, {"trading_entity": "\0"}):
        assert problem(analyst.get("extract-requests/", **query))[0] == 400
    assert problem(analyst.get(f"extract-requests/{10**30}/")) == (404, "not_found")
