"""Marking items that have outstayed their queue's TTL, and running its hooks."""

import time
from contextlib import suppress
from functools import partial

from django.db import transaction

from tracker import business_hours, catalog, hooks
from tracker.access import Access
from tracker.actions import hook_faults, memory
from tracker.actions.hooking import Occasion, Vetoed
from tracker.actions.journal import Journal
from tracker.actions.waking import Cause, wake_item
from tracker.actions.work import Work, save_together
from tracker.catalog import Catalog
from tracker.common import clock, sql
from tracker.common.actor import Actor
from tracker.models import Item, Kind, Queue

BATCH = 1000
_HOOKED_TOGETHER = 100
# A backlog must not keep a worker from its other tasks. The next sweep goes on with it.
SWEEP_SECONDS = 4


def mark_overdue(actor: Actor) -> int:
    """Mark each item that has outstayed its queue's TTL, once a stay. Returns how many it marked."""
    access = Access(actor)
    access.require_administrator()
    marked, end = 0, time.monotonic() + SWEEP_SECONDS
    busy = _with_old_items(access.catalog)
    singly: set[int] = set()
    # Queues take turns, so that a backlog in one does not hold up the others.
    while busy:
        counts = {queue_id: _mark_batch(actor, queue_id, singly) for queue_id in busy}
        marked += sum(counts.values())
        busy = [queue_id for queue_id, count in counts.items() if count and time.monotonic() < end]
    return marked


def _with_old_items(known: Catalog) -> list[int]:
    """The queues that may have something due. Business hours never pass faster than the clock does."""
    now = clock.now()
    latest = {queue.pk: now - queue.ttl for queue in known.queues.values() if queue.ttl}
    rows = sql.run(
        """
        SELECT queue FROM unnest(%s::bigint[], %s::timestamptz[]) given (queue, latest)
        WHERE latest >= (
            SELECT min(entered_at) FROM tracker_item WHERE queue_id = queue AND closed_at IS NULL AND NOT overdue
        )
        """,
        list(latest),
        list(latest.values()),
    )
    return [queue_id for (queue_id,) in rows]


def _mark_batch(actor: Actor, queue_id: int, singly: set[int]) -> int:
    """`singly` gains the queues whose hooks need the database. They may lock other items, so each goes alone."""
    if queue_id not in singly:
        with suppress(*memory.NOT_POSSIBLE):
            return _mark(actor, queue_id, _HOOKED_TOGETHER)
        singly.add(queue_id)
    return _mark(actor, queue_id, 1)


@transaction.atomic
def _mark(actor: Actor, queue_id: int, most_hooked: int) -> int:
    known = catalog.hold()
    queue = known.queues.get(queue_id)
    if queue is None or not queue.ttl or not (items := _lock_due(queue, known, most_hooked)):
        return 0
    access, journal = Access(actor, known), Journal()
    works = [Work(access, item, journal) for item in items]
    faults: list[hook_faults.Fault] = []
    for work in works:
        work.item.overdue = True
        work.record(Kind.OVERDUE, {"queue": queue.name, "ttl": int(queue.ttl.total_seconds())})
        wake_item(work.item, queue.pk, journal, actor, Cause.OVERDUE)
        if queue.ttl_hooks:
            work.then(partial(_run_hooks, work, queue, faults))
            if len(works) > 1:
                work.settle()
    save_together(works)
    hook_faults.report(faults)
    return len(items)


def _run_hooks(work: Work, queue: Queue, faults: list[hook_faults.Fault]) -> None:
    occasion = Occasion(work.actor, queue.tracker.name, work.item.pk, from_queue=queue.name)
    # Time having passed cannot be vetoed. A veto only stops the hooks that follow.
    with suppress(Vetoed):
        occasion.attempt(hooks.TTL, queue.ttl_hooks)
    faults += occasion.faults


def _lock_due(queue: Queue, known: Catalog, most_hooked: int) -> list[Item]:
    assert queue.ttl
    now = clock.now()
    calendar = known.calendars.get(queue.calendar_id)
    latest = business_hours.go_back(calendar, now, queue.ttl) if calendar else now - queue.ttl
    if latest is None:
        return []
    # An item that is locked now is being worked or swept, and the next sweep looks at it again.
    due = (
        Item.objects.filter(queue=queue, closed_at=None, overdue=False, entered_at__lte=latest)
        .select_for_update(no_key=True, skip_locked=True)
        .order_by("entered_at")
    )
    return list(due[:most_hooked] if queue.ttl_hooks else due.defer("summary", "payload", "edits")[:BATCH])
