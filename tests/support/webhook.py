"""Deliveries as Alertmanager writes them."""

from tracker.actions.alertmanager import receive
from tracker.common import exactjson

ROUTE = "trackers/LateTrade/alertmanager/"


def firing(minute=0, fingerprint="f1", **fields):
    """`minute` is when its episode began."""
    return {
        "status": "firing",
        "labels": {"alertname": "DiskFull", "instance": "db1:9100"},
        "annotations": {},
        "startsAt": f"2026-03-02T09:{minute:02}:00.123456789Z",
        "endsAt": "0001-01-01T00:00:00Z",
        "generatorURL": "",
        "fingerprint": fingerprint,
    } | fields


def resolved(minute=0, fingerprint="f1", **fields):
    return firing(minute, fingerprint, status="resolved", endsAt=f"2026-03-02T09:{minute:02}:30Z") | fields


def deliver(cast, *alerts):
    """The outcome and item of each."""
    body = exactjson.encode({"version": "4", "receiver": "tracker", "alerts": alerts})
    return [result[:2] for result in receive(cast.feed, "LateTrade", body)]
