"""Limits through REST and pages, and unscheduling."""

from datetime import timedelta
from html import unescape

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from limits.actions.proposals import propose_change
from limits.models import Limit, Proposal
from tests.support.cast import SYSTEM
from tests.support.limits_definitions import WRITTEN, approve, change_limit, make_limit
from tests.support.surfaces import signed_in
from tracker.actions.accounts import create_token
from tracker.common.schedules import today

UNSCHEDULE = "/limits/rest/v1/limitEvaluation/unschedule"
NEW = {"server": "Risk", "cube": "Positions", **WRITTEN}
FORM = WRITTEN | {"value": "100"}


def rest(role, method, url, body=None):
    url = url if url.startswith("/") else f"/api/v1/{url}"
    headers = {"Authorization": f"Bearer {create_token(SYSTEM, role, 'Test')}"}
    return getattr(Client(), method)(url, body, content_type="application/json", headers=headers)


def test_a_limit_is_proposed_approved_changed_and_read_through_rest(risk):
    proposal = rest("manager", "post", "limits/", NEW | {"values": [0.1], "end_date": "2090-01-01"}).json()
    assert (proposal["state"], proposal["limit"], proposal["approvers"]) == (
        "pending",
        None,
        ["approver", "head", "root"],
    )
    assert (
        rest("approver", "post", f"items/{proposal['item']}/transitions/", {"transition": "Approve"}).status_code == 200
    )
    pk = rest("viewer", "get", f"limit-proposals/{proposal['id']}/").json()["limit"]
    change = rest("manager", "post", f"limits/{pk}/change/", {"end_date": None, "reason": "For good."}).json()
    assert (change["before"]["end_date"], change["after"]["end_date"]) == ("2090-01-01", None)
    assert rest("viewer", "get", f"limits/{pk}/").json()["values"] == ["0.1"]
    listed = rest("viewer", "get", f"limit-proposals/?limit={pk}").json()["results"]
    assert [each["state"] for each in listed] == ["pending", "approved"]
    (version,) = rest("viewer", "get", f"limits/{pk}/versions/").json()["results"]
    assert (version["proposed_by"], version["by"], version["item"]) == ("manager", "approver", proposal["item"])


def test_bad_bodies_and_filters_are_400s(risk):
    odd = [{"values": {"a": 1}}, {"name": ["x"]}, {"valeus": [1]}, {"cube": None}, {"reason": "x" * 2001}, {"scope": 5}]
    for body in *(NEW | each for each in odd), [NEW], {"server": "Risk", "cube": "Positions"}:
        assert rest("manager", "post", "limits/", body).status_code == 400, body
    for query in (
        "limits/?state=odd",
        "limits/?name=%00",
        "limits/?polling=x",
        "limits/?x=1",
        "limit-proposals/?limit=x",
    ):
        assert rest("manager", "get", query).status_code == 400, query
    for body in [], {}, {"limitsID": ["x"]}, {"limitsName": "x", "from": "soon"}:
        assert rest("approver", "post", UNSCHEDULE, body or "[]").status_code == 400, body


def test_the_list_is_filtered_and_paged(risk):
    make_limit(risk.cube, name="Old", end_date="2021-01-01")
    make_limit(risk.cube, name="Now", polling="Intraday")
    change_limit(make_limit(risk.cube, name="Gone"), retired=True)
    for query, name in (
        ("state=expired", "Old"),
        ("state=current", "Now"),
        ("polling=intraday", "Now"),
        ("q=gon", "Gone"),
    ):
        assert [each["name"] for each in rest("viewer", "get", f"limits/?{query}").json()["results"]] == [name]
    following = rest("viewer", "get", "limits/?page_size=2").json()["next"].removeprefix("http://testserver")
    assert [each["name"] for each in rest("viewer", "get", following).json()["results"]] == ["Old"]


@pytest.mark.parametrize("url", [UNSCHEDULE, "/limits/v1/rest/limitEvaluation/unschedule"])
def test_unschedule_answers_with_its_key_and_can_be_undone(risk, url):
    limit = make_limit(risk.cube, limit_id="L-1", polling="Intraday")
    card = {"cubeName": "Positions", "limitsValue": 100, "limitsID": "L-1", "asOfDate": "2026-01-02", "other": "x"}
    for _ in range(2):
        assert rest("approver", "post", url, card).json() == {
            "response": "Successfully processed unscheduling task with key : 2026-01-02L-1100Positions"
        }
    assert "Not monitored" in signed_in(risk, "viewer").get(reverse("limits:limits")).text
    assert rest("head", "post", f"limits/{limit.pk}/schedule/").json()["unscheduled"] is False
    assert list(limit.versions.order_by("number").values_list("cause", "by"))[1:] == [
        ("unschedule", "approver"),
        ("schedule", "head"),
    ]


