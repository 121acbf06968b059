"""Which offers go on, and what becomes of the others."""

from collections import defaultdict
from typing import Any

from tracker.access import Access
from tracker.actions.builtin import SYSTEM
from tracker.actions.ingest.offer import Offer, Outcome, Result
from tracker.catalog import Catalog
from tracker.common import clock, exactjson, sql
from tracker.common.actor import Actor
from tracker.common.errors import Conflict, Forbidden, Refusal, Unauthenticated
from tracker.models import Grant, Tracker

_INGEST = Actor.system("ingest")


def admit(offers: list[Offer], catalog: Catalog) -> list[Offer]:
    """Returns the offers to store. The rejected ones are answered and kept, and alerts about them are added."""
    verdicts: dict[tuple[Actor, str | None], Tracker | Refusal | None] = {}
    admitted, rejected = [], []
    for offer in offers:
        if offer.released:
            admitted.append(offer)
            continue
        question = offer.actor, None if offer.fault else offer.alert.tracker
        if question not in verdicts:
            verdicts[question] = tracker_or_refusal(*question, catalog)
        verdict = verdicts[question] or offer.fault
        if isinstance(verdict, Tracker):
            offer.tracker = verdict
            admitted.append(offer)
            continue
        assert verdict
        rejected.append((offer, verdict))
    return admitted + reject(rejected, catalog)


def reject(rejected: list[tuple[Offer, Refusal]], catalog: Catalog) -> list[Offer]:
    """Answer and keep these offers. Returns the alerts about them, for the caller to store."""
    for offer, refusal in rejected:
        offer.result = Result(Outcome.REJECTED, refusal=refusal)
        offer.is_to_count &= not isinstance(refusal, Unauthenticated)
    # Whoever has no valid credentials can store nothing, not even a rejection.
    kept = [(offer, refusal) for offer, refusal in rejected if not isinstance(refusal, Unauthenticated)]
    return _keep(kept, catalog) if kept else []


def tracker_or_refusal(actor: Actor, name: str | None, catalog: Catalog) -> Tracker | Refusal | None:
    try:
        access = Access(actor, catalog)
        access.require_write()
        if name is None:
            return None
        tracker = access.tracker(name)
    except Refusal as refusal:
        return refusal.with_traceback(None)
    # Not just any part of the system: an import is one, and passes on whatever a file says.
    if tracker.builtin and actor != Actor.system(tracker.builtin):
        return Forbidden(f"{name} is built in: only the product raises alerts on it.")
    if not access.holds(Grant.RAISE, tracker.pk):
        return Forbidden(f"You may not post alerts to {name}.")
    if not tracker.active:
        return Conflict(f"{name} is inactive, and takes no new alerts.", code="tracker_inactive")
    return tracker


def _keep(rejected: list[tuple[Offer, Refusal]], catalog: Catalog) -> list[Offer]:
    """Store the rejected bytes. Returns one alert for administrators for each sender and cause."""
    ids = sql.next_ids("tracker_rejectedalert", len(rejected))
    rows = []
    causes: dict[tuple[str, str], list[tuple[int, str]]] = defaultdict(list)
    for pk, (offer, refusal) in zip(ids, rejected, strict=True):
        # A cause can quote the very text that cannot be stored.
        detail = refusal.detail.replace("\0", "\\0")
        address = offer.sent_to.replace("\0", "\\0"), *offer.address(catalog)
        rows.append(
            (pk, offer.arrived_at, offer.sender, *address, refusal.code, detail, offer.raw, bool(offer.released))
        )
        causes[offer.sender, refusal.code].append((pk, detail))
    columns = "id, received_at, sender, tracker, addressed_id, audience_id, code, detail, raw, on_release"
    sql.copy(f"tracker_rejectedalert ({columns})", rows)

    notices = []
    for (sender, code), kept in causes.items():
        last_id, detail = kept[-1]
        payload = {"code": code, "detail": detail, "rejected_together": len(kept), "rejected_alert": last_id}
        summary = f"Alerts from {sender} are being rejected: {detail}"
        notices.append(notice(catalog, sender, f"rejected:{code}", summary, payload))
    return notices


def notice(catalog: Catalog, sym: str, alertkey: str, summary: str, payload: dict[str, Any]) -> Offer:
    """An alert for administrators, admitted already."""
    system = catalog.builtin[SYSTEM]
    alert = {"sym": sym, "alertkey": alertkey, "severity": "high", "summary": summary, "payload": payload}
    offer = Offer(_INGEST, exactjson.encode({"tracker": system.name, **alert}))
    offer.tracker, offer.arrived_at = system, clock.now()
    return offer
