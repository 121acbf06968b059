"""Working out from an item's history what the item must be, and comparing the two."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import datetime
from typing import Any

import msgspec

from tracker.common import exactjson
from tracker.common.errors import Invalid
from tracker.models import Kind, Severity
from tracker.queries.evidence.findings import quoted
from tracker.queries.evidence.names import Names

_SEVERITIES = dict(Severity.choices)


class Body(msgspec.Struct, gc=False):
    item: int
    seq: int
    version: int
    kind: str
    actor: str
    user: int | None
    at: datetime
    data: dict[str, Any]


class Said(msgspec.Struct, gc=False):
    """What an alert says."""

    sym: str
    alertkey: str
    summary: str
    payload: msgspec.Raw


def _same_json(one: bytes, other: bytes) -> bool:
    """Reading and writing JSON may respell a number, as 1e3 to 1E+3."""
    try:
        return one == other or exactjson.encode(exactjson.loads(one)) == exactjson.encode(exactjson.loads(other))
    except Invalid:
        return False


class Replay:
    """`item` is a row of tracker_item. Nothing here grows with the number of its alerts."""

    def __init__(self, item: Any) -> None:
        self.item = item
        self.columns: dict[str, Any] = {
            "issue_count": 1,
            "last_alert_at": None,
            "overdue": False,
            "snoozed": False,
            "snoozed_until": None,
            "wakes_on_alert": False,
            "tags": [],
            "created_by_id": None,
            "edited_by_id": None,
            "locked_by_id": None,
        }
        self.queue = self.severity = ""
        self.source: str | None = None
        self.resolution: str | None = None
        self.assignee: tuple[str | None, str | None] = None, None
        self.movers: set[int | None] | None = {None}
        """Who may have moved it last. None if history cannot tell."""
        self.has_summary = self.has_payload = False
        self.edits: dict[str, Any] = {}
        self.links: defaultdict[int, list[str]] = defaultdict(list)
        self.unlinked_by_new_name: defaultdict[int, int] = defaultdict(int)

    def apply(self, body: Body, alert: Said | None) -> None:
        """`alert` is None also where the entry's alert is not to be believed."""
        self.columns["version"] = body.version
        if effect := EFFECTS[body.kind]:
            effect(self, body, alert)

    def _created(self, body: Body, alert: Said | None) -> None:
        data, columns = body.data, self.columns
        self.queue, self.severity = data["queue"], data["severity"]
        columns["opened_at"] = columns["entered_at"] = body.at
        if "alert_digest" in data:
            columns["last_alert_at"] = body.at
            if alert:
                columns["sym"], columns["alertkey"] = alert.sym, alert.alertkey
            self._take(alert)
        else:
            columns.update(sym=data["sym"], alertkey=data.get("alertkey", ""), created_by_id=body.user)
            self._say(data["summary"], exactjson.encode(data["payload"]))

    def _reissued(self, body: Body, alert: Said | None) -> None:
        self.columns["issue_count"], self.columns["last_alert_at"] = body.data["issue_count"], body.at
        # Early releases did not record whether a reissue replaced the data, so theirs may have or not.
        replaces = body.data.get("replaces")
        if replaces or (replaces is None and not (self.has_summary and self.has_payload)):
            self._take(alert)

    def _take(self, alert: Said | None) -> None:
        if alert:
            self._say(alert.summary, bytes(alert.payload))
        else:
            self.has_summary = self.has_payload = True

    def _say(self, summary: str, payload: bytes) -> None:
        self.has_summary = summary == self.item.summary
        self.has_payload = _same_json(payload, self.item.payload.encode())

    def _severity_raised(self, body: Body, alert: Said | None) -> None:
        self.severity = body.data["to"]

    def _moved(self, body: Body, alert: Said | None) -> None:
        data = body.data
        self.source, self.queue, self.resolution = data["from"], data["to"], data["resolution"]
        self.columns.update(entered_at=body.at, overdue=False)
        if body.kind == Kind.REOPENED:
            self.columns["locked_by_id"] = None
        if "assignee" in data:
            self._assigned(body, alert)
        # A hook's move counts as that of whoever set it off, and a reopening by an alert as nobody's.
        if body.user is None:
            self.movers = None
        elif body.kind == Kind.TRANSITIONED or data["transition"]:
            self.movers = {body.user}
        elif self.movers is not None:
            self.movers.add(body.user)

    def _assigned(self, body: Body, alert: Said | None) -> None:
        self.assignee = body.data["assignee_type"], body.data["assignee"]

    def _edited(self, body: Body, alert: Said | None) -> None:
        self.edits |= body.data["after"]
        self.columns["edited_by_id"] = body.user or self.columns["edited_by_id"]

    def _restated(self, body: Body, alert: Said | None) -> None:
        self.severity = body.data["severity"]
        self._say(body.data["summary"], exactjson.encode(body.data["payload"]))
        self.columns["edited_by_id"] = body.user or self.columns["edited_by_id"]

    def _overdue(self, body: Body, alert: Said | None) -> None:
        self.columns["overdue"] = True

    def _snoozed(self, body: Body, alert: Said | None) -> None:
        data = body.data
        until = data["snoozed_until"] and datetime.fromisoformat(data["snoozed_until"])
        self.columns.update(snoozed=data["snoozed"], snoozed_until=until, wakes_on_alert=data["wakes_on_alert"])

    def _tagged(self, body: Body, alert: Said | None) -> None:
        self.columns["tags"] = body.data["tags"]

    def _routed(self, body: Body, alert: Said | None) -> None:
        self.severity = body.data.get("severity", self.severity)
        if "tags" in body.data:
            self._tagged(body, alert)
        if "assignee" in body.data:
            self._assigned(body, alert)

    def _locked(self, body: Body, alert: Said | None) -> None:
        self.columns["locked_by_id"] = None if body.kind == Kind.UNLOCKED else body.user

    def _linked(self, body: Body, alert: Said | None) -> None:
        self.links[body.data["item"]].append(body.data["link"])

    def _unlinked(self, body: Body, alert: Said | None) -> None:
        other, text = body.data["item"], body.data["link"]
        if text in self.links[other]:
            self.links[other].remove(text)
        else:
            self.unlinked_by_new_name[other] += 1

    def disagreements(self, names: Names, links: list[Any]) -> Iterator[str]:
        """`links` are the item's rows of (item, other, kind of name, link type)."""
        item, columns = self.item, self.columns
        closed = self.source is not None and item.queue_id in names.final_queues
        columns["closed_at"] = columns["entered_at"] if closed else None
        if closed:
            columns["locked_by_id"] = None
        for column, value in columns.items():
            if getattr(item, column) != value:
                yield _differs("list of tags" if column == "tags" else column, getattr(item, column), value)
        assignee_type, assignee = self.assignee
        owners = {"queue": item.tracker_id, "resolution": item.queue_id}
        for label, kind, pk, name in (
            ("queue", "queue", item.queue_id, self.queue),
            ("closed_from", "queue", item.closed_from_id, self.source if closed else None),
            ("resolution", "resolution", item.resolution_id, self.resolution),
            ("assignee", "user", item.assignee_user_id, assignee if assignee_type == "user" else None),
            ("assigned group", "group", item.assignee_group_id, assignee if assignee_type == "group" else None),
        ):
            if not names.means(kind, pk, name):
                yield _differs(label, names.of(kind, pk), name)
            elif pk is not None and kind in owners and names.owners[kind].get(pk) != owners[kind]:
                yield f"its {label} has been swapped for another that is also called {quoted(name)}"
        if (severity := _SEVERITIES.get(item.severity, item.severity)) != self.severity:
            yield _differs("severity", severity, self.severity)
        if self.movers is not None and item.moved_by_id not in self.movers:
            yield "its moved_by_id disagrees with its history"
        if item.audience_id != item.tracker_id and item.tracker_id not in names.builtin_trackers:
            yield _differs("audience_id", item.audience_id, item.tracker_id)
        if not self.has_summary:
            yield "its summary disagrees with its history"
        if not self.has_payload:
            yield "its payload disagrees with its history"
        if (item.edits or self.edits) and not _same_json(item.edits.encode() or b"{}", exactjson.encode(self.edits)):
            yield "its edits disagree with its history"
        if links or self.links:
            yield from self._link_disagreements(names, links)

    def _link_disagreements(self, names: Names, links: list[Any]) -> Iterator[str]:
        for _, other, kind, type_id in links:
            texts, current = self.links[other], names.of(kind, type_id)
            known = current if current in texts else next((t for t in texts if names.means(kind, type_id, t)), None)
            if known is None:
                yield f"its link {quoted(current)} to item {other} is not in its history"
            else:
                texts.remove(known)
        for other, texts in self.links.items():
            for text in texts[self.unlinked_by_new_name[other] :]:
                yield f"its link {quoted(text)} to item {other} has been removed"


