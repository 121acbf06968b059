"""Whether an actor may take an item straight to a queue, without the transitions on the way."""

from collections.abc import Iterable

from tracker.access import Access
from tracker.common.errors import Forbidden, Refusal
from tracker.models import Item, Queue, Transition
from tracker.queries.paths import paths_from


def shortcut_refusal(item: Item, access: Access, target: Queue, *, by_hook: bool) -> Refusal | None:
    """A shortcut gets nobody further than they could go alone, step by step."""
    queues = access.catalog.queues
    first = paths_from(item, access, by_hook=by_hook)
    later = [each for each in access.catalog.transitions_of[item.tracker_id] if not each.is_reopen]
    # Four-eyes refuses whoever made the step before, so it can only ever be the first.
    shut = [
        each
        for each in later
        if each.four_eyes or not access.may_use(each, queues[each.from_queue_id or 0], queues[each.to_queue_id or 0])
    ]

    if direct := [path.refusal for path in first if path.target.pk == target.pk]:
        return direct[0] if all(direct) else None
    allowed = (path.target.pk for path in first if not path.refusal)
    if target.pk in _reach(allowed, [each for each in later if each not in shut]):
        return None

    # Where no transitions lead there at all, a shortcut must not leave behind or pre-empt any that is shut.
    reachable = _reach([item.queue_id], later)
    passed = [each for each in shut if each.from_queue_id in reachable or each.to_queue_id == target.pk]
    if passed:
        return Forbidden(
            f"That would go round the transition {passed[0].name}.", code="four_eyes" if passed[0].four_eyes else None
        )
    if not access.may_pass(queues[item.queue_id], target):
        return Forbidden(f"You are not in a group that may move it from {queues[item.queue_id].name} to {target.name}.")
    return None


def _reach(starts: Iterable[int], transitions: list[Transition]) -> set[int | None]:
    reached: set[int | None] = set(starts)
    while more := {each.to_queue_id for each in transitions if each.from_queue_id in reached} - reached:
        reached |= more
    return reached
