import re

import pytest
from django.db import OperationalError
from django.test import Client

from tests.support.cast import SYSTEM
from tracker import catalog
from tracker.actions.accounts import password_link
from tracker.actions.comments import add_comment
from tracker.actions.ingest import ingest
from tracker.actions.transitions import make_transition
from tracker.models import Token

FETCH = {"X-Requested-With": "fetch"}
MARKUP = '"><script>alert(1)</script>'


@pytest.fixture
def analyst(cast, client):
    client.force_login(cast.user("analyst"))
    return client


def pane(client, item_id, **query):
    return client.get(f"/items/{item_id}/", query, headers=FETCH).text


def test_what_users_wrote_stays_text(cast, analyst):
    fields = dict.fromkeys(("sym", "alertkey", "summary", "id"), MARKUP)
    item_id = cast.alert(**fields, payload={MARKUP: MARKUP, "nested": [{MARKUP: MARKUP}]})
    add_comment(cast.analyst, item_id, MARKUP)

    for query in ({"item": item_id}, dict.fromkeys(("q", "sym", "tracker", "queue", "assignee", "alertkey"), MARKUP)):
        page = analyst.get("/", query).text
        assert "&lt;script&gt;alert(1)" in page
        assert "<script>alert(1)" not in page
    assert "<script>alert(1)" not in analyst.get("/", {MARKUP: "1"}).text


def test_a_payload_shows_every_field_as_it_was_sent(cast, analyst):
    alert = b'{"tracker": "LateTrade", "sym": "A", "payload": {"items": 3, "price": 0.10, "none": null}}'
    (result,) = ingest(cast.feed, [alert])

    shown = re.findall(r"<dt>(\w+)</dt><dd class=\"json\">(.*?)</dd>", pane(analyst, result.item))

    assert shown[:3] == [("items", "3"), ("price", "0.10"), ("none", "null")]


def test_the_pane_offers_only_the_transitions_that_this_user_may_make(cast, client):
    item_id = cast.alert()
    make_transition(cast.analyst, item_id, "Investigate")
    make_transition(cast.supervisor, item_id, "Escalate")

    offered = {}
    for role in ("auditor", "analyst", "admin", "supervisor"):
        client.force_login(cast.user(role))
        offered[role] = re.findall(r'name="transition" value="(.*?)"', pane(client, item_id))

    assert offered == {"auditor": [], "analyst": [], "admin": ["Return", "Sign off"], "supervisor": ["Return"]}
    assert "Sign off needs a second person: you last moved this item." in pane(client, item_id)


@pytest.mark.parametrize(("mark", "count"), [("alerts_before", 25), ("entries_before", 120)])
def test_turning_pages_reaches_every_alert_and_comment(cast, analyst, mark, count):
    item_id = cast.alert()
    for number in range(count):
        if mark == "alerts_before":
            cast.alert(summary=f"note-{number}")
        else:
            add_comment(cast.analyst, item_id, f"note-{number}")

    seen, query = set(), {}
    while query is not None:
        text = pane(analyst, item_id, **query)
        seen |= set(re.findall(r"note-(\d+)", text))
        older = re.search(rf'data-turn="{mark}" value="(\d+)"', text)
        query = older and {mark: older[1]}

    assert len(seen) == count


@pytest.mark.parametrize(
    "query",
    [
        "colour=red",
        "state=ajar",
        "item=x",
        "max_rows=all",
        "sym=%00",
        "sort=colour",
        "group=colour",
        "columns=colour",
        "except=1",
        f"item={10**30}",
    ],
)
def test_a_bad_address_gets_a_page_that_names_the_cause(analyst, query):
    response = analyst.get(f"/?{query}")
    assert response.status_code == 400
    assert query.partition("=")[0] in re.search(r"<p>(.*?)</p>", response.text)[1]


def test_pages_and_the_health_check_answer_503_while_the_database_is_away(analyst, monkeypatch):
    def away():
        raise OperationalError("connection refused")

    monkeypatch.setattr(catalog, "current", away)

    for url in ("/", "/healthz"):
        response = analyst.get(url)
        assert (response.status_code, response["Retry-After"]) == (503, "2")


def test_a_fault_of_ours_is_a_page_or_a_problem_that_gives_nothing_away(analyst, monkeypatch):
    monkeypatch.setattr(catalog, "current", lambda: {}["secret"])
    analyst.raise_request_exception = False

    for url, kind in (("/", "text/html; charset=utf-8"), ("/api/v1/items/", "application/problem+json")):
        response = analyst.get(url)
        assert (response.status_code, response["Content-Type"], "secret" in response.text) == (500, kind, False)


@pytest.mark.parametrize(("options", "posting"), [({}, 201), ({"read_only": "on"}, 403)])
def test_a_user_makes_a_token_sees_it_once_and_revokes_it(cast, analyst, options, posting):
    secret = re.search(r"at_\w+", analyst.post("/accounts/tokens/", {"name": "Script", **options}).text)[0]
    program = Client(headers={"Authorization": f"Bearer {secret}"})
    by_hand = {"tracker": "LateTrade", "summary": "By hand"}

    assert program.get("/api/v1/items/").status_code == 200
    assert program.post("/api/v1/items/", by_hand, "application/json").status_code == posting
    listed = analyst.get("/accounts/tokens/").text
    assert ("Revoke Script" in listed, secret in listed) == (True, False)

    analyst.post(f"/accounts/tokens/{Token.objects.get().pk}/revoke/")
    assert program.get("/api/v1/items/").status_code == 401


def test_a_password_link_works_once(cast, client):
    link = password_link(SYSTEM, cast.user("analyst"))
    form = client.get(link).url

    weak = client.post(form, {"new_password1": "short", "new_password2": "short"})
    desk = client.post(form, dict.fromkeys(("new_password1", "new_password2"), "plain long words"), follow=True)

    assert "too short" in weak.text
    assert "Late trades" in desk.text
    assert Client().login(username="analyst", password="plain long words")
    assert "no longer works" in Client().get(link, follow=True).text


def test_the_first_rows_are_markup_in_which_all_that_was_sent_stays_text(cast, analyst):
    pk = cast.alert(sym=MARKUP, alertkey=MARKUP, payload={"note": MARKUP})
    page = analyst.get("/", {"columns": "sym,key,summary,payload.note"}).text
    row = re.search(rf'<tr data-id="{pk}">.*?</tr>', page, re.DOTALL)[0]
    assert "<script" not in row
    # A title and a text for each, but no title for the empty summary, which shows the key.
    assert row.count("&quot;&gt;&lt;script&gt;") == 7
