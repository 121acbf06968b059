from datetime import datetime
from typing import NamedTuple

from tracker.actions.ingest.alert import ParsedAlert, tracker_named_in
from tracker.catalog import Catalog
from tracker.common.actor import Actor
from tracker.common.errors import Refusal
from tracker.models import Tracker
from tracker.models.rules import RoutingRule, SuppressedAlert, Suppression


class Outcome:
    CREATED = "created"
    REISSUED = "reissued"
    REOPENED = "reopened"
    RESENT = "resent"
    RESOLVED = "resolved"
    SUPPRESSED = "suppressed"
    REJECTED = "rejected"


class Result(NamedTuple):
    outcome: str
    item: int | None = None
    refusal: Refusal | None = None


class Offer:
    """One alert on its way in. Each step of ingest fills in a little more."""

    __slots__ = (
        *("actor", "alert", "alert_id", "audience_id", "fault", "key", "raw", "released", "result", "routing"),
        *("arrived_at", "is_to_count", "sender", "sent_to", "suppression", "tracker", "way"),
    )

    alert: ParsedAlert
    tracker: Tracker
    alert_id: int
    arrived_at: datetime
    key: str | None
    result: Result
    way: tuple[str | None, str]
    """Where it created or reopened an item: the names of the queue that the item left, and of the one it entered."""

    def __init__(
        self,
        actor: Actor,
        raw: bytes,
        audience_id: int | None = None,
        fault: Refusal | None = None,
        alert: ParsedAlert | None = None,
        sent_to: str = "",
    ):
        """`sent_to` names the tracker of a faulty alert, where the way in tells it."""
        self.sent_to, self.is_to_count = sent_to, True
        self.actor, self.raw, self.audience_id, self.fault = actor, raw, audience_id, fault
        self.sender = actor.name
        self.suppression: Suppression | None = None
        self.routing: tuple[RoutingRule, ...] = ()
        self.released: SuppressedAlert | None = None
        if fault is None:
            try:
                self.alert = alert or ParsedAlert(raw)
            except Refusal as refusal:
                self.fault = refusal.with_traceback(None)
            else:
                self.sent_to = self.alert.tracker
        self.sent_to = self.sent_to or tracker_named_in(raw)

    def address(self, catalog: Catalog) -> tuple[int, int]:
        """The ids of the tracker and the audience that it is counted under."""
        tracker = catalog.trackers_by_name.get(self.sent_to)
        return (tracker.pk, self.audience_id or tracker.pk) if tracker else (0, 0)

    def counted(self, at: datetime) -> "Offer":
        """Say that it has been counted as received already."""
        self.arrived_at, self.is_to_count = at, False
        return self
