"""What a tracker must satisfy as a whole. It may break these halfway through a change, but not at the end."""

from tracker.actions.configuration.faults import Misconfigured, title
from tracker.models import Queue, Resolution, Tracker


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
