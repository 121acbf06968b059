"""The one way in which an item changes queue."""

from functools import partial
from typing import Any

from tracker import blueprints, hooks
from tracker.actions import hook_faults, hooking, keys
from tracker.actions.comments import store_comment
from tracker.actions.waking import Cause, wake_item
from tracker.actions.work import Work
from tracker.models import Kind, Queue, Resolution, Tracker, Transition


def move(
    work: Work,
    target: Queue,
    *,
    transition: Transition | None = None,
    resolution: Resolution | None = None,
    comment: str = "",
    details: dict[str, Any] | None = None,
    by_alert: bool = False,
    by_app: bool = False,
) -> None:
    """The caller has authorised the move, and cleaned `comment`. `details` go into its history entry.

    A move `by_alert` counts as nobody's for four-eyes, and leaves its hooks to ingest. One `by_app` is made by the
    app that a built-in tracker belongs to, which needs no guarding from itself.
    """
    item = work.item
    tracker, source = work.catalog.trackers[item.tracker_id], work.catalog.queues[item.queue_id]
    if not by_app and (blueprint := blueprints.by_key.get(tracker.builtin)):
        asked = blueprints.Move(work.access, item, source, target, transition)
        blueprint.check(asked)
        if blueprint.moved:
            work.then(partial(blueprint.moved, asked))

    item.queue_id, item.entered_at, item.overdue = target.pk, work.journal.at, False
    item.resolution_id = resolution.pk if resolution else None
    if not by_alert:
        item.moved_by_id = hooking.person_behind(work.actor) or item.moved_by_id
    if target.is_final:
        item.closed_at, item.closed_from_id, item.standby_key = work.journal.at, source.pk, None
        if not tracker.persist_reissues:
            work.gather(keys.release_closed, item)
    elif source.is_final:
        item.closed_at = item.closed_from_id = None
        if tracker.reissues:
            work.gather(keys.reclaim, item)

    work.journal.count(item.audience_id, source.pk, -1)
    work.journal.count(item.audience_id, target.pk, +1)
    data = {
        "transition": transition.name if transition else None,
        "from": source.name,
        "to": target.name,
        "resolution": resolution.name if resolution else None,
        **(details or {}),
    }
    if comment:
        data["comment_digest"] = store_comment(work, comment).digest
    kind = Kind.REOPENED if source.is_final else Kind.TRANSITIONED
    work.record(kind, data, decisive=True)

    of_transition = transition and (transition.hooks or transition.notification_hooks)
    if not by_alert and (of_transition or (source.is_final and tracker.new_item_hooks)):
        occasion = hooking.Occasion(
            work.actor,
            tracker.name,
            item.pk,
            transition=data["transition"],
            from_queue=source.name,
            to_queue=target.name,
            resolution=data["resolution"],
            comment=comment,
            comment_seq=item.revision if comment else None,
            form=data.get("form", {}),
            reopened=source.is_final,
        )
        work.then(partial(_run_hooks, occasion, tracker, transition, reopened=source.is_final))
    wake_item(item, source.pk, work.journal, work.actor, Cause.MOVE)


def _run_hooks(occasion: hooking.Occasion, tracker: Tracker, transition: Transition | None, *, reopened: bool) -> None:
    if transition:
        occasion.require(hooks.TRANSITION, transition.hooks)
    if reopened:
        occasion.require(hooks.NEW_ITEM, tracker.new_item_hooks)
    if transition:
        occasion.attempt(hooks.NOTIFICATION, transition.notification_hooks)
        hook_faults.report(occasion.faults)
