"""The one way in which a snooze ends. Whatever makes an item urgent again calls it."""

from typing import Protocol

from tracker.actions.journal import Chained, Journal
from tracker.common.actor import Actor
from tracker.models import Item, Kind

AWAKE = {"snoozed": False, "snoozed_until": None, "wakes_on_alert": False}


class Cause:
    """These are stored in history, so none is ever renamed."""

    HAND = "hand"
    TIME = "time"
    ALERT = "alert"
    SEVERITY = "severity"
    MOVE = "move"
    OVERDUE = "overdue"
    APPROVAL = "approval"


class Sleeper(Chained, Protocol):
    audience_id: int
    snoozed: bool


def record_waking(item: Sleeper, queue_id: int, journal: Journal, actor: Actor, cause: str) -> None:
    """`queue_id` is where it slept. The caller stores the values of AWAKE."""
    item.snoozed = False
    journal.count(item.audience_id, queue_id, 0, snoozed=-1)
    journal.append(item, Kind.WOKEN, actor, {**AWAKE, "cause": cause})


def wake_item(item: Item, queue_id: int, journal: Journal, actor: Actor, cause: str) -> None:
    """For a locked item whose changed fields the caller saves. One that is awake is left alone."""
    if item.snoozed:
        record_waking(item, queue_id, journal, actor, cause)
        vars(item).update(AWAKE)
