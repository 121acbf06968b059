"""Marking items that have outstayed their queue's TTL, and running its hooks."""

import time
from contextlib import suppress

from django.db import transaction

from tracker import business_hours, catalog, hooks
from tracker.access import Access
from tracker.actions import hook_faults
from tracker.actions.hooking import Occasion, Vetoed
from tracker.actions.journal import Journal
from tracker.actions.waking import AWAKE, Cause, wake_item
from tracker.catalog import Catalog
from tracker.common import clock
from tracker.common.actor import Actor
from tracker.common.saving import save_changed
from tracker.models import Item, Kind, Queue

BATCH = 1000
# A backlog must not keep a worker from its other tasks. The next sweep goes on with it.
SWEEP_SECONDS = 4


def mark_overdue(actor: Actor) -> int:
    """Mark each item that has outstayed its queue's TTL, once a stay. Returns how many it marked."""
    access = Access(actor)
    access.require_administrator()
    marked, end = 0, time.monotonic() + SWEEP_SECONDS
    busy = [queue.pk for queue in access.catalog.queues.values() if queue.ttl]
    # Queues take turns, so that a backlog in one does not hold up the others.
    while busy:
        counts = {queue_id: _mark_batch(actor, queue_id) for queue_id in busy}
        marked += sum(counts.values())
        busy = [queue_id for queue_id, count in counts.items() if count and time.monotonic() < end]
    return marked


@transaction.atomic
def _mark_batch(actor: Actor, queue_id: int) -> int:
    known = catalog.hold()
    queue = known.queues.get(queue_id)
    if queue is None or not queue.ttl or not (items := _lock_due(queue, known)):
        return 0
    journal, stored = Journal(), [(item, dict(vars(item))) for item in items]
    for item in items:
        item.overdue = True
        journal.append(item, Kind.OVERDUE, actor, {"queue": queue.name, "ttl": int(queue.ttl.total_seconds())})
        wake_item(item, queue.pk, journal, actor, Cause.OVERDUE)
    save_changed(stored)
    journal.write()
    if queue.ttl_hooks:
        (item,) = items
        occasion = Occasion(actor, known.trackers[queue.tracker_id].name, item.pk, from_queue=queue.name)
        # Time having passed cannot be vetoed. A veto only stops the hooks that follow.
        with suppress(Vetoed):
            occasion.attempt(hooks.TTL, queue.ttl_hooks)
        hook_faults.report(occasion.faults)
    return len(items)


def _lock_due(queue: Queue, known: Catalog) -> list[Item]:
    assert queue.ttl
    now = clock.now()
    calendar = known.calendars.get(queue.calendar_id)
    latest = business_hours.go_back(calendar, now, queue.ttl) if calendar else now - queue.ttl
    if latest is None:
        return []
    # Hooks may lock other items, so each item that has them gets a transaction of its own.
    size = 1 if queue.ttl_hooks else BATCH
    # An item that is locked now is being worked or swept, and the next sweep looks at it again.
    return list(
        Item.objects.filter(queue=queue, closed_at=None, overdue=False, entered_at__lte=latest)
        .select_for_update(no_key=True, skip_locked=True)
        .only("revision", "version", "head", "audience", "overdue", *AWAKE)
        .order_by("entered_at")[:size]
    )
