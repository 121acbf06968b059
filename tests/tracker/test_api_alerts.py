import json
from codecs import BOM_UTF8
from decimal import Decimal

import pytest

from tests.support.rest import ALERT, Caller, problem, read
from tracker.models import Item, RejectedAlert

GOOD = json.dumps(ALERT).encode()


def holding(value):
    return b'{"tracker": "LateTrade", "sym": "VOD.L", "payload": {"value": %s}}' % value


BAD = {
    "NUL": (holding(b'"\\u0000"'), 400, "invalid_text"),
    "NUL in a field's name": (b'{"\\u0000": 1}', 400, "invalid"),
    "lone surrogate": (holding(b'"\\ud800"'), 400, "invalid_text"),
    "not UTF-8": (holding(b'"\xff"'), 400, "malformed_json"),
    "not UTF-8 in a field's name": (b'{"\xff": 1}', 400, "malformed_json"),
    "NaN": (holding(b"NaN"), 400, "malformed_json"),
    "vast number": (holding(b"1e999999"), 400, "number_out_of_range"),
    "vast integer": (holding(b"9" * 5000), 400, "invalid"),
    "deep": (holding(b"[" * 100 + b"]" * 100), 400, "too_deep"),
    "deeper than the stack": (holding(b"[" * 50_000 + b"]" * 50_000), 400, "too_deep"),
    "oversize": (holding(b'"%s"' % (b"x" * 2**20)), 413, "too_large"),
    "not an object": (b"7", 400, "invalid"),
    "unknown tracker": (b'{"tracker": "Nope", "sym": "A"}', 404, "unknown_tracker"),
}


@pytest.fixture
def feed(cast):
    return Caller("feed")


def test_a_new_item_is_a_201_and_any_other_outcome_a_200(feed):
    created = read(feed.post("alerts/", ALERT | {"id": "a"}), 201)
    assert created == {"outcome": "created", "item": Item.objects.get().pk}
    assert read(feed.post("alerts/", ALERT)) == created | {"outcome": "reissued"}
    assert read(feed.post("alerts/", ALERT | {"id": "a"})) == created | {"outcome": "resent"}
    assert read(feed.post("alerts/", [])) == {"results": []}


@pytest.mark.parametrize("fault", BAD)
def test_a_bad_alert_is_answered_and_kept_alone_or_in_a_list_and_costs_no_others(cast, feed, fault):
    raw, status, code = BAD[fault]
    alone = feed.post("alerts/", raw)
    assert problem(alone) == (status, code)
    before, bad, after = read(feed.post("alerts/", b"[%s, %s, %s]" % (GOOD, raw, GOOD)))["results"]
    assert bad == {"outcome": "rejected", "code": code, "detail": alone.json()["detail"]}
    assert (before["outcome"], after["outcome"], cast.item(after["item"]).issue_count) == ("created", "reissued", 2)
    assert [kept.raw for kept in RejectedAlert.objects.all()] == [raw, raw]
    (notice,) = read(Caller("admin").get("items/", tracker="System"))["results"]
    assert (notice["sym"], notice["payload"]["code"], notice["issue_count"]) == ("feed", code, 2)


@pytest.mark.parametrize("body", [b"", b"[" + GOOD, b"sym=A"])
def test_a_body_that_cannot_be_cut_into_alerts_is_kept_whole(feed, body):
    assert problem(feed.post("alerts/", body)) == (400, "malformed_json")
    assert RejectedAlert.objects.get().raw == body


def test_too_long_a_list_or_body_is_a_413_that_administrators_hear_of(feed, settings):
    assert problem(feed.post("alerts/", [ALERT] * 10_001)) == (413, "too_many_alerts")
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 1000
    assert problem(feed.post("alerts/", [ALERT] * 100)) == (413, "too_large")
    assert [item.tracker.name for item in Item.objects.all()] == ["System", "System"]


def test_numbers_come_back_as_exactly_the_numbers_sent(feed):
    numbers = [
        "0.10",
        "1e400",
        "-1E-400",
        "1" * 30,
        "-" + "9" * 30,
        "0.1234567890123456789012345678901234567890",
        "-0.0",
    ]
    item_id = read(feed.post("alerts/", holding(f"[{', '.join(numbers)}]".encode())), 201)["item"]
    analyst = Caller("analyst")
    for row in (
        read(analyst.get(f"items/{item_id}/")),
        read(analyst.get("items/"))["results"][0],
        read(analyst.get(f"items/{item_id}/alerts/"))["results"][0],
        read(analyst.post(f"items/{item_id}/", {"payload": {"other": 1}}, "PATCH")),
    ):
        assert [Decimal(each).as_tuple() for each in row["payload"]["value"]] == [
            Decimal(each).as_tuple() for each in numbers
        ]


def test_json_is_read_whatever_the_headers_call_it_and_after_a_byte_order_mark(feed):
    sent = feed.client.post(
        "/api/v1/alerts/", BOM_UTF8 + GOOD, "application/x-www-form-urlencoded", headers={"Accept": "text/html"}
    )
    assert read(sent, 201)["outcome"] == "created"
