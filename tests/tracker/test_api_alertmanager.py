import json
import socket
import subprocess
from datetime import timedelta
from decimal import Decimal

import httpx
import pytest

from tests.support.alertmanager import find_alertmanager
from tests.support.engine import configure, kinds
from tests.support.rest import Caller, problem, read
from tests.support.server import wait_for
from tests.support.webhook import ROUTE, firing, resolved
from tracker.common import clock
from tracker.models import Item, RejectedAlert

# The fields that Grafana's manual lists for its webhook contact point.
GRAFANA = """{
  "receiver": "Desk", "status": "firing", "orgId": 1, "version": "1", "groupKey": "{}:{}", "truncatedAlerts": 0,
  "alerts": [{
    "status": "firing", "fingerprint": "9d1c03a7be52f846",
    "labels": {"alertname": "Slow gateway", "grafana_folder": "Trading"},
    "annotations": {"description": "Orders wait too long"},
    "startsAt": "2026-03-02T10:15:00.250417+01:00", "endsAt": "0001-01-01T00:00:00Z",
    "generatorURL": "https://grafana.example/rule", "silenceURL": "https://grafana.example/silence",
    "dashboardURL": "", "panelURL": "", "values": {"B": 412.50000000000000001, "C": 1}, "valueString": "[ var='B' ]"
  }],
  "groupLabels": {}, "commonLabels": {}, "commonAnnotations": {}, "externalURL": "https://grafana.example/",
  "title": "[FIRING:1]", "state": "alerting", "message": "**Firing**"
}"""


def item_from(body):
    (result,) = read(Caller("feed").post(ROUTE, body))["results"]
    assert result.keys() == {"outcome", "item"}, result
    return read(Caller("auditor").get(f"items/{result['item']}/"))


def test_grafanas_alert_keeps_its_values_and_links(cast):
    item = item_from(GRAFANA)
    assert [item[name] for name in ("sym", "alertkey", "summary", "severity")] == [
        *("Slow gateway", "9d1c03a7be52f846", "Orders wait too long", "medium")
    ]
    assert item["payload"] == {
        "labels": {"alertname": "Slow gateway", "grafana_folder": "Trading"},
        "annotations": {"description": "Orders wait too long"},
        "values": {"B": Decimal("412.50000000000000001"), "C": 1},
        "generatorURL": "https://grafana.example/rule",
        "silenceURL": "https://grafana.example/silence",
    }


@pytest.mark.parametrize(
    ("label", "labels", "sym"),
    [
        ("", {"instance": "db1", "alertname": "Down"}, "db1"),
        ("", {"instance": " ", "alertname": "Down"}, "Down"),
        ("venue", {"venue": "Zürich \\u1 😀", "instance": "db1"}, "Zürich \\u1 😀"),
        ("venue", {"instance": "db1"}, "db1"),
        ("", {}, "f1"),
        ("", {"instance": "x" * 600}, "x" * 500),
    ],
)
def test_sym_is_the_first_label_that_is_there(cast, label, labels, sym):
    configure(cast.tracker, alertmanager_sym_label=label)
    item = item_from({"alerts": [firing(labels=labels, annotations=None)]})
    assert (item["sym"], item["payload"]["labels"]) == (sym, labels)


def test_severities_are_translated_and_no_summary_is_too_long(cast):
    for sent, severity in {"Critical": "critical", "error": "high", "warning": "medium", "none": "info"}.items():
        alert = firing(0, sent, labels={"severity": sent}, annotations={"summary": "é" * 20_000})
        item = item_from({"alerts": [alert]})
        assert (item["severity"], item["summary"]) == (severity, "é" * 10_000)


@pytest.mark.parametrize(
    "bad",
    [
        "text",
        firing(status="pending"),
        firing(fingerprint=""),
        firing(fingerprint="a\0"),
        firing(startsAt="yesterday"),
        firing(startsAt="0001-01-01T00:00:00+02:00"),
        firing(labels={"instance": ["a"]}),
        firing(labels={"instance": "a\0"}),
        firing(labels={"instance": "\ud800"}),
        firing(annotations={"runbook": "x" * 2**20}),
        firing(annotations={"deep": json.loads("[" * 100 + "]" * 100)}),
    ],
    ids=range(11),
)
def test_a_bad_alert_costs_no_others_is_kept_and_can_be_mended(cast, bad):
    feed = Caller("feed")
    results = read(feed.post(ROUTE, {"alerts": [firing(0, "a"), bad, resolved(0, "a")]}))["results"]
    assert [each["outcome"] for each in results] == ["created", "rejected", "resolved"]
    assert RejectedAlert.objects.get().detail == results[1]["detail"]
    assert Item.objects.filter(tracker__builtin="system").count() == 1
    assert item_from({"alerts": [firing()]})["alertkey"] == "f1"