def _differs(label: str, stored: Any, recorded: Any) -> str:
    return f"its {label} is {quoted(stored)}, but its history says {quoted(recorded)}"


# Every kind of entry, and what it does to the item. Comments and files are rows of their own.
EFFECTS: dict[str, Callable[[Replay, Body, Said | None], None] | None] = {
    Kind.CREATED: Replay._created,
    Kind.REISSUED: Replay._reissued,
    Kind.SEVERITY_RAISED: Replay._severity_raised,
    Kind.TRANSITIONED: Replay._moved,
    Kind.REOPENED: Replay._moved,
    Kind.ASSIGNED: Replay._assigned,
    Kind.EDITED: Replay._edited,
    Kind.RESTATED: Replay._restated,
    Kind.OVERDUE: Replay._overdue,
    Kind.SNOOZED: Replay._snoozed,
    Kind.WOKEN: Replay._snoozed,
    Kind.TAGGED: Replay._tagged,
    Kind.ROUTED: Replay._routed,
    Kind.LOCKED: Replay._locked,
    Kind.UNLOCKED: Replay._locked,
    Kind.LOCK_OVERRIDDEN: Replay._locked,
    Kind.LINKED: Replay._linked,
    Kind.UNLINKED: Replay._unlinked,
    Kind.COMMENTED: None,
    Kind.COMMENT_DELETED: None,
    Kind.ATTACHED: None,
    Kind.SCANNED: None,
    Kind.ATTACHMENT_DELETED: None,
    Kind.RESOLVED: None,
    Kind.PROGRESSED: None,
    Kind.NOTED: None,
}
