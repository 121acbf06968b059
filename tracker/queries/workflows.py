"""A tracker's workflow as a graph, perhaps with an item's trail laid over it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from tracker.catalog import Catalog
from tracker.models import Queue, Tracker, Transition
from tracker.queries.trails import Step


@dataclass
class Arrow:
    target: Queue
    transition: Transition | None
    """None for a move that the item made and that no transition offers."""
    groups: list[str] = field(default_factory=list)
    assignee: str = ""
    resolutions: list[str] = field(default_factory=list)
    steps: list[int] = field(default_factory=list)


@dataclass
class Stop:
    queue: Queue
    groups: list[str]
    arrows: list[Arrow]
    visited: bool = False


def graph(tracker: Tracker, catalog: Catalog, trail: Sequence[Step] = ()) -> list[Stop]:
    """The initial queue comes first."""
    stops = {
        queue.name: Stop(
            queue,
            _names(catalog.queue_groups.get(queue.pk, ()), catalog),
            list(_arrows(queue, catalog)),
        )
        for queue in catalog.queues_of[tracker.pk]
    }
    for step in trail:
        if target := stops.get(step.target):
            target.visited = True
            if step.source in stops:
                _arrow_taken(stops[step.source], target.queue, step).steps.append(step.number)
    return sorted(stops.values(), key=lambda stop: stop.queue.state != Queue.State.INITIAL)


def _arrows(source: Queue, catalog: Catalog) -> Iterator[Arrow]:
    for transition in catalog.transitions_of[source.tracker_id]:
        if transition.is_reopen and source.is_final:
            targets = _reopen_targets(source, catalog)
        elif transition.from_queue == source and transition.to_queue:
            targets = [transition.to_queue]
        else:
            continue
        groups = _names(catalog.transition_groups.get(transition.pk, ()), catalog)
        assignee = catalog.people[transition.assign_to_id].name if transition.assign_to_id else ""
        for target in targets:
            resolutions = [
                f"{each.label} (counts as a false alarm)" if each.false_alarm else each.label
                for each in catalog.resolutions_of[target.pk]
            ]
            yield Arrow(target, transition, groups, assignee, resolutions)


def _reopen_targets(queue: Queue, catalog: Catalog) -> list[Queue]:
    if queue.reopen == Queue.Reopen.NEVER:
        return []
    if queue.reopen == Queue.Reopen.PREVIOUS:
        leading = (each.from_queue for each in catalog.transitions_of[queue.tracker_id] if each.to_queue == queue)
        return [each for each in dict.fromkeys(leading) if each]
    return [queue.reopen_queue or catalog.initial[queue.tracker_id]]


def _arrow_taken(source: Stop, target: Queue, step: Step) -> Arrow:
    between = [arrow for arrow in source.arrows if arrow.target == target]
    for name in (step.transition, None):
        for arrow in between:
            if (arrow.transition and arrow.transition.name) == name:
                return arrow
    source.arrows.append(Arrow(target, None))
    return source.arrows[-1]


def _names(group_ids: Iterable[int], catalog: Catalog) -> list[str]:
    return sorted(catalog.groups[pk] for pk in group_ids)
