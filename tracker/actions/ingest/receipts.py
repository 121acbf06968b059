"""Recognising resends by the senders' own ids."""

from hashlib import sha256

from tracker.actions.ingest.offer import Offer, Outcome, Result
from tracker.common import exactjson, sql


def claim(offers: list[Offer]) -> tuple[list[Offer], dict[str, list[Offer]]]:
    """Returns the offers that are new, and the resends by their receipt."""
    receipts = {
        offer: sha256(f"{offer.tracker.pk}\0{offer.alert.sender_id}".encode()).hexdigest()[:32]
        for offer in offers
        if offer.alert.sender_id is not None and not offer.released
    }
    if not receipts:
        return offers, {}
    firsts = {receipt: offer for offer, receipt in reversed(receipts.items())}
    # A claim waits for a rival that has not committed. In sorted order, two batches cannot wait for each other.
    ordered = sorted(firsts)
    claimed = sql.run(
        """
        INSERT INTO tracker_receipt (digest, alert_id) SELECT * FROM unnest(%s::uuid[], %s::bigint[])
        ON CONFLICT DO NOTHING RETURNING alert_id
        """,
        sql.array(ordered),
        sql.array(firsts[receipt].alert_id for receipt in ordered),
        prepare=True,
    )
    won = {alert_id for (alert_id,) in claimed}
    new: list[Offer] = []
    resends: dict[str, list[Offer]] = {}
    for offer in offers:
        if offer in receipts and offer.alert_id not in won:
            resends.setdefault(receipts[offer], []).append(offer)
        else:
            new.append(offer)
    return new, resends


def answer_resends(resends: dict[str, list[Offer]]) -> None:
    """Call this once the new alerts are written, since a resend may follow its original in the same batch."""
    if not resends:
        return
    traces = [
        (receipt, each.arrived_at, each.tracker.pk, each.audience_id, each.sender, each.alert.sender_id)
        for receipt, offers in resends.items()
        for each in offers
    ]
    rows = sql.run(
        """
        -- A full join is never a nested loop, which ten thousand resends could not afford.
        WITH found AS MATERIALIZED (
            SELECT encode(uuid_send(digest), 'hex') AS receipt,
                (SELECT item_id FROM tracker_alert WHERE id = alert_id) AS item_id
            FROM tracker_receipt WHERE digest = ANY(%s::uuid[])
        ), traced AS (
            INSERT INTO tracker_trace (received_at, tracker_id, audience_id, sender, outcome, names, items)
            SELECT (sent ->> 1)::timestamptz, (sent ->> 2)::bigint, coalesce(sent ->> 3, sent ->> 2)::bigint,
                sent ->> 4, 'resent', array_agg(sent ->> 5), array_agg(item_id)
            FROM jsonb_array_elements(%s::jsonb) sent FULL JOIN found ON receipt = sent ->> 0 GROUP BY 1, 2, 3, 4
        )
        SELECT * FROM found
        """,
        sql.array(resends),
        exactjson.dumps(traces),
    )
    for receipt, item_id in rows:
        for offer in resends[receipt]:
            offer.result = Result(Outcome.RESENT, item_id)
