"""The evaluate route, the alert store, history, contributors and the what-if."""

import pytest
from django.conf import settings
from django.db import DatabaseError, connection, transaction
from django.test.utils import CaptureQueriesContext

from limits.cubes.facts import reading
from limits.cubes.files import path_of
from limits.models import LimitAlert, Rate, Reading
from tests.support.limits_cubes import load, make_cube
from tests.support.limits_definitions import change_limit, make_limit
from tests.support.limits_evaluation import ask_to_evaluate, days_ago, fault_items, items, load_desks, run, tick
from tests.support.rest import Caller, problem, read
from tests.support.surfaces import signed_in


@pytest.fixture
def limit(risk):
    return make_limit(risk.cube, warning_threshold="90", limit_id="id_7", currency="USD")


@pytest.fixture
def viewer(risk):
    return Caller("viewer")


def counts(**body):
    answer = read(ask_to_evaluate(**body))
    return answer["breaches"], answer["warnings"]


def test_it_evaluates_a_limit_or_the_whole_cube_on_the_latest_date_or_another(risk, limit):
    make_limit(risk.cube, name="Books", scope="Book=*", polling="On demand")
    load_desks(risk.cube, Rates=150, FX=95)
    load_desks(risk.cube, days_ago(7), Rates=1)

    assert [counts(kpiName="Desk limit"), counts(), counts(asOfDate=str(days_ago(7)))] == [(1, 1), (2, 1), (0, 0)]
    assert read(ask_to_evaluate())["response"] == (
        f"Successfully evaluated against the business cubes: 2 breaches and 1 warning from 2 limits on {days_ago(0)}."
    )


def test_nothing_to_evaluate_is_never_a_quiet_answer(risk, limit):
    assert problem(ask_to_evaluate()) == (409, "no_facts")
    load_desks(risk.cube, days_ago(4000), Rates=1)

    answer = read(ask_to_evaluate())
    assert (answer["limits"], answer["stale"]) == (0, True)
    assert answer["response"].startswith(f"Nothing was checked, since no such limit is in force on {days_ago(4000)}.")
    assert problem(ask_to_evaluate(asOfDate=str(days_ago(1)))) == (409, "no_facts")
    assert problem(ask_to_evaluate(kpiName="Other")) == (404, "unknown_limit")
    assert problem(ask_to_evaluate(cubeName="Other")) == (404, "unknown_cube")
    assert not fault_items()


def test_the_answer_names_stale_facts_and_limits_that_could_not_be_checked(risk):
    make_limit(risk.cube, scope="Desk=Gone")
    load_desks(risk.cube, days_ago(30), Rates=1)

    answer = read(ask_to_evaluate())

    assert (answer["stale"], answer["unknown"], answer["faults"][0]["status"]) == (True, 1, "NO_MATCH")
    assert "could not be checked" in answer["response"]
    assert "Successfully" not in answer["response"]


def test_facts_that_cannot_be_read_are_a_refusal_and_an_item(risk, limit):
    path_of(load_desks(risk.cube, Rates=1).stored_as).write_bytes(b"damaged")

    assert problem(ask_to_evaluate()) == (409, "evaluation_failed")
    assert len(fault_items()) == 1


def test_bad_requests_are_400(risk, limit, viewer):
    for body in {"kpiName": ""}, {"kpiName": "a\0"}, {"cubeName": None}, {"asOfDate": "soon"}, {"kpi": "x"}:
        assert problem(ask_to_evaluate(**body))[0] == 400, body
    for query in {"nam": "x"}, {"name": "\0"}, {"result": "OK"}, {"as_of": "soon"}, {"item": "9" * 30}:
        assert problem(viewer.get("limit-alerts/", **query))[0] == 400, query
    load_desks(risk.cube, Rates=1)
    for query in {"level": "Trader"}, {"count": 0}, {"within": "Book"}, {"member": "\0"}, {"within": "Trader=x"}:
        assert problem(viewer.get(f"limits/{limit.pk}/contributors/", **query))[0] == 400, query
    for body in {}, {"limit": limit.pk, "measure": "Vega"}, {"limit": limit.pk, "values": ["NaN"]}:
        assert problem(viewer.post("limits/what-if/", body))[0] == 400, body


def test_an_alert_has_every_field_and_keeps_them_when_its_limit_changes(risk, limit, viewer):
    tick(risk.cube, Rates="150.50")
    change_limit(limit, values=["500"], scope="Book=*")

    (row,) = read(viewer.get("limit-alerts/", name="Desk limit"))["results"]

    assert all(row.pop(name) for name in ("id", "evaluated_at", "query"))
    assert row == {
        "limit": limit.pk,
        "limit_id": "id_7",
        "name": "Desk limit",
        "start_date": "2020-01-01",
        "end_date": None,
        "polling": "EOD",
        "currency": "USD",
        "scope": "Desk=*",
        "result": "BREACH",
        "measure": "Exposure",
        "measure_value": "150.5",
        "kpi_type": "Greater Than",
        "absolute": False,
        "limit_value": "100",
        "limit_values": ["100"],
        "level_member": "Rates",
        "cube": "Positions",
        "server": "Risk",
        "breach_count": 1,
        "as_of": str(days_ago(0)),
        "evaluated_by": "system:test",
        "session_id": settings.SESSION_ID,
        "item": items()[0].pk,
    }


