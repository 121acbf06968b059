"""The transition that a tracker names for resolved alerts."""

import logging

from tracker import catalog
from tracker.actions.moves import move
from tracker.actions.transitions import make_transition
from tracker.actions.work import MOST_TOGETHER, working_together
from tracker.common.actor import Actor
from tracker.common.errors import Refusal
from tracker.models import Item, Queue, Resolution, Tracker, Transition

logger = logging.getLogger(__name__)

_MOVER = Actor.system("alertmanager")
_COMMENT = "The monitoring system that raised this alert has reported it resolved."


def move_resolved(tracker: Tracker, items: list[Item]) -> None:
    """The items are locked. One that the transition refuses, or whose queue it does not leave, stays where it is."""
    known = catalog.current()
    for transition in known.transitions_of[tracker.pk]:
        named = transition.name == tracker.alertmanager_resolved_transition
        if not named or transition.four_eyes or transition.to_queue_id is None:
            continue
        listed = {each.name: each for each in known.resolutions_of[transition.to_queue_id]}
        resolution = listed.get(tracker.alertmanager_resolved_resolution)
        leaving = [item.pk for item in items if item.queue_id == transition.from_queue_id]
        asks_more = transition.form or transition.min_comment or transition.assign_to_id
        if asks_more or transition.hooks or transition.notification_hooks or (listed and not resolution):
            _move_each(leaving, transition, resolution.name if resolution else None)
        else:
            _move_together(leaving, transition, known.queues[transition.to_queue_id], resolution)


def _move_each(ids: list[int], transition: Transition, resolution: str | None) -> None:
    comment = _COMMENT if transition.min_comment else ""
    for pk in ids:
        try:
            make_transition(_MOVER, pk, transition.name, comment=comment, resolution=resolution)
        except Refusal as refusal:
            logger.warning("#%s is resolved, but did not make %s: %s", pk, transition.name, refusal.detail)


def _move_together(ids: list[int], transition: Transition, target: Queue, resolution: Resolution | None) -> None:
    """Much quicker, for a transition that can refuse no item."""
    for start in range(0, len(ids), MOST_TOGETHER):
        with working_together(_MOVER, ids[start : start + MOST_TOGETHER]) as works:
            for work in works:
                move(work, target, transition=transition, resolution=resolution)
