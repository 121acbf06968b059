"""What a tracker must satisfy as a whole. It may break these halfway through a change, but not at the end."""

from tracker import catalog
from tracker.access import working_users
from tracker.actions.configuration.faults import Misconfigured, fault_in, title
from tracker.models import Queue, Resolution, Tracker, Transition
from tracker.models.workflow import REOPEN


def check_workflow(tracker: Tracker) -> None:
    queues = list(tracker.queues.select_related("reopen_queue"))
    for state, needed in ((Queue.State.INITIAL, "exactly one"), (Queue.State.FINAL, "at least one")):
        if not any(queue.state == state for queue in queues):
            raise Misconfigured(f"{title(tracker)} needs {needed} {state} queue.", tracker)
    for queue in queues:
        _check_reopening(queue)
    if transition := tracker.transitions.filter(from_queue__state=Queue.State.FINAL).first():
        source = next(queue for queue in queues if queue.pk == transition.from_queue_id)
        raise Misconfigured(
            f"{title(transition)} leads out of {source.name!r}, a final queue. Only Reopen may do that.",
            transition,
            source,
            field="from_queue",
        )
    misplaced = Resolution.objects.filter(queue__tracker=tracker).exclude(queue__state=Queue.State.FINAL)
    if resolution := misplaced.first():
        raise Misconfigured(
            f"{title(resolution.queue)} is not final, so it cannot have resolutions.",
            resolution.queue,
            field="resolutions",
        )
    _check_resolving(tracker)


def check_assignee(transition: Transition) -> None:
    """Only when it is chosen: taking a grant away must never be refused."""
    if (user := transition.assign_to) and user.username not in working_users(catalog.current(), transition.tracker_id):
        raise Misconfigured(
            f"{title(transition)} cannot assign to {user.username!r}, who may not work its items.",
            transition,
            field="assign_to",
        )


def _check_resolving(tracker: Tracker) -> None:
    name, resolution = tracker.alertmanager_resolved_transition, tracker.alertmanager_resolved_resolution
    if not name and not resolution:
        return
    paths = list(tracker.transitions.exclude(name=REOPEN))
    named = [each for each in paths if each.name == name]
    field = "alertmanager_resolved_transition"
    if not named:
        names = ", ".join(dict.fromkeys(each.name for each in paths)) or "it has none"
        raise fault_in(tracker, field, f"{name!r} is not one of its transitions ({names}).")
    if all(each.four_eyes for each in named):
        raise fault_in(tracker, field, f"{name} needs four eyes, so an alert cannot make it.")
    field = "alertmanager_resolved_resolution"
    targets = [each.to_queue for each in named if each.to_queue and each.to_queue.resolutions.exists()]
    if resolution and not targets:
        raise fault_in(tracker, field, f"{name} takes no resolution.")
    for target in targets:
        if resolution not in (listed := [each.name for each in target.resolutions.all()]):
            raise fault_in(tracker, field, f"{name} needs one of these resolutions: {', '.join(listed)}.")


def _check_reopening(queue: Queue) -> None:
    target, named = queue.reopen_queue, queue.reopen == Queue.Reopen.NAMED
    if named and target is None:
        raise Misconfigured(
            f"{title(queue)} reopens to a named queue, so it needs a reopen_queue.", queue, field="reopen"
        )
    if target and not named:
        raise Misconfigured(
            f"{title(queue)} has a reopen_queue, which applies only where reopen is 'named'.",
            queue,
            field="reopen_queue",
        )
    if target and target.is_final:
        raise Misconfigured(
            f"{title(queue)} cannot reopen to {target.name!r}, a final queue.",
            queue,
            target,
            field="reopen_queue",
        )
