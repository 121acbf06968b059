"""Taking alerts in. Every source comes through `ingest`."""

from collections.abc import Sequence

from django.db import connection, transaction

from tracker import catalog
from tracker.access import Access
from tracker.actions.hooking import inside_hook
from tracker.actions.ingest.offer import Offer, Outcome, Result
from tracker.actions.ingest.store import store
from tracker.common.actor import Actor
from tracker.common.errors import Forbidden, Refusal, TooLarge, Unauthenticated
from tracker.common.sharing import SharedRun

__all__ = ["MAX_ALERTS", "Outcome", "Result", "ingest", "reject_unreadable"]

MAX_ALERTS = 10_000

# Concurrent calls share a transaction. That spares small ones its fixed cost, and spares large ones waiting for each
# other's items. They go in two lanes, so that a flood of batches holds up no single alert.
_SMALL = 20
_store_small, _store_large = SharedRun(store, patience=0.008), SharedRun(store)
# Hooks take far longer than storing does, and must hold up no tracker that has none.
_store_small_hooked, _store_large_hooked = SharedRun(store), SharedRun(store)
# Their lists commit in parts, since people wait for a transaction's items, and a change of configuration for its end.
_HOOKED_TOGETHER = 100


def ingest(
    actor: Actor, alerts: Sequence[bytes], *, dry_run: bool = False, audience_id: int | None = None
) -> list[Result]:
    """Store alerts, each given as JSON, and return their results in order. A bad one costs no others.

    `audience_id` lets another app choose who sees the items that it raises on its built-in tracker.
    """
    if len(alerts) > MAX_ALERTS:
        raise TooLarge(f"A list holds at most {MAX_ALERTS:,} alerts.", code="too_many_alerts")
    if audience_id is not None and not actor.is_system:
        raise Forbidden("Only the product chooses an item's audience.")
    if not alerts:
        Access(actor).require_write()
        return []
    return _offer([Offer(actor, raw, audience_id) for raw in alerts], dry_run)


def reject_unreadable(actor: Actor, raw: bytes, fault: Refusal, sent_to: str = "") -> Result:
    """Keep a body that could not even be cut into alerts, as one rejected alert."""
    return _offer([Offer(actor, raw, fault=fault, sent_to=sent_to)], dry_run=False)[0]


def _offer(offers: list[Offer], dry_run: bool) -> list[Result]:
    if dry_run:
        with transaction.atomic():
            store(offers)
            transaction.set_rollback(True)
    elif connection.in_atomic_block or inside_hook():
        store(offers)
    elif _meet_hooks(offers):
        lane = _store_small_hooked if len(offers) <= _SMALL else _store_large_hooked
        for start in range(0, len(offers), _HOOKED_TOGETHER):
            lane(offers[start : start + _HOOKED_TOGETHER])
    else:
        (_store_small if len(offers) <= _SMALL else _store_large)(offers)
    results = [offer.result for offer in offers]
    if isinstance(results[0].refusal, Unauthenticated):
        raise results[0].refusal
    return results


def _meet_hooks(offers: list[Offer]) -> bool:
    trackers = catalog.unsafe_last_seen().trackers_by_name
    named = {offer.alert.tracker for offer in offers if not offer.fault}
    return any(trackers[name].new_item_hooks for name in named & trackers.keys())
