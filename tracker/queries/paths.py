"""Where an item can go from its queue, and whether this actor may take it there."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from tracker import blueprints
from tracker.access import Access
from tracker.catalog import Catalog
from tracker.common import exactjson
from tracker.common.errors import Forbidden, Refusal
from tracker.models import Item, Queue, Resolution, Tracker, Transition


class Path(NamedTuple):
    transition: Transition
    target: Queue
    resolutions: list[Resolution]
    refusal: Refusal | None


def reopen_target(item: Item, catalog: Catalog) -> Queue | None:
    """Where a closed item reopens, if its queue allows that."""
    queue = catalog.queues[item.queue_id]
    if queue.reopen == Queue.Reopen.NEVER:
        return None
    by_mode: dict[str, int | None] = {
        Queue.Reopen.PREVIOUS: item.closed_from_id,
        Queue.Reopen.NAMED: queue.reopen_queue_id,
    }
    target = catalog.queues.get(by_mode.get(queue.reopen) or 0)
    # The queue that an item was closed from may have been made final since.
    return target if target and not target.is_final else catalog.initial[item.tracker_id]


def ways_from(item: Item, catalog: Catalog) -> Iterator[tuple[Transition, Queue]]:
    """The transitions out of the item's queue, whoever may make them, each with where it leads."""
    for transition in catalog.transitions_of[item.tracker_id]:
        if transition.is_reopen and catalog.queues[item.queue_id].is_final:
            if target := reopen_target(item, catalog):
                yield transition, target
        elif transition.from_queue_id == item.queue_id and transition.to_queue_id:
            yield transition, catalog.queues[transition.to_queue_id]


def hooks_lead_to_approval(tracker: Tracker, payload: dict[str, Any], catalog: Catalog) -> bool:
    """Whether `transition` hooks may take a new item with this payload to where it waits for an approval."""
    unreached, lists = list(catalog.transitions_of[tracker.pk]), [tracker.new_item_hooks]
    while lists:
        moves = (entry for entry in exactjson.loads(lists.pop() or "[]") if entry["name"] == "transition")
        names = {entry["transition"] for entry in moves if exactjson.has_values(payload, entry.get("when") or {})}
        reached = [each for each in unreached if each.name in names]
        if any(each.to_queue_id in catalog.approval_queues for each in reached):
            return True
        unreached = [each for each in unreached if each.name not in names]
        lists += [each.hooks for each in reached]
    return False


def paths_from(item: Item, access: Access, *, by_hook: bool = False) -> list[Path]:
    catalog = access.catalog
    paths = []
    for transition, target in ways_from(item, catalog):
        refusal = _refusal(item, access, transition, catalog.queues[item.queue_id], target)
        if by_hook and transition.four_eyes and not refusal:
            refusal = Forbidden(f"{transition.name} needs a second person, so no hook makes it.", code="four_eyes")
        paths.append(Path(transition, target, catalog.resolutions_of[target.pk], refusal))
    return paths


def _refusal(item: Item, access: Access, transition: Transition, source: Queue, target: Queue) -> Refusal | None:
    if not access.works(item.audience_id) or not access.may_use(transition, source, target):
        return Forbidden(f"You are not in a group that may make the transition {transition.name}.")
    if transition.four_eyes and access.actor.is_system:
        return Forbidden(
            f"{transition.name} needs a second person, which {access.actor.name} is not.", code="four_eyes"
        )
    if transition.four_eyes:
        parts = {
            "created": item.created_by_id,
            "last moved": item.moved_by_id,
            "last edited": item.edited_by_id,
        }
        for part, user_id in parts.items():
            if user_id == access.actor.user_id:
                return Forbidden(f"{transition.name} needs a second person: you {part} this item.", code="four_eyes")
    if blueprint := blueprints.by_key.get(access.catalog.trackers[item.tracker_id].builtin):
        try:
            blueprint.check(blueprints.Move(access, item, source, target, transition))
        except Refusal as refusal:
            return refusal
    return None
