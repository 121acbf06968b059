"""The one way in which an item changes queue."""

from typing import Any

from tracker import hooks
from tracker.actions import keys
from tracker.actions.work import Work
from tracker.models import Kind, Queue, Resolution, Transition


def move(
    work: Work,
    target: Queue,
    *,
    transition: Transition | None = None,
    resolution: Resolution | None = None,
    details: dict[str, Any] | None = None,
) -> None:
    """The caller has authorised the move. `details` go into its history entry."""
    item = work.item
    tracker, source = work.catalog.trackers[item.tracker_id], work.catalog.queues[item.queue_id]
    if guard := hooks.guards.get(tracker.builtin):
        guard(hooks.Move(work.actor, item, source, target, transition))

    item.queue_id, item.entered_at, item.overdue = target.pk, work.journal.at, False
    item.resolution_id = resolution.pk if resolution else None
    if transition and not work.actor.is_system:
        item.moved_by_id = work.actor.user_id
    if target.is_final:
        item.closed_at, item.closed_from_id, item.standby_key = work.journal.at, source.pk, None
        if not tracker.persist_reissues:
            keys.release(item)
    elif source.is_final:
        item.closed_at = item.closed_from_id = None
        keys.reclaim(item, tracker)

    work.journal.count(item.audience_id, source.pk, -1)
    work.journal.count(item.audience_id, target.pk, +1)
    data = {
        "transition": transition.name if transition else None,
        "from": source.name,
        "to": target.name,
        "resolution": resolution.name if resolution else None,
        **(details or {}),
    }
    work.record(Kind.REOPENED if source.is_final else Kind.TRANSITIONED, data, decisive=True)
