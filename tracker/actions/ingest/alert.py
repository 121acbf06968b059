"""Reading and checking one alert. Nothing here touches the database."""

from datetime import datetime
from hashlib import sha256
from typing import Annotated, Any

import msgspec

from tracker.common import exactjson, words
from tracker.common.errors import Invalid, TooLarge
from tracker.models import Severity

MAX_ALERT_BYTES = 1024 * 1024
MAX_LENGTH = {"tracker": 100, "sym": 500, "alertkey": 4096, "summary": 10_000, "id": 1000}

SEVERITIES = {str(severity.label): severity.value for severity in Severity}


class _Sent(msgspec.Struct, forbid_unknown_fields=True, gc=False):
    sym: str | int
    tracker: str | None = None
    actionTracker: str | None = None
    alertkey: str | int | None = None
    time: Annotated[datetime, msgspec.Meta(tz=True)] | None = None
    severity: str | None = None
    summary: str | None = None
    payload: dict[str, Any] | None = None
    id: str | int | None = None


class _Kept(msgspec.Struct, gc=False):
    id: str | None
    sym: str
    alertkey: str
    time: datetime | None
    severity: str
    summary: str
    payload: msgspec.Raw


class _Address(msgspec.Struct, gc=False):
    tracker: str | None = None
    actionTracker: str | None = None


_decoder = msgspec.json.Decoder(_Sent, float_hook=exactjson.exact_number)
_address_decoder = msgspec.json.Decoder(_Address)


def tracker_named_in(raw: bytes) -> str:
    """The tracker that a faulty alert was meant for, or nothing if not even that can be read."""
    try:
        address: _Address = exactjson.loads(raw, _address_decoder)
        return _checked(address.tracker or address.actionTracker or "", "tracker")
    except Invalid:
        return ""


def _checked(text: str, field: str) -> str:
    exactjson.check_text(text, field, MAX_LENGTH[field])
    return text


def _require_size(size: int) -> None:
    if size > MAX_ALERT_BYTES:
        raise TooLarge(f"An alert or payload takes at most {MAX_ALERT_BYTES:,} bytes; this one has {size:,}.")


class Content:
    """What an item says, whether an alert brought it or a person typed it."""

    __slots__ = ("alertkey", "payload", "severity", "severity_name", "summary", "sym", "values")

    def __init__(self, sym: str, alertkey: str, severity: str | None, summary: str, payload: dict[str, Any]):
        self.sym = _checked(sym, "sym")
        self.alertkey = _checked(alertkey, "alertkey")
        self.summary = _checked(summary, "summary")
        self.severity_name = (severity or "medium").lower()
        if self.severity_name not in SEVERITIES:
            raise Invalid(
                f"severity is one of {', '.join(SEVERITIES)}; not {self.severity_name[:40]!r}.",
                code="unknown_severity",
            )
        self.severity = SEVERITIES[self.severity_name]
        self.payload = exactjson.encode_checked(payload, "payload")
        _require_size(len(self.payload))
        self.values = words.apart(exactjson.leaves(payload))

    @property
    def lines(self) -> words.Lines:
        """What search finds it by. Most reissues never need this."""
        return words.Lines.of(self.sym, self.alertkey, self.summary, self.values)


class ParsedAlert:
    __slots__ = ("body", "content", "digest", "sender_id", "tracker")

    def __init__(self, raw: bytes, *, admitted: bool = False) -> None:
        # An alert as it is kept spells out its defaults, and so may be longer than it was sent.
        if not admitted:
            _require_size(len(raw))
        sent: _Sent = exactjson.loads(raw, _decoder)
        if not (tracker := sent.tracker or sent.actionTracker):
            raise Invalid("An alert needs a tracker.")
        if sent.actionTracker not in (None, tracker):
            raise Invalid("tracker and actionTracker name different trackers.")
        if not (sym := str(sent.sym)).strip():
            raise Invalid("An alert needs a sym that is not blank.")
        self.tracker = _checked(tracker, "tracker")
        # An empty id is no id. Taken as one, it would make every later alert a resend of the first.
        self.sender_id = None if sent.id in (None, "") else _checked(str(sent.id), "id")
        alertkey = "" if sent.alertkey is None else str(sent.alertkey)
        self.content = content = Content(sym, alertkey, sent.severity, sent.summary or "", sent.payload or {})
        payload = msgspec.Raw(content.payload)
        self.body = exactjson.encode(
            _Kept(self.sender_id, sym, alertkey, sent.time, content.severity_name, content.summary, payload)
        )
        self.digest = sha256(self.body).hexdigest()
