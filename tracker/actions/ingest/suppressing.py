"""Holding back the alerts that met a suppression."""

from tracker.actions.ingest.offer import Offer, Outcome, Result
from tracker.actions.ingest.rows import ItemRow
from tracker.catalog import Catalog
from tracker.common import exactjson, sql
from tracker.models import Item
from tracker.queries.paths import hooks_lead_to_approval, reopen_target


def suppress(offers: list[Offer], holders: dict[str, ItemRow], catalog: Catalog) -> list[Offer]:
    """Keep and answer those that may be held back, and return the others. `holders` are locked."""
    queues = _queues_reached(holders, catalog)
    rows, others = [], []
    for offer in offers:
        rule = offer.suppression
        queue_id = queues.get(offer.key or "") or catalog.initial[offer.tracker.pk].pk
        # Whoever is to approve an item must see all its alerts.
        if rule is None or queue_id in catalog.approval_queues or _is_sent_for_approval(offer, holders, catalog):
            others.append(offer)
            continue
        offer.result = Result(Outcome.SUPPRESSED)
        rows.append(
            (offer.alert_id, rule.tracker_id, rule.pk, offer.arrived_at, offer.sender, offer.alert.body.decode())
        )
    sql.copy("tracker_suppressedalert (id, tracker_id, rule_id, received_at, sender, body)", rows)
    return others


def _is_sent_for_approval(offer: Offer, holders: dict[str, ItemRow], catalog: Catalog) -> bool:
    holder = holders.get(offer.key or "")
    if not offer.tracker.new_item_hooks or (holder and holder.is_open):
        return False
    return hooks_lead_to_approval(offer.tracker, exactjson.loads(offer.alert.content.payload), catalog)


def _queues_reached(holders: dict[str, ItemRow], catalog: Catalog) -> dict[str, int]:
    """By key, the queue that its item is in or would reopen to."""
    queues = {key: row.queue_id for key, row in holders.items() if row.is_open}
    closed = {row.id: key for key, row in holders.items() if not row.is_open}
    for item in Item.objects.filter(pk__in=closed).only("tracker", "queue", "closed_from"):
        if target := reopen_target(item, catalog):
            queues[closed[item.pk]] = target.pk
    return queues
