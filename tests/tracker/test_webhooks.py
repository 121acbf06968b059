"""Webhooks, from a file or the admin to a real HTTP server."""

import re
from decimal import Decimal

import pytest
import standardwebhooks
from django.urls import reverse

from tests.support.cast import SYSTEM
from tests.support.engine import refused
from tests.support.receivers import Endpoint, later
from tracker.actions.assignment import assign
from tracker.actions.comments import add_comment
from tracker.actions.delivering import sweep
from tracker.actions.notifications import calls, dispatch
from tracker.actions.notifications.webhooks import replace_secret
from tracker.actions.notifying import notify
from tracker.actions.overdue import mark_overdue
from tracker.actions.transitions import make_transition
from tracker.actions.watching import watch
from tracker.actions.work import working
from tracker.configfile import apply_files, export
from tracker.models import Item, Kind, Tracker
from tracker.models.outbox import Delivery
from tracker.models.webhooks import EVENTS, Webhook


@pytest.fixture
def endpoint():
    with Endpoint() as endpoint:
        yield endpoint


@pytest.fixture
def declare(cast, endpoint, tmp_path):
    """Applies a webhook. Values are written as YAML, and None leaves a key out."""

    def declare(**keys):
        keys = {"name": "Chat", "url": f"{endpoint.url}/hook", "trackers": "[LateTrade]", "events": "[created]"} | keys
        lines = "\n    ".join(f"{key}: {value}" for key, value in keys.items() if value is not None)
        (file := tmp_path / "webhooks.yaml").write_text(f"webhooks:\n  - {lines}\n")
        return apply_files(SYSTEM, [file])

    return declare


def run(**span):
    with later(**span):
        dispatch()
        sweep()


def test_a_call_is_signed_and_keeps_its_id_when_it_is_tried_again(cast, declare, endpoint):
    declare()
    item = cast.alert(payload={"price": Decimal("0.10000000000000000001")})
    endpoint.status = 503
    run()
    endpoint.status = 204
    run(seconds=6)
    (_, first, _), (_, headers, body) = endpoint.calls
    assert standardwebhooks.Webhook(Webhook.objects.get().secret).verify(body, headers)["type"] == "created"
    assert first["webhook-id"] == headers["webhook-id"]
    data = endpoint.bodies()[1]["data"]
    assert data["text"] == f"LateTrade #{item}: feed raised it in Open"
    assert data["item"]["payload"] == {"price": Decimal("0.10000000000000000001")}


def test_each_event_is_sent_once_under_its_first_name(cast, declare, endpoint):
    declare(events=f"[{', '.join(EVENTS)}]", user="auditor")
    item = cast.alert()
    watch(cast.auditor, item, True)
    cast.send({}, {"severity": "critical"})
    assign(cast.admin, item, user="analyst")
    add_comment(cast.admin, item, "Plain")
    add_comment(cast.admin, item, "@analyst")
    make_transition(cast.supervisor, item, "Investigate", comment="@analyst")
    notify(cast.item(item), "Look")
    run()
    expected = ["created", "watched", "assigned", "commented", "mentioned", "transitioned", "message"]
    assert [body["type"] for body in endpoint.bodies()] == expected


def test_users_text_stays_text_in_a_template(cast, declare, endpoint):
    body = """{text: "{{item.sym}}: {{ comment }}{{ item.assignee }}", at: ["{{ item.payload.a.b }}", 1.50, true],
      no: "{{ item.payload.a.b.real }}"}"""
    declare(events="[commented]", body=body)
    add_comment(cast.admin, cast.alert(sym='", "x": "\\', payload={"a": {"b": 7}}), "{{ item }}\n\\1")
    run()
    assert endpoint.bodies() == [{"text": '", "x": "\\: {{ item }}\n\\1', "at": [7, Decimal("1.50"), True], "no": None}]


@pytest.mark.parametrize(
    ("keys", "sent"),
    [
        ({"trackers": "[System]"}, 0),
        ({"active": "false"}, 0),
        ({"user": "stranger"}, 0),
        ({"user": "auditor"}, 1),
        ({"user": "admin"}, 2),
    ],
)
def test_it_is_sent_only_what_it_may_see(cast, declare, endpoint, keys, sent):
    declare(**{"events": "[watched]", "user": "admin"} | keys)
    item = cast.alert()
    for actor in (cast.admin, cast.auditor):
        watch(actor, item, True)
    add_comment(cast.analyst, item, "Seen by all readers")
    with working(SYSTEM, item) as work:
        work.record(Kind.PROGRESSED, {"item": 7}, other_audience=Tracker.objects.get(name="System").pk)
    run()
    assert len(endpoint.calls) == Delivery.objects.count() == sent


@pytest.mark.parametrize("size", [1, 30])
def test_a_grant_that_is_lost_before_the_call_stops_it(cast, declare, endpoint, size):
    declare(user="auditor")
    cast.send(*({"alertkey": str(number)} for number in range(size)))
    dispatch()
    cast.user("auditor").groups.clear()
    run(minutes=1)
    assert (endpoint.calls, Delivery.objects.get().state) == ([], "done")


def test_a_storm_is_one_call_unless_digests_are_off(cast, declare, endpoint):
    declare(events="[created, overdue]")
    declare(name="Every", url=f"{endpoint.url}/every", digests="false")
    items = [result.item for result in cast.send(*({"alertkey": str(number)} for number in range(25)))]
    run()
    with later(hours=5):
        mark_overdue(SYSTEM)
    run()
    run(seconds=31)
    (digest,) = endpoint.bodies()
    assert (digest["type"], digest["data"]["count"], digest["data"]["items"]) == ("digest", 50, items)
    assert digest["data"]["text"] == "Many events at once: 25 created, 25 overdue"
    assert [body["data"]["item"]["id"] for body in endpoint.bodies("/every")] == items


