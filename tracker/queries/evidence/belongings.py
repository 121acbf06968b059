"""The rows that an item's entries vouch for: its alerts, comments and attachments."""

from collections.abc import Iterator
from datetime import datetime
from hashlib import sha256
from typing import Any

import msgspec

from tracker.models import Comment, Kind
from tracker.models.attachments import StoredFile
from tracker.queries.evidence.findings import quoted
from tracker.queries.evidence.replay import Body, Said

# With a salt of another length, the start of a text or file could be moved into it unnoticed.
SALT_LENGTH = 32

_alerts = msgspec.json.Decoder(Said)


class Belongings:
    """A comment or file may be absent, as long as a later entry records its deletion."""

    def __init__(self, item: Any, faults: list[str]) -> None:
        self._item, self._faults = item, faults
        self._comments: dict[int, bool] = {}
        self._files: dict[int, tuple[Body, Any]] = {}
        self._judged: set[int] = set()

    def meet(self, body: Body, alerts: list[Any], comments: list[Any], files: list[Any]) -> Said | None:
        """Check the rows that have this entry's seq. Returns what its alert says, if that is as it was."""
        data, alert = body.data, None
        if body.kind in (Kind.CREATED, Kind.REISSUED) and "alert_digest" in data:
            alert = self._alert(body, alerts.pop(0) if alerts else None)
        elif body.kind == Kind.ATTACHED:
            self._attached(body, files.pop(0) if files else None)
        elif body.kind == Kind.SCANNED:
            self._scanned(data)
        elif body.kind == Kind.ATTACHMENT_DELETED:
            if (known := self._files.pop(data["attachment"], None)) and known[1]:
                self._faults.append(f"{_file_of(known[0])} was deleted, but is there")
        elif body.kind == Kind.COMMENT_DELETED:
            if self._comments.pop(data["entry"], False):
                self._faults.append(f"the comment of entry {data['entry']} was deleted, but is there")
        elif body.kind != Kind.NOTED and "comment_digest" in data:
            self._comment(body, comments.pop(0) if comments else None)
        if alerts or comments or files:
            self._faults += strays(alerts, comments, files)
        return alert

    def finish(self) -> None:
        for seq, is_there in self._comments.items():
            if not is_there:
                self._faults.append(f"the comment of entry {seq} has been removed")
        for body, row in self._files.values():
            if row is None:
                self._faults.append(f"{_file_of(body)} has been removed")
            elif row.state != StoredFile.State.AVAILABLE and not row.awaits_verdict and row.id not in self._judged:
                self._faults.append(f"{_file_of(body)} is withheld, but its history has no verdict of the virus scan")

    def _alert(self, body: Body, row: Any) -> Said | None:
        if row is None:
            self._faults.append(f"the alert of entry {body.seq} has been removed")
            return None
        text, arrival = row.body.encode(), (body.at, body.actor)
        if released := body.data.get("released"):
            arrival = datetime.fromisoformat(released["received_at"]), released["sender"]
        outcomes = ("created",) if body.kind == Kind.CREATED else ("reissued", "reopened")
        if (
            sha256(text).hexdigest() != body.data["alert_digest"]
            or (row.received_at, row.sender, row.tracker_id) != (*arrival, self._item.tracker_id)
            or row.outcome not in outcomes
        ):
            self._faults.append(f"the alert of entry {body.seq} has been changed")
            return None
        return _alerts.decode(text)

    def _comment(self, body: Body, row: Any) -> None:
        self._comments[body.seq] = row is not None
        if row and (
            len(row.salt) != SALT_LENGTH or Comment(salt=row.salt, text=row.text).digest != body.data["comment_digest"]
        ):
            self._faults.append(f"the comment of entry {body.seq} has been changed")

    def _attached(self, body: Body, row: Any) -> None:
        data = body.data
        self._files[data["attachment"]] = body, row
        recorded = data["attachment"], data["name"], data["size"], data["file_digest"], body.actor, body.user, body.at
        if row and (row.id, row.name, row.size, row.digest, row.uploader, row.user_id, row.at) != recorded:
            self._faults.append(f"{_file_of(body)} has been changed")

    def _scanned(self, data: dict[str, Any]) -> None:
        state = StoredFile.State.INFECTED if data["threat"] else StoredFile.State.AVAILABLE
        self._judged.add(data["attachment"])
        if data["attachment"] in self._files:
            body, row = self._files[data["attachment"]]
            if row and (row.state, row.threat or None) != (state, data["threat"]):
                self._faults.append(f"the virus scan's verdict on {_file_of(body)} has been changed")


def _file_of(body: Body) -> str:
    return f"the file {quoted(body.data['name'])} of entry {body.seq}"


def strays(alerts: list[Any], comments: list[Any], files: list[Any]) -> Iterator[str]:
    for noun, rows in (("an alert", alerts), ("a comment", comments), ("a file", files)):
        for row in rows:
            yield f"it has {noun} at entry {row.seq} that its history does not record"
