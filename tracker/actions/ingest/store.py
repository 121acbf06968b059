"""One transaction of a few set-based steps, the same for one alert or ten thousand."""

from functools import partial
from typing import Any

from django.db import IntegrityError, OperationalError, transaction

from tracker import catalog as catalogs
from tracker.access import Access
from tracker.actions import keys
from tracker.actions.ingest import intake, receipts
from tracker.actions.ingest.admission import admit, reject
from tracker.actions.ingest.hooked import store_hooked
from tracker.actions.ingest.offer import Offer, Outcome, Result
from tracker.actions.ingest.released import overtaken
from tracker.actions.ingest.routing import Router, severity_of_reissue
from tracker.actions.ingest.rows import ItemRow, NewItem, insert_items, lock_holders, update_items
from tracker.actions.ingest.ruling import meet_rules
from tracker.actions.ingest.suppressing import suppress
from tracker.actions.journal import Journal
from tracker.actions.moves import move
from tracker.actions.waking import AWAKE, Cause, record_waking
from tracker.actions.work import Work
from tracker.catalog import Catalog
from tracker.common import clock, sql
from tracker.common.errors import Refusal, Unavailable
from tracker.models import Item, Kind, Severity
from tracker.models.ledger import SPAN, span_of
from tracker.queries.paths import reopen_target

_ATTEMPTS = 5


def store(offers: list[Offer]) -> None:
    """Give every offer its result."""
    # A key with no item has no row to lock, so two transactions may both set out to create it. The unique
    # constraint stops the second. That one starts again with other ingests held back, so it loses only once.
    lost_a_key = False
    for _ in range(_ATTEMPTS):
        try:
            with transaction.atomic():
                catalog = catalogs.hold()
                now, handed = clock.now(), set(offers)
                for offer in offers:
                    if offer.is_to_count:
                        offer.arrived_at = now
                admitted = admit(offers, catalog)
                admitted += meet_rules(admitted, catalog)
                # Hooks are slow, so they run before anything is locked that other trackers' alerts need.
                plain = _store_those_with_hooks(admitted, catalog, handed)
                lock = sql.locking(sql.Lock.NEW_KEYS, shared=not lost_a_key)
                intake.count(intake.places(handed, catalog), along_with=lock)
                return _store(plain, catalog)
        except IntegrityError as error:
            if "item_reissue_key" not in str(error):
                raise
            lost_a_key = True
        except OperationalError as error:
            # Hooks, these alerts' or a rival's, can lock items out of order.
            if not sql.is_deadlock(error):
                raise
    raise Unavailable("These alerts' items keep changing. Send the alerts again.")


def _store_those_with_hooks(offers: list[Offer], catalog: Catalog, handed: set[Offer]) -> list[Offer]:
    """Give every offer its key. Returns those that are left to store, with any alerts about vetoes.

    Ingest's own alerts are received like any others, and so are added to `handed`.
    """
    handed.update(offers)
    plain: list[Offer] = []
    hooked: list[Offer] = []
    for offer in offers:
        tracker, content = offer.tracker, offer.alert.content
        audience_id = offer.audience_id or tracker.id
        offer.key = (
            keys.reissue_key(tracker.id, audience_id, content.sym, content.alertkey) if tracker.reissues else None
        )
        (hooked if tracker.new_item_hooks else plain).append(offer)
    if hooked:
        vetoed = store_hooked(hooked, partial(_store, catalog=catalog))
        plain += _store_those_with_hooks(reject(vetoed, catalog), catalog, handed)
    return plain


def _store(offers: list[Offer], catalog: Catalog) -> None:
    if not offers:
        return
    for offer, alert_id in zip(offers, sql.next_ids("tracker_alert", len(offers)), strict=True):
        offer.alert_id = offer.released.pk if offer.released else alert_id
    offers, resends = receipts.claim(offers)

    keyed = _first_by_key(offers)
    holders = lock_holders(keyed)
    if any(offer.suppression for offer in offers):
        offers = suppress(offers, holders, catalog)
        keyed = _first_by_key(offers)
        holders = {key: row for key, row in holders.items() if key in keyed}
    reopened = set()
    if closed := [key for key, row in holders.items() if not row.is_open]:
        reopened = {keyed[key] for key in closed if _bring_back(holders.pop(key).id, keyed[key], catalog)}
        # Only these are read again. Another key may have gained an item since, which would be locked out of order.
        holders |= lock_holders(closed)
    _append(offers, holders, reopened, catalog)
    receipts.answer_resends(resends)