@pytest.mark.parametrize(
    ("path", "status", "error"),
    [
        ("/hook", 307, "It answered 307. Redirects are not followed."),
        ("/slow", 200, "It did not answer within 1 seconds."),
        ("/endless", 200, ""),
    ],
)
def test_an_endpoint_can_neither_redirect_nor_hold_a_call(cast, declare, endpoint, monkeypatch, path, status, error):
    monkeypatch.setattr(calls, "TIMEOUT_SECONDS", 1)
    declare(url=endpoint.url + path)
    endpoint.status = status
    cast.alert()
    run()
    assert (Delivery.objects.get().error, len(endpoint.calls)) == (error, 1)


def test_failing_webhooks_about_system_items_do_not_feed_themselves(cast, declare, endpoint, caplog):
    declare(trackers="[LateTrade, System]")
    declare(name="Pager", trackers="[System]")
    endpoint.status = 500
    cast.alert()
    for day in range(14):
        run(days=day)
    assert list(Item.objects.filter(tracker__name="System").values_list("sym", flat=True)) == ["Webhook Chat"]
    assert list(Delivery.objects.values_list("state", flat=True)) == ["failed"] * 3
    assert caplog.text == ""


def test_an_empty_body_is_not_the_default_one(cast, declare, endpoint):
    declare(body="{}")
    cast.alert()
    run()
    assert endpoint.bodies() == [{}]
    assert "body: {}" in export(SYSTEM)


def test_a_file_applies_once_and_an_export_holds_no_secret(declare, tmp_path):
    keys = {"user": "auditor", "digests": "false", "body": '{text: "{{ text }}", n: 1.50, s: "1.50"}'}
    assert declare(**keys)[0] == "+ webhook Chat"
    secret, exported = Webhook.objects.get().secret, export(SYSTEM)
    assert declare(**keys) == []
    assert declare(url=None, trackers=None, events=None, active="false")[1:] == ["    active: true -> false"]
    assert Webhook.objects.get().secret == secret
    assert secret[6:] not in exported

    Webhook.objects.all().delete()
    (file := tmp_path / "exported.yaml").write_text(exported)
    apply_files(SYSTEM, [file])
    assert export(SYSTEM) == exported


@pytest.mark.parametrize(
    ("keys", "saying"),
    [
        ({"url": "example.com/hook"}, "line 3: Webhook 'Chat', url: Write an address"),
        ({"url": "ftp://example.com/"}, "Write an address"),
        ({"url": "http://example.com:99999/"}, "Write an address"),
        ({"url": None}, "needs url"),
        ({"trackers": "[LateTrades]"}, "Did you mean 'LateTrade'?"),
        ({"events": "[closed]"}, "There is no event 'closed'"),
        ({"events": "[]"}, "cannot be blank"),
        ({"events": "[watched]"}, "needs the user"),
        ({"user": "nobody"}, "Unknown user"),
        ({"body": "text"}, "must be a mapping"),
        ({"body": '{a: "{{ item.__class__ }}"}'}, "There is no placeholder 'item.__class__'"),
        ({"secret": "mine"}, "Unknown key 'secret'"),
    ],
)
def test_a_bad_webhook_is_refused_with_its_cause(declare, keys, saying):
    with refused(400, "invalid_configuration", saying):
        declare(**keys)
    assert not Webhook.objects.exists()


def test_the_admin_makes_a_webhook_and_retries_its_failures(cast, client, endpoint):
    client.force_login(cast.user("admin"))
    add, deliveries = reverse("admin:tracker_webhook_add"), reverse("admin:tracker_delivery_changelist")
    form = {"name": "Chat", "url": f"{endpoint.url}/hook", "active": "on", "trackers": [cast.tracker.pk]}
    form["events"] = ["created", "overdue"]
    assert "not valid JSON" in client.post(add, form | {"body": "{"}).text
    assert client.post(add, form).status_code == 302
    webhook = Webhook.objects.get()
    change = reverse("admin:tracker_webhook_change", args=[webhook.pk])
    assert webhook.secret in client.get(change).text
    page = client.get(change).text
    assert webhook.secret not in page
    assert re.findall(r'name="events" value="(\w+)"[^>]* checked\s*>', page) == form["events"]
    assert client.post(change, form | {"seen": re.search(r'name="seen" value="(\w+)', page)[1]}).status_code == 302

    endpoint.status = 500
    cast.alert()
    run()
    assert "It answered 500." in client.get(deliveries, {"outcome": "failing"}).text
    delivery = Delivery.objects.get()
    assert "It answered 500." in client.get(reverse("admin:tracker_delivery_change", args=[delivery.pk])).text
    endpoint.status = 200
    replacing = {"action": "replace_secrets", "_selected_action": webhook.pk}
    client.post(reverse("admin:tracker_webhook_changelist"), replacing)
    client.post(deliveries, {"action": "retry", "_selected_action": delivery.pk})
    run()
    assert Delivery.objects.get().state == "done"
    _, headers, body = endpoint.calls[-1]
    with pytest.raises(standardwebhooks.WebhookVerificationError):
        standardwebhooks.Webhook(webhook.secret).verify(body, headers)
    with refused(403, "forbidden"):
        replace_secret(cast.supervisor, webhook.pk)
