"""Alerts for trackers with new-item hooks. A list has the effect of its alerts sent one after another."""

from collections.abc import Callable

from django.db import transaction

from tracker import hooks
from tracker.actions import hook_faults
from tracker.actions.hooking import Occasion, Vetoed
from tracker.actions.ingest.offer import Offer, Outcome
from tracker.actions.ingest.rows import lock_holders
from tracker.common import sql
from tracker.common.errors import Refusal

Store = Callable[[list[Offer]], None]


def store_hooked(offers: list[Offer], store: Store) -> list[tuple[Offer, Refusal]]:
    """`store` writes alerts and knows no hooks. Returns the vetoed ones, of which nothing is written."""
    # Keys and ids are claimed here in the order sent, so two lists for one tracker could wait for each other.
    for tracker_id in sorted({offer.tracker.pk for offer in offers}):
        sql.run("SELECT pg_advisory_xact_lock(%s::int, %s::int)", sql.Lock.HOOKED_TRACKER.value, tracker_id)
    batch, held = _Batch(store), _held_by_open_items(offers)
    reissues: list[Offer] = []
    for offer in offers:
        if offer.key in held:
            reissues.append(offer)
            continue
        batch.store_together(reissues)
        reissues = []
        if batch.store_alone(offer) and offer.key:
            held.add(offer.key)
    batch.store_together(reissues)
    hook_faults.report(batch.faults)
    return batch.vetoed


def _held_by_open_items(offers: list[Offer]) -> set[str]:
    return {key for key, row in lock_holders({offer.key for offer in offers if offer.key}).items() if row.is_open}


class _Batch:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.vetoed: list[tuple[Offer, Refusal]] = []
        self.faults: list[hook_faults.Fault] = []

    def store_together(self, offers: list[Offer]) -> None:
        """Reissues of open items run no hook. But a hook may have closed such an item since."""
        held = _held_by_open_items(offers)
        self._store([offer for offer in offers if offer.key in held])
        for offer in offers:
            if offer.key not in held:
                self.store_alone(offer)

    def store_alone(self, offer: Offer) -> bool:
        """Returns whether it was let in."""
        try:
            with transaction.atomic():
                self._store([offer])
                if offer.result.outcome in (Outcome.CREATED, Outcome.REOPENED):
                    self._run_hooks(offer)
        except Vetoed as veto:
            self.vetoed.append((offer, veto.with_traceback(None)))
            return False
        return True

    def _run_hooks(self, offer: Offer) -> None:
        tracker, (outcome, item_id, _), (source, target) = offer.tracker, offer.result, offer.way
        assert item_id is not None
        reopened = outcome == Outcome.REOPENED
        occasion = Occasion(
            offer.actor,
            tracker.name,
            item_id,
            by_alert=True,
            from_queue=source,
            to_queue=target,
            reopened=reopened,
            closed_item_reissue=reopened,
        )
        try:
            occasion.attempt(hooks.NEW_ITEM, tracker.new_item_hooks)
        except Vetoed:
            # A rejection is itself told by an alert on a built-in tracker.
            if not tracker.builtin:
                raise
        self.faults += occasion.faults