def test_the_stored_query_finds_the_alert_again(risk, limit):
    tick(risk.cube, Rates=150)
    alert = LimitAlert.objects.get()

    with reading(risk.cube) as facts:
        facts.select([alert.as_of])
        assert "Rates" in str(facts.duck.execute(alert.query, [f"[{alert.parameters}]"]).fetchall())


def test_the_store_is_filtered_paged_newest_first_and_never_changed(risk, limit, viewer):
    tick(risk.cube, Rates=150, FX=95, Credit=120)

    def members(**query):
        return [row["level_member"] for row in read(viewer.get("limit-alerts/", **query))["results"]]

    first = read(viewer.get("limit-alerts/", page_size=2))
    assert [row["level_member"] for row in read(viewer.client.get(first["next"]))["results"]] == ["FX"]
    assert members() == ["Rates", "Credit", "FX"]
    assert [members(result="WARNING"), members(item=items()[0].pk), members(name="x")] == [["FX"], ["Rates"], []]
    for change in LimitAlert.objects.all().delete, lambda: LimitAlert.objects.update(result="WARNING"):
        with pytest.raises(DatabaseError), transaction.atomic():
            change()


def test_the_admin_shows_alerts_and_changes_none(risk, limit):
    tick(risk.cube, Rates=150)
    client, address = signed_in(risk, "root"), f"/admin/limits/limitalert/{LimitAlert.objects.get().pk}"

    assert "Rates" in client.get("/admin/limits/limitalert/?q=Desk+limit").text
    assert settings.SESSION_ID in client.get(f"{address}/change/").text
    assert [client.post(f"{address}/{deed}/").status_code for deed in ("change", "delete")] == [403, 403]


def test_more_limits_and_alerts_take_no_more_queries(risk, viewer):
    def queries(cube, limits):
        for number in range(limits):
            make_limit(cube, name=f"Limit {number}")
        load_desks(cube, Rates=150)
        with CaptureQueriesContext(connection) as captured:
            run(cube)
            viewer.get("limit-alerts/")
        return len(captured)

    viewer.get("limit-alerts/")
    assert queries(risk.cube, 1) == queries(risk.other, 20)


def test_history_has_each_dates_figure_with_the_bounds_that_held(risk, limit, viewer):
    tick(risk.cube, days_ago(2), Rates=95)
    change_limit(limit, values=["200"])
    tick(risk.cube, days_ago(1), Rates=95)
    tick(risk.cube, Rates=95, FX="-")

    first = read(viewer.get(f"limits/{limit.pk}/history/", page_size=2))
    points = first["results"] + read(viewer.client.get(first["next"]))["results"]

    assert [(each["status"], each["value"], each["bounds"], each["warning_bounds"]) for each in points] == [
        ("NO_VALUE", "95", ["200"], ["180"]),
        ("OK", "95", ["200"], ["180"]),
        ("WARNING", "95", ["100"], ["90"]),
    ]


def test_the_what_if_tries_new_or_changed_terms_on_the_history_and_stores_nothing(risk, limit, viewer):
    for back, amount in enumerate([10, 95, 150, "-"]):
        load_desks(risk.cube, days_ago(back), Rates=amount, FX=1)
    terms = {"measure": "Exposure", "scope": "Desk=*", "kpi_type": "Greater Than", "values": ["50"]}

    new = read(viewer.post("limits/what-if/", {"server": "Risk", "cube": "Positions", **terms}))
    changed = read(viewer.post("limits/what-if/", {"limit": limit.pk, "start_date": "2099-01-01", "dates": 3}))

    assert (new["dates"], new["breached"], new["warned"], new["unknown"]) == (4, 2, 0, 1)
    assert [point["status"] for point in changed["points"]] == ["BREACH", "WARNING", "OK"]
    assert not any([LimitAlert.objects.exists(), Reading.objects.exists(), items(), fault_items()])


def test_a_breach_is_drilled_down_to_its_largest_contributors_in_the_limits_currency(risk):
    cube = make_cube("X", levels=["Desk", "Book", "Deal"], measures={"Exposure": {"column": "N", "currency": "USD"}})
    load(cube, "Desk,Book,Deal,N\nRates,A,1,30\nrates,a,2,20\nRates,B,3,-75\nRates,C,4,125\nRates,D,5,\nFX,A,6,999\n")
    Rate.objects.create(day=days_ago(0), base="USD", quote="EUR", rate=2)
    route, root = f"limits/{make_limit(cube, currency='EUR').pk}/contributors/", Caller("root")

    books = read(root.get(route, member="RATES", count=2))
    deals = read(root.get(route, member="Rates", within="Book=A"))

    assert (books["level"], books["value"], books["members"], books["rest"]) == ("Book", "200", 4, "100")
    assert [(each["member"], each["value"], each["share"]) for each in books["contributors"]] == [
        ("C", "250", "125"),
        ("B", "-150", "-75"),
    ]
    assert [(each["member"], each["value"]) for each in deals["contributors"]] == [("1", "60"), ("2", "40")]
    assert read(root.get(route))["contributors"][0]["member"] == "FX"
    assert read(root.get(route, member="Gone"))["value"] is None
    assert problem(root.get(route, as_of="2001-01-01")) == (404, "no_facts")
