"""Which item takes a key's reissues: the newest open one, or a closed one where the tracker persists them."""

from hashlib import sha256
from uuid import UUID

from django.db import IntegrityError, transaction

from tracker.common import sql
from tracker.models import Item, Tracker


def reissue_key(tracker_id: int, audience_id: int, sym: str, alertkey: str) -> str:
    # An alert for one audience must never reach the item of another.
    place = tracker_id if audience_id == tracker_id else f"{tracker_id}/{audience_id}"
    # Neither text can hold NUL, so no two pairs run together.
    return sha256(f"{place}\0{sym}\0{alertkey}".encode()).hexdigest()[:32]


def release(item: Item) -> None:
    """A locked item stops taking reissues, and the newest open item with its key takes over."""
    item.reissue_key = item.standby_key = None
    # From the row and to the row at once, since items that are closed together hand the key on among themselves.
    ((key,),) = sql.run(
        """
        UPDATE tracker_item item SET reissue_key = NULL, standby_key = NULL
        FROM tracker_item old WHERE item.id = %s AND old.id = item.id RETURNING old.reissue_key
        """,
        item.pk,
    )
    if key:
        # Without the sum, the planner may walk every item by its id in search of an heir.
        sql.run(
            """
            UPDATE tracker_item SET reissue_key = standby_key, standby_key = NULL WHERE id = (
                SELECT id FROM tracker_item WHERE standby_key = %s ORDER BY id + 0 DESC LIMIT 1 FOR NO KEY UPDATE
            )
            """,
            key,
        )


def reclaim(item: Item, tracker: Tracker) -> None:
    """A locked item that is being reopened takes its key back, unless a newer item holds it."""
    if not tracker.reissues or item.last_alert_at is None or item.reissue_key is not None:
        return
    key = UUID(reissue_key(tracker.pk, item.audience_id, item.sym, item.alertkey))
    while True:
        holder = Item.objects.filter(reissue_key=key).select_for_update().only("closed_at").first()
        if holder and holder.pk > item.pk:
            item.standby_key = key
            return
        if holder:
            standby = key if holder.is_open else None
            Item.objects.filter(pk=holder.pk).update(reissue_key=None, standby_key=standby)
        try:
            with transaction.atomic():
                Item.objects.filter(pk=item.pk).update(reissue_key=key)
        except IntegrityError:
            continue  # An alert made a new item with this key in the meantime.
        item.reissue_key = key
        return


def rekey(tracker: Tracker) -> None:
    """Bring keys into line with a tracker's reissue settings. The caller holds `catalog.lock_for_change`."""
    items = Item.objects.filter(tracker=tracker)
    if not tracker.reissues:
        items.exclude(reissue_key=None, standby_key=None).update(reissue_key=None, standby_key=None)
        return
    if not tracker.persist_reissues:
        items.exclude(closed_at=None).exclude(reissue_key=None).update(reissue_key=None)
    keyless = items.filter(closed_at=None, reissue_key=None, standby_key=None).exclude(last_alert_at=None)
    while batch := list(keyless.values_list("pk", "audience", "sym", "alertkey")[:50_000]):
        sql.run(
            """
            UPDATE tracker_item SET standby_key = keyed.key
            FROM unnest(%s::bigint[], %s::uuid[]) keyed (id, key) WHERE tracker_item.id = keyed.id
            """,
            sql.array(row[0] for row in batch),
            sql.array(reissue_key(tracker.pk, *row[1:]) for row in batch),
        )
    sql.run(
        """
        UPDATE tracker_item SET reissue_key = standby_key, standby_key = NULL WHERE id IN (
            SELECT max(id) FROM tracker_item waiting
            WHERE tracker_id = %s AND standby_key IS NOT NULL
                AND NOT EXISTS (SELECT FROM tracker_item WHERE reissue_key = waiting.standby_key)
            GROUP BY standby_key
        )
        """,
        tracker.pk,
    )
