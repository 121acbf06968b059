"""Which item takes a key's reissues: the newest open one, or a closed one where the tracker persists them."""

from contextlib import suppress
from hashlib import sha256
from uuid import UUID

from django.db import IntegrityError, transaction
from django.db.models import Case, When

from tracker.common import sql
from tracker.models import Item, Tracker


def reissue_key(tracker_id: int, audience_id: int, sym: str, alertkey: str) -> str:
    # An alert for one audience must never reach the item of another.
    place = tracker_id if audience_id == tracker_id else f"{tracker_id}/{audience_id}"
    # Neither text can hold NUL, so no two pairs run together.
    return sha256(f"{place}\0{sym}\0{alertkey}".encode()).hexdigest()[:32]


def release(*items: Item) -> None:
    """Locked items stop taking reissues, and the newest open item with each key takes over."""
    for item in items:
        item.reissue_key = item.standby_key = None
    # From the rows, since an item may have been handed its key after it was read.
    freed = sql.run(
        """
        UPDATE tracker_item item SET reissue_key = NULL, standby_key = NULL FROM tracker_item old
        WHERE item.id = ANY(%s::bigint[]) AND old.id = item.id AND num_nonnulls(old.reissue_key, old.standby_key) > 0
        RETURNING old.reissue_key
        """,
        sql.array(item.pk for item in items),
    )
    if keys := [key for (key,) in freed if key]:
        # Without the sum, the planner may walk every item by its id in search of an heir.
        sql.run(
            """
            UPDATE tracker_item SET reissue_key = standby_key, standby_key = NULL WHERE id = ANY(ARRAY(
                SELECT heir.id FROM unnest(%s::uuid[]) freed, LATERAL (
                    SELECT id FROM tracker_item WHERE standby_key = freed ORDER BY id + 0 DESC LIMIT 1 FOR NO KEY UPDATE
                ) heir
            ))
            """,
            sql.array(keys),
        )


def release_closed(items: list[Item]) -> None:
    release(*(item for item in items if not item.is_open))


def reclaim(items: list[Item]) -> None:
    """Locked items that have been reopened take their keys back, unless newer items hold them."""
    keyless = [item for item in items if item.is_open and item.last_alert_at and item.reissue_key is None]
    keys = {item: UUID(reissue_key(item.tracker_id, item.audience_id, item.sym, item.alertkey)) for item in keyless}
    while keys:
        # It fails if an alert made a new item with one of these keys in the meantime.
        with suppress(IntegrityError), transaction.atomic():
            _reclaim(keys)
            return


def _reclaim(keys: dict[Item, UUID]) -> None:
    holding = Item.objects.filter(reissue_key__in=keys.values()).select_for_update().order_by("pk")
    holders = dict(holding.values_list("reissue_key", "pk"))
    newest = dict(holders)
    for item, key in keys.items():
        newest[key] = max(newest.get(key, 0), item.pk)
    Item.objects.filter(pk__in=[pk for key, pk in holders.items() if newest[key] != pk]).update(
        reissue_key=None, standby_key=Case(When(closed_at=None, then="reissue_key"))
    )
    sql.run(
        """
        UPDATE tracker_item SET reissue_key = CASE WHEN id = holder THEN key END,
            standby_key = CASE WHEN id <> holder THEN key END
        FROM unnest(%s::bigint[], %s::uuid[], %s::bigint[]) keyed (item, key, holder) WHERE id = item
        """,
        sql.array(item.pk for item in keys),
        sql.array(key.hex for key in keys.values()),
        sql.array(newest[key] for key in keys.values()),
    )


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
