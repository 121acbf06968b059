"""Setting one rule on many transitions, queues or resolutions at once, by their names."""

from collections.abc import Iterable
from typing import NamedTuple

from tracker.actions.configuration.change import changing
from tracker.common.actor import Actor
from tracker.common.errors import Invalid
from tracker.models import Queue, Resolution, Tracker, Transition


class CommentLength(NamedTuple):
    tracker: str
    transition: str
    min_comment: int
    from_queue: str | None = None
    """Without it, every transition of that name."""


class ReopenMode(NamedTuple):
    tracker: str
    queue: str
    mode: str
    named: str | None = None


class FalseAlarm(NamedTuple):
    tracker: str
    queue: str
    resolution: str
    false_alarm: bool


def set_comment_lengths(actor: Actor, lengths: Iterable[CommentLength]) -> list[Transition]:
    with changing(actor) as change:
        changed: dict[int, Transition] = {}
        for length in lengths:
            for transition in _transitions(length):
                if changed.setdefault(transition.pk, transition) is not transition:
                    raise Invalid(f"{length.transition!r} of {length.tracker} is given twice.", code="duplicate")
                transition.min_comment = length.min_comment
        change.save(*changed.values())
    return list(changed.values())


def set_reopen_modes(actor: Actor, modes: Iterable[ReopenMode]) -> list[Queue]:
    with changing(actor) as change:
        changed: dict[int, Queue] = {}
        for mode in modes:
            queue = _queue(mode.tracker, mode.queue)
            if not queue.is_final:
                raise Invalid(f"{queue.name!r} of {mode.tracker} is not a final queue.", code="not_final")
            if changed.setdefault(queue.pk, queue) is not queue:
                raise Invalid(f"{queue.name!r} of {mode.tracker} is given twice.", code="duplicate")
            queue.reopen = mode.mode
            queue.reopen_queue = _queue(mode.tracker, mode.named) if mode.named else None
        change.save(*changed.values())
    return list(changed.values())


def set_false_alarms(actor: Actor, marks: Iterable[FalseAlarm]) -> list[Resolution]:
    with changing(actor) as change:
        changed: dict[int, Resolution] = {}
        for mark in marks:
            resolution = _queue(mark.tracker, mark.queue).resolutions.filter(name=mark.resolution).first()
            where = f"{mark.queue} of {mark.tracker}"
            if resolution is None:
                raise Invalid(f"{where} has no resolution {mark.resolution!r}.", code="unknown_resolution")
            if changed.setdefault(resolution.pk, resolution) is not resolution:
                raise Invalid(f"{resolution.name!r} in {where} is given twice.", code="duplicate")
            resolution.false_alarm = mark.false_alarm
        change.save(*changed.values())
    return list(changed.values())


def _tracker(name: str) -> Tracker:
    if tracker := Tracker.objects.filter(name=name).first():
        return tracker
    raise Invalid(f"There is no tracker {name!r}.", code="unknown_tracker")


def _queue(tracker: str, name: str) -> Queue:
    if queue := _tracker(tracker).queues.filter(name=name).first():
        return queue
    raise Invalid(f"{tracker} has no queue {name!r}.", code="unknown_queue")


def _transitions(length: CommentLength) -> list[Transition]:
    found = _tracker(length.tracker).transitions.filter(name=length.transition)
    if length.from_queue:
        found = found.filter(from_queue__name=length.from_queue)
    if not found:
        where = f" out of {length.from_queue!r}" if length.from_queue else ""
        raise Invalid(f"{length.tracker} has no transition {length.transition!r}{where}.", code="unknown_transition")
    return list(found)
