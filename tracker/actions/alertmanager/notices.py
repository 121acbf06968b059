"""Reading what Alertmanager and Grafana send. Nothing here touches the database."""

from datetime import UTC, datetime
from typing import Annotated, Any, Literal

import msgspec

from tracker.actions.ingest import MAX_ALERTS
from tracker.actions.ingest.alert import MAX_LENGTH, SEVERITIES
from tracker.common import exactjson, jsonlist
from tracker.common.errors import Invalid
from tracker.models import Tracker

_Time = Annotated[datetime, msgspec.Meta(tz=True)]

_SEVERITIES = {name: name for name in SEVERITIES} | {
    **dict.fromkeys(["crit", "disaster", "emergency", "fatal", "page"], "critical"),
    **dict.fromkeys(["error", "major"], "high"),
    "minor": "low",
    **dict.fromkeys(["information", "informational", "none"], "info"),
}
_LINKS = ("generatorURL", "dashboardURL", "panelURL", "silenceURL", "imageURL")


class Notice(msgspec.Struct, gc=False):
    """Word that an episode is firing or resolved. Senders add fields as they grow, so unknown ones are passed over."""

    status: Literal["firing", "resolved"]
    fingerprint: Annotated[str, msgspec.Meta(min_length=1, max_length=200)]
    startsAt: _Time
    labels: dict[str, str]
    annotations: dict[str, Any] | None = None
    endsAt: _Time | None = None
    generatorURL: str | None = None
    dashboardURL: str | None = None
    panelURL: str | None = None
    silenceURL: str | None = None
    imageURL: str | None = None
    values: dict[str, Any] | None = None

    @property
    def episode(self) -> tuple[str, datetime]:
        return self.fingerprint, self.startsAt

    def as_alert(self, tracker: Tracker) -> bytes:
        labels, annotations = self.labels, self.annotations or {}
        sym = _first(*map(labels.get, (tracker.alertmanager_sym_label, "instance", "alertname")), self.fingerprint)
        summary = _first(*map(annotations.get, ("summary", "description", "message")), labels.get("alertname"))
        extras = {name: value for name in ("values", *_LINKS) if (value := getattr(self, name))}
        return exactjson.encode(
            {
                "tracker": tracker.name,
                # The payload keeps both whole, so their length need not cost the alert.
                "sym": sym[: MAX_LENGTH["sym"]],
                "summary": summary[: MAX_LENGTH["summary"]],
                "alertkey": self.fingerprint,
                "time": self.startsAt,
                "severity": _SEVERITIES.get(labels.get("severity", "").strip().lower()),
                "payload": {"labels": labels, "annotations": annotations, **extras},
            }
        )


class _Delivery(msgspec.Struct):
    alerts: msgspec.Raw


_delivery_decoder = msgspec.json.Decoder(_Delivery)
_notice_decoder = msgspec.json.Decoder(Notice, float_hook=exactjson.exact_number)
# One lone surrogate would stop the decoder, so escapes are hidden from it. No UTF-8 holds the stand-in's last byte.
_ESCAPE, _STAND_IN = rb"\u", b"\\/\xff"


def split(body: bytes) -> list[bytes]:
    """A delivery's alerts, each as it was sent."""
    delivery = exactjson.loads(body.replace(_ESCAPE, _STAND_IN), _delivery_decoder)
    if not jsonlist.is_list(alerts := bytes(delivery.alerts).replace(_STAND_IN, _ESCAPE)):
        raise Invalid("A delivery's alerts must be a list.")
    return jsonlist.split(alerts, MAX_ALERTS)


def read(raw: bytes) -> Notice:
    notice: Notice = exactjson.loads(raw, _notice_decoder)
    exactjson.check_text(notice.fingerprint, "fingerprint")
    try:
        notice.startsAt = notice.startsAt.astimezone(UTC)
    except OverflowError:
        raise Invalid("startsAt is out of range.") from None
    return notice


def _first(*texts: Any) -> str:
    return next((text.strip() for text in texts if isinstance(text, str) and text.strip()), "")
