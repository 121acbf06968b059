from functools import partial

from tracker.actions import delivering, notifications
from tracker.actions.notifications import inbox
from tracker.common.background import Lanes, sweep

SENDERS = 8

# Deliveries wait for other people's servers, so each destination has a lane.
_senders = Lanes("delivery", SENDERS)


@sweep(seconds=2)
def dispatch() -> None:
    notifications.dispatch()


@sweep(seconds=2)
def deliver() -> None:
    for label in delivering.due_labels():
        _senders.start(label, partial(delivering.take_turn, label))


@sweep(seconds=10)
def prune() -> None:
    inbox.prune()
    delivering.prune()
