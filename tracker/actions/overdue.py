from django.db import transaction

from tracker import catalog
from tracker.access import Access
from tracker.actions.journal import Journal
from tracker.common import clock, sql
from tracker.common.actor import Actor
from tracker.models import Item, Kind

BATCH = 1000


def mark_overdue(actor: Actor) -> int:
    """Mark each item that has outstayed its queue's TTL, once a stay. Returns how many it marked."""
    access = Access(actor)
    access.require_administrator()
    marked = 0
    for queue_id in [queue.pk for queue in access.catalog.queues.values() if queue.ttl]:
        while count := _mark_batch(actor, queue_id):
            marked += count
    return marked


@transaction.atomic
def _mark_batch(actor: Actor, queue_id: int) -> int:
    queue = catalog.hold().queues.get(queue_id)
    if queue is None or not queue.ttl:
        return 0
    # An item that is locked now is being worked or swept, and the next sweep looks at it again.
    items = list(
        Item.objects.filter(queue=queue, closed_at=None, overdue=False, entered_at__lte=clock.now() - queue.ttl)
        .select_for_update(no_key=True, skip_locked=True)
        .only("revision", "version", "head")
        .order_by("entered_at")[:BATCH]
    )
    if not items:
        return 0
    journal = Journal()
    for item in items:
        journal.append(item, Kind.OVERDUE, actor, {"queue": queue.name, "ttl": int(queue.ttl.total_seconds())})
    sql.run(
        """
        UPDATE tracker_item SET overdue = true, revision = revision + 1, head = decode(marked.head, 'hex')
        FROM unnest(%s::bigint[], %s::text[]) marked (id, head) WHERE tracker_item.id = marked.id
        """,
        sql.array(item.pk for item in items),
        sql.array(item.head.hex() for item in items),
    )
    journal.write()
    return len(items)
