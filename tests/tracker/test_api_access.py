import json

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test import Client

from tests.support.engine import refused
from tests.support.rest import ALERT, Caller, problem, read
from tracker import catalog
from tracker.access import token_actor
from tracker.actions.accounts import create_token, revoke_token
from tracker.actions.comments import add_comment
from tracker.models import Item, RejectedAlert, Token, TrackerGrant


@pytest.mark.parametrize("authorization", ["", "Bearer", "Bearer at_unknown", "Bearer é", "Basic Zm9vOmJhcg=="])
def test_without_valid_credentials_nothing_is_read_or_kept(cast, authorization):
    client = Client(headers={"Authorization": authorization})
    for response in (client.get("/api/v1/items/"), client.post("/api/v1/alerts/", "{", "application/json")):
        assert (problem(response), response["WWW-Authenticate"]) == ((401, "not_authenticated"), "Bearer")
    assert not RejectedAlert.objects.exists()


def test_a_raise_token_lists_nothing_and_cannot_tell_its_item_from_an_absent_one(cast):
    feed = Caller("feed")
    item_id = read(feed.post("alerts/", ALERT), 201)["item"]
    assert read(feed.get("items/")) == read(feed.get("trackers/")) == {"results": [], "next": None}
    for part in ("", "history/", "alerts/", "transitions/", "assignment/"):
        assert problem(feed.get(f"items/{item_id}/{part}")) == (404, "not_found")


def test_a_read_only_token_reads_and_writes_nothing_even_for_a_superuser(cast):
    item_id, reader = cast.alert(), Caller("admin", read_only=True)
    for route, body in [("alerts/", ALERT), ("alerts/", []), (f"items/{item_id}/comments/", {"text": "x"})]:
        assert problem(reader.post(route, body)) == (403, "read_only_token")
    with refused(403, "read_only_token"):
        add_comment(token_actor(reader.secret, catalog.current()), item_id, "x")
    assert [item["revision"] for item in read(reader.get("items/"))["results"]] == [1]


@pytest.mark.parametrize("read_only", [False, True])
def test_a_revoked_token_is_a_401_on_its_very_next_request(cast, read_only):
    for call in (
        lambda caller: caller.post("alerts/", ALERT),
        lambda caller: caller.post("alerts/", []),
        lambda caller: caller.post("alerts/", "["),
        lambda caller: caller.post("items/", {}),
        lambda caller: caller.get("items/"),
        lambda caller: caller.get("trackers/", unknown=1),
        lambda caller: caller.get("schema/"),
    ):
        caller = Caller("admin", read_only=read_only)
        read(caller.get("items/"))
        revoke_token(cast.admin, Token.objects.get().pk)
        assert problem(call(caller)) == (401, "not_authenticated")
    assert (Item.objects.count(), RejectedAlert.objects.count()) == (0, 0)


def test_a_lost_grant_or_account_counts_from_the_next_request(cast):
    feed = Caller("feed")
    read(feed.post("alerts/", ALERT), 201)
    TrackerGrant.objects.filter(group__name="feeds").delete()
    assert problem(feed.post("alerts/", ALERT)) == (404, "unknown_tracker")
    User.objects.filter(username="feed").update(is_active=False)
    assert problem(feed.post("alerts/", ALERT)) == (401, "not_authenticated")


def test_tokens_are_their_owners_to_make_and_revoke(cast):
    secret = create_token(cast.analyst, "analyst", "Script")
    assert secret not in str(Token.objects.values().get())
    with refused(403, "forbidden"):
        create_token(cast.analyst, "supervisor", "Script")
    with refused(403, "forbidden", "cannot make tokens"):
        create_token(token_actor(secret, catalog.current()), "analyst", "Another")
    with refused(404, "not_found"):
        revoke_token(cast.supervisor, Token.objects.get().pk)


@pytest.mark.parametrize("content_type", ["application/json", "application/x-www-form-urlencoded"])
def test_a_session_reads_freely_and_writes_only_with_its_csrf_token(cast, content_type):
    client = Client(enforce_csrf_checks=True)
    client.force_login(cast.user("admin"))
    client.cookies["csrftoken"] = token = "a" * 32
    for route, body in [("alerts/", ALERT), ("items/", {"tracker": "LateTrade", "summary": "S"})]:
        sent = (f"/api/v1/{route}", json.dumps(body), content_type)
        assert problem(client.post(*sent)) == (403, "permission_denied")
        read(client.post(*sent, headers={"X-CSRFToken": token}), 201)
    assert len(read(client.get("/api/v1/items/"))["results"]) == 2


def test_while_the_database_is_away_callers_are_told_to_retry_and_then_succeed(committed_cast, monkeypatch, tmp_path):
    feed, signed_in = Caller("feed"), Client()
    signed_in.force_login(committed_cast.user("analyst"))
    read(feed.get("items/"))
    with monkeypatch.context() as away:
        away.setitem(connection.settings_dict, "HOST", str(tmp_path))
        connection.close()
        for response in (feed.post("alerts/", ALERT), feed.get("items/"), signed_in.get("/api/v1/items/")):
            assert (problem(response), response["Retry-After"]) == ((503, "unavailable"), "2")
    assert read(feed.post("alerts/", ALERT), 201)["outcome"] == "created"
