"""The public websocket, on a real server."""

import json
from decimal import Decimal

import httpx
import pytest
from websockets import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect


def socket(desk, *, token=None, cookies=None, origin=None, path="/ws/v1/items/"):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    if cookies:
        headers["Cookie"] = f"sessionid={cookies['sessionid']}"
    return connect(desk.url.replace("http", "ws") + path, additional_headers=headers, origin=origin, proxy=None)


def hear(client):
    return json.loads(client.recv(20), parse_float=Decimal)


def subscribe(client, **wanted):
    client.send(json.dumps({"type": "subscribe", "filter": wanted, "max_rows": -100}))
    return hear(client)


def test_a_subscriber_gets_a_snapshot_and_then_what_changes(desk, sym):
    old = desk.alert(sym)
    with socket(desk, token=desk.tokens["auditor"]) as client:
        snapshot = subscribe(client, sym=sym, queue="Open")
        assert (snapshot["type"], [item["id"] for item in snapshot["items"]]) == ("snapshot", [old])

        new = desk.alert(sym, payload={"price": 0.1})
        (row,) = hear(client)["items"]
        assert (row["id"], row["payload"]) == (new, {"price": Decimal("0.1")})

        desk.move("analyst", old, "Investigate")
        assert hear(client) == {"type": "change", "items": [], "removed": [old]}


@pytest.mark.parametrize("bad", ["{", "[]", b"\xff", '{"type": "subscribe", "filter": {"colour": "red"}}'])
def test_a_bad_request_is_answered_and_the_subscription_goes_on(desk, sym, bad):
    with socket(desk, token=desk.tokens["auditor"]) as client:
        subscribe(client, sym=sym)
        client.send(bad)
        assert hear(client).keys() == {"type", "code", "detail"}

        item_id = desk.alert(sym)
        assert hear(client)["items"][0]["id"] == item_id


@pytest.mark.parametrize("path", ["/ws/v1/items/", "/ws/desk/"])
def test_a_socket_needs_a_token_or_a_cookie_from_our_own_page(desk, path):
    cookies = desk.cookies("analyst")
    for credentials in (
        {},
        {"token": "at_wrong"},
        {"token": "at_wrong", "cookies": cookies, "origin": desk.url},
        {"cookies": cookies},
        {"cookies": cookies, "origin": "null"},
        {"cookies": cookies, "origin": "http://127.0.0.1:1"},
    ):
        with pytest.raises(InvalidStatus, match="403"):
            socket(desk, path=path, **credentials).__enter__()
    with socket(desk, path=path, cookies=cookies, origin=desk.url) as client:
        client.send("{}")
        assert hear(client)["type"] == "error"


def assert_ended(client):
    with pytest.raises(ConnectionClosed) as ending:
        hear(client)
    assert ending.value.rcvd.code == 4401


def test_revoking_a_token_ends_its_stream(desk, sym):
    token = desk.server.run("token", "auditor").stdout.strip()
    with socket(desk, token=token) as client:
        subscribe(client, sym=sym)
        desk.server.python("Token.objects.first().delete()")
        desk.alert(sym)
        assert_ended(client)


def test_signing_out_ends_that_sign_ins_stream_and_no_other(desk, sym):
    leaving = desk.sign_in("analyst")
    with (
        socket(desk, cookies=leaving, origin=desk.url) as gone,
        socket(desk, cookies=desk.cookies("analyst"), origin=desk.url) as staying,
    ):
        for client in (gone, staying):
            subscribe(client, sym=sym)
        httpx.post(f"{desk.url}/accounts/logout/", cookies=leaving, data={"csrfmiddlewaretoken": leaving["csrftoken"]})
        item_id = desk.alert(sym)

        assert_ended(gone)
        assert hear(staying)["items"][0]["id"] == item_id


def test_a_new_password_ends_the_streams_of_old_sign_ins(desk, sym):
    with socket(desk, cookies=desk.sign_in("feed"), origin=desk.url) as client:
        subscribe(client, sym=sym)
        desk.server.python("User.objects.filter(username='feed').update(password='!')")
        assert_ended(client)