def test_unschedule_matches_the_limit_id_or_else_name_cube_and_dates(risk):
    first = make_limit(risk.cube, end_date="2025-12-31", limit_id="twice")
    make_limit(risk.cube, start_date="2026-01-01", limit_id="twice")
    make_limit(risk.other, end_date="2025-12-31")
    card = {"limitsID": "unknown", "limitsName": "Desk limit", "cubeName": "Positions"}
    for more, status in (
        ({}, 409),
        ({"limitsID": "twice"}, 409),
        ({"to": "2025-12-30"}, 404),
        ({"cubeName": "Other"}, 404),
    ):
        assert rest("approver", "post", UNSCHEDULE, card | more).status_code == status
    rest("approver", "post", UNSCHEDULE, card | {"from": "2020-01-01", "to": "2025-12-31"})
    assert Limit.objects.get(unscheduled=True) == first


def test_unscheduling_neither_outdates_a_proposal_nor_is_undone_by_it(risk):
    proposal = propose_change(risk.manager, make_limit(risk.cube).pk, "change", {"values": 5})
    rest("approver", "post", UNSCHEDULE, {"limitsName": "Desk limit"})
    assert approve(risk.approver, proposal).unscheduled


def test_the_forms_propose_all_four_kinds_and_lead_to_the_item(risk):
    client, limit = signed_in(risk, "manager"), make_limit(risk.cube, absolute=True, warning_threshold=90)
    until = today() + timedelta(days=1)
    for route, args, sent in [
        ("new-limit", [], FORM | {"name": "New", "absolute": "on"}),
        ("change-limit", [limit.pk], FORM),
        ("increase-limit", [limit.pk], {"value": "150", "start_date": today(), "end_date": until}),
        ("retire-limit", [limit.pk], {"reason": "The desk has closed."}),
    ]:
        answer = client.post(reverse(f"limits:{route}", args=args), sent)
        assert answer.url == f"/?item={Proposal.objects.latest('pk').item_id}"
    new, changed, raised, retired = (each.terms_after for each in Proposal.objects.order_by("pk"))
    assert (new.absolute, changed.absolute, changed.warning_threshold) == (True, False, None)
    assert (raised.rule_on(until).values, retired.retired) == ((150,), True)


def test_a_form_marks_the_field_at_fault_and_one_left_as_it_was_changes_nothing(risk):
    client, limit = signed_in(risk, "manager"), make_limit(risk.cube, measure="exposure", warning_values=80)
    url = reverse("limits:change-limit", args=[limit.pk])
    assert list(client.post(url, FORM | {"measure": "exposure", "value": "1,5"}).context["form"].errors) == ["value"]
    untouched = {field.name: field.value() or "" for field in client.get(url).context["form"]}
    assert "would leave Desk limit as it is" in client.post(url, untouched).text
    change_limit(limit, values=90)
    assert client.post(url, untouched).status_code == 409


def test_a_limits_page_shows_what_each_version_changed(risk):
    limit = make_limit(risk.cube)
    approve(risk.approver, propose_change(risk.manager, limit.pk, "change", {"values": 2000}, "Growth"))
    shown = unescape(signed_in(risk, "viewer").get(reverse("limits:limit", args=[limit.pk])).text)
    for text in (
        "<del>greater than 100</del> → greater than 2,000",
        "proposed by manager, approved by approver",
        "Growth",
    ):
        assert text in shown


def test_lists_take_as_many_queries_for_many_limits_as_for_one(risk):
    client, counts = signed_in(risk, "manager"), []
    for names in range(1), range(1, 8):
        for name in names:
            propose_change(risk.manager, make_limit(risk.cube, name=str(name)).pk, "retire", {})
        with CaptureQueriesContext(connection) as queries:
            for url in reverse("limits:limits"), "/api/v1/limits/", "/api/v1/limit-proposals/":
                assert client.get(url).status_code == 200
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_the_admin_only_reads_limits(risk):
    client, url = signed_in(risk, "root"), f"/admin/limits/limit/{make_limit(risk.cube).pk}/"
    for page in "/admin/limits/limit/", f"{url}change/":
        assert "greater than 100" in client.get(page).text
    for page in f"{url}change/", f"{url}delete/", "/admin/limits/limit/add/":
        assert client.post(page, {"name": "x"}).status_code == 403