def _first_by_key(offers: list[Offer]) -> dict[str, Offer]:
    return {offer.key: offer for offer in reversed(offers) if offer.key}


def _bring_back(item_id: int, offer: Offer, catalog: Catalog) -> bool:
    """Reopen a closed item that kept its key. Where that is not allowed, it gives the key up."""
    item = Item.objects.get(pk=item_id)
    if target := reopen_target(item, catalog):
        offer.way = catalog.queues[item.queue_id].name, target.name
        try:
            work = Work(Access(offer.actor, catalog), item)
            move(work, target, by_alert=True)
        except Refusal:
            pass
        else:
            work.save()
            return True
    keys.release(item)
    return False


def _append(offers: list[Offer], holders: dict[str, ItemRow], reopened: set[Offer], catalog: Catalog) -> None:
    """Apply the alerts in order to the locked and the new items, in memory, and then write everything."""
    if not offers:
        return
    existing = list(holders.values())
    asleep = [item for item in existing if item.snoozed]
    new_ids = iter(sql.next_ids("tracker_item", len({o.key or o for o in offers if o.key not in holders})))
    journal = Journal()
    router, outdated = Router(catalog, journal), overtaken(offers, holders)
    created, alerts = [], []
    span_start = span_of(journal.at)
    span_end = span_start + SPAN
    for offer in offers:
        tracker, alert = offer.tracker, offer.alert
        item = holders.get(offer.key) if offer.key else None
        if item is None:
            outcome, queue = Outcome.CREATED, catalog.initial[tracker.id]
            item = NewItem(next(new_ids), offer.audience_id or tracker.id, queue, alert.content, key=offer.key)
            created.append(item)
            offer.way = None, queue.name
            if offer.key:
                holders[offer.key] = item
            data = {
                "alert_digest": alert.digest,
                "queue": queue.name,
                "severity": alert.content.severity_name,
            }
            journal.append(item, Kind.CREATED, offer.actor, _with_origin(offer, data))
            seq = item.revision
            if offer.routing:
                router.route(item, offer.routing)
        else:
            outcome = Outcome.REOPENED if offer in reopened else Outcome.REISSUED
            seq = _reissue(item, offer, journal, replaces=tracker.use_reissue_data and offer not in outdated)
        offer.result = Result(outcome, item.id)
        alerts.append(
            (
                offer.alert_id,
                tracker.id,
                item.id,
                seq,
                offer.released.received_at if offer.released else journal.stamp,
                None if offer.released or span_start <= offer.arrived_at < span_end else offer.arrived_at,
                outcome,
                offer.sender,
                alert.body.decode(),
            )
        )
    insert_items(created, journal, from_alerts=True)
    update_items(existing, journal)
    if woken := [item.id for item in asleep if not item.snoozed]:
        Item.objects.filter(pk__in=woken).update(**AWAKE)
    sql.copy("tracker_alert (id, tracker_id, item_id, seq, received_at, arrived_at, outcome, sender, body)", alerts)
    journal.write()


def _with_origin(offer: Offer, data: dict[str, Any]) -> dict[str, Any]:
    """A released alert's entry is made by whoever releases it, and so must say who sent it, and when."""
    if held := offer.released:
        data["released"] = {"rule": held.rule.name, "sender": held.sender, "received_at": held.received_at}
    return data


def _reissue(item: ItemRow, offer: Offer, journal: Journal, *, replaces: bool) -> int:
    """Returns the seq of the alert's history entry."""
    content = offer.alert.content
    item.issue_count += 1
    if replaces:
        item.content = content
    data = {"alert_digest": offer.alert.digest, "issue_count": item.issue_count, "replaces": replaces}
    journal.append(item, Kind.REISSUED, offer.actor, _with_origin(offer, data))
    seq = item.revision
    severity = severity_of_reissue(offer) if offer.routing else content.severity
    if rises := severity > item.severity:
        rise = {"from": Severity(item.severity).label, "to": Severity(severity).label}
        item.severity, item.version = severity, item.version + 1
        journal.append(item, Kind.SEVERITY_RAISED, offer.actor, rise)
    if item.snoozed and (rises or item.wakes_on_alert):
        record_waking(item, item.queue_id, journal, offer.actor, Cause.SEVERITY if rises else Cause.ALERT)
    return seq
