"""Alerts for trackers with new-item hooks. A list has the effect of its alerts sent one after another."""

from collections.abc import Callable
from functools import partial

from django.db import transaction

from tracker import hooks
from tracker.access import Access
from tracker.actions import hook_faults, memory
from tracker.actions.hooking import Occasion, Vetoed
from tracker.actions.ingest.offer import Offer, Outcome
from tracker.actions.ingest.rows import lock_holders
from tracker.actions.journal import Journal
from tracker.actions.work import MOST_TOGETHER, Work, save_together
from tracker.common import sql
from tracker.common.actor import Actor
from tracker.common.errors import Refusal
from tracker.models import Item

Store = Callable[[list[Offer]], None]

_INGEST = Actor.system("ingest")


def store_hooked(offers: list[Offer], store: Store) -> list[tuple[Offer, Refusal]]:
    """`store` writes alerts and knows no hooks. Returns the vetoed ones, of which nothing is written."""
    # Keys and ids are not claimed in one sorted step here, so two lists for one tracker could wait for each other.
    for tracker_id in sorted({offer.tracker.pk for offer in offers}):
        sql.run("SELECT pg_advisory_xact_lock(%s::int, %s::int)", sql.Lock.HOOKED_TRACKER.value, tracker_id)
    vetoed: dict[Offer, Refusal] = {}
    faults = []
    for start in range(0, len(offers), MOST_TOGETHER):
        some = offers[start : start + MOST_TOGETHER]
        batch = _in_memory(some, store) or _one_by_one(some, store)
        vetoed |= batch.vetoed
        faults += batch.faults
    hook_faults.report(faults)
    return [(offer, vetoed[offer]) for offer in offers if offer in vetoed]


def _in_memory(offers: list[Offer], store: Store) -> "_Batch | None":
    """None if a hook needs the database, and then nothing is written."""
    if len(offers) == 1:
        return None
    batch = _Batch(store)
    try:
        with transaction.atomic():
            while offers:
                wave, offers = _independent(offers)
                batch.store_wave(wave)
    except memory.NOT_POSSIBLE:
        return None
    return batch


def _independent(offers: list[Offer]) -> tuple[list[Offer], list[Offer]]:
    """Those whose fate no hook of an earlier one can change, and those that must wait for such hooks."""
    held = _held_by_open_items(offers)
    wave: list[Offer] = []
    rest: list[Offer] = []
    undecided: set[object] = set()
    for offer in offers:
        sender_id = offer.alert.sender_id
        claims = {offer.key, None if sender_id is None else (offer.tracker.pk, sender_id)} - {None}
        waits = not undecided.isdisjoint(claims)
        (rest if waits else wave).append(offer)
        if waits or offer.key not in held:
            undecided |= claims
    return wave, rest


def _one_by_one(offers: list[Offer], store: Store) -> "_Batch":
    batch, held = _Batch(store), _held_by_open_items(offers)
    reissues: list[Offer] = []
    for offer in offers:
        if offer.key in held:
            reissues.append(offer)
            continue
        batch.store_reissues(reissues)
        reissues = []
        if batch.store_alone(offer) and offer.key:
            held.add(offer.key)
    batch.store_reissues(reissues)
    return batch


def _held_by_open_items(offers: list[Offer]) -> set[str]:
    return {key for key, row in lock_holders({offer.key for offer in offers if offer.key}).items() if row.is_open}


def _has_hooks_to_run(offer: Offer) -> bool:
    return offer.result.outcome in (Outcome.CREATED, Outcome.REOPENED)


class _Batch:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.vetoed: dict[Offer, Refusal] = {}
        self.faults: list[hook_faults.Fault] = []

    def store_wave(self, offers: list[Offer]) -> None:
        """Vetoes undo the whole wave, which is then stored again without them."""
        known_faults = len(self.faults)
        while offers:
            with transaction.atomic():
                self._store(offers)
                works = self._settle([offer for offer in offers if _has_hooks_to_run(offer)])
                if self.vetoed.keys().isdisjoint(offers):
                    save_together(works)
                    return
                transaction.set_rollback(True)
            del self.faults[known_faults:]
            offers = [offer for offer in offers if offer not in self.vetoed]

    def _settle(self, offers: list[Offer]) -> list[Work]:
        if not offers:
            return []
        items = Item.objects.in_bulk([offer.result.item for offer in offers])
        access, journal = Access(_INGEST), Journal()
        works = [Work(access, items[offer.result.item], journal) for offer in offers]
        for offer, work in zip(offers, works, strict=True):
            work.then(partial(self._run_hooks, offer))
            try:
                work.settle()
            except Vetoed as veto:
                self.vetoed[offer] = veto.with_traceback(None)
        return works

    def store_reissues(self, offers: list[Offer]) -> None:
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
                if _has_hooks_to_run(offer):
                    self._run_hooks(offer)
        except Vetoed as veto:
            self.vetoed[offer] = veto.with_traceback(None)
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
