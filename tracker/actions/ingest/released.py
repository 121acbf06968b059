"""Suppressed alerts on their way in again."""

from tracker.actions.ingest.alert import Content, ParsedAlert
from tracker.actions.ingest.offer import Offer
from tracker.actions.ingest.rows import ItemRow
from tracker.common import exactjson, sql
from tracker.common.actor import Actor
from tracker.models import Alert, Tracker
from tracker.models.rules import SuppressedAlert


def offer_again(actor: Actor, tracker: Tracker, held: SuppressedAlert) -> Offer:
    """`actor` releases it. It was admitted when it arrived, and its sender's id was claimed then."""
    raw = exactjson.encode({"tracker": tracker.name, **exactjson.loads(held.body)})
    offer = Offer(actor, raw, alert=ParsedAlert(raw, admitted=True))
    offer.tracker, offer.released, offer.sender = tracker, held, held.sender
    return offer.counted(held.received_at)


def content_of(alert: Alert | SuppressedAlert) -> Content:
    kept = exactjson.loads(alert.body)
    return Content(kept["sym"], kept["alertkey"], kept["severity"], kept["summary"], kept["payload"])


def overtaken(offers: list[Offer], holders: dict[str, ItemRow]) -> set[Offer]:
    """The released alerts whose data must not replace their item's, since it has had a later alert."""
    late = {
        offer: holders[offer.key].id
        for offer in offers
        if offer.released and offer.tracker.use_reissue_data and offer.key in holders
    }
    if not late:
        return set()
    query = "SELECT item_id, max(id) FROM tracker_alert WHERE item_id = ANY(%s::bigint[]) GROUP BY item_id"
    newest = dict(sql.run(query, sql.array(set(late.values()))))
    return {offer for offer, item_id in late.items() if offer.alert_id < newest.get(item_id, 0)}