@pytest.mark.parametrize("body", ["", "{", "[]", "{}", '{"alerts": null}', '{"alerts": ' + "[" * 100_000], ids=range(6))
def test_a_delivery_that_cannot_be_read_is_a_400_and_is_kept(cast, body):
    assert Caller("feed").post(ROUTE, body).status_code == 400
    assert RejectedAlert.objects.get().raw == body.encode()


def test_a_delivery_has_limits_and_may_be_empty(cast, settings):
    feed = Caller("feed")
    assert read(feed.post(ROUTE, {"alerts": []})) == {"results": []}
    assert problem(feed.post(ROUTE, {"alerts": [{}] * 10_001})) == (413, "too_many_alerts")
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 10
    assert problem(feed.post(ROUTE, {"alerts": [firing()]})) == (413, "too_large")
    assert RejectedAlert.objects.count() == 2


def test_only_the_raise_grant_fires_or_resolves(cast, client):
    item, body = item_from({"alerts": [firing()]})["id"], {"alerts": [firing(), resolved()]}
    assert problem(client.post(f"/api/v1/{ROUTE}", body, "application/json")) == (401, "not_authenticated")
    for caller, route, expected in [
        (Caller("analyst"), ROUTE, (403, "forbidden")),
        (Caller("feed", read_only=True), ROUTE, (403, "read_only_token")),
        (Caller("stranger"), ROUTE, (404, "unknown_tracker")),
        (Caller("feed"), "trackers/Absent%00/alertmanager/", (404, "unknown_tracker")),
        (Caller("admin"), "trackers/System/alertmanager/", (403, "forbidden")),
    ]:
        assert problem(caller.post(route, body)) == expected
    configure(cast.tracker, active=False)
    assert problem(Caller("feed").post(ROUTE, body)) == (409, "tracker_inactive")
    assert kinds(item) == ["created"]


@pytest.fixture
def alertmanager(committed_cast, live_server, tmp_path):
    """A client of a real one, which delivers to LateTrade and repeats itself several times a second."""
    webhook = {
        "url": f"{live_server.url}/api/v1/{ROUTE}",
        "http_config": {"authorization": {"credentials": Caller("feed").secret}},
    }
    route = {"receiver": "desk", "group_wait": "0s", "group_interval": "200ms", "repeat_interval": "200ms"}
    config = tmp_path / "alertmanager.yml"
    config.write_text(json.dumps({"route": route, "receivers": [{"name": "desk", "webhook_configs": [webhook]}]}))
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    options = [f"--config.file={config}", f"--storage.path={tmp_path}", f"--web.listen-address={address}"]
    with (
        subprocess.Popen([find_alertmanager(), *options, "--cluster.listen-address="]) as process,
        httpx.Client(base_url=f"http://{address}", transport=httpx.HTTPTransport(retries=8)) as client,
    ):
        try:
            yield client
        finally:
            process.kill()


def test_a_real_alertmanager_raises_repeats_and_resolves(committed_cast, alertmanager):
    cast, items = committed_cast, Item.objects.order_by("pk")
    configure(cast.tracker, reissues=False, alertmanager_resolved_transition="Investigate")
    alert = {
        "labels": {"alertname": "DiskFull", "instance": "db1:9100", "severity": "critical"},
        "annotations": {"summary": "Less than 5% <free> on /données"},
        "startsAt": (clock.now() - timedelta(minutes=5)).isoformat(),
    }

    def deliveries():
        lines = alertmanager.get("/metrics").text.splitlines()
        name = 'alertmanager_notifications_total{integration="webhook"}'
        return next(int(line.split()[1]) for line in lines if line.startswith(name))

    alertmanager.post("/api/v2/alerts", json=[alert]).raise_for_status()
    first = wait_for(items.first, "the alert")
    assert (first.sym, first.summary, first.severity) == ("db1:9100", alert["annotations"]["summary"], 5)
    assert first.alertkey == alertmanager.get("/api/v2/alerts").json()[0]["fingerprint"]
    so_far = deliveries()
    wait_for(lambda: deliveries() >= so_far + 3, "repeats")
    assert (items.count(), kinds(first.pk)) == (1, ["created"])

    cast.close(first.pk)
    second = wait_for(items.exclude(pk=first.pk).first, "the alert to be raised again")
    alertmanager.post("/api/v2/alerts", json=[alert | {"endsAt": clock.now().isoformat()}]).raise_for_status()
    wait_for(lambda: "transitioned" in kinds(second.pk), "the alert to be resolved")
    assert (items.count(), kinds(second.pk)) == (2, ["created", "resolved", "transitioned"])
