"""The guards of built-in trackers, which no configuration turns off."""

from collections.abc import Callable
from typing import NamedTuple

from tracker.common.actor import Actor
from tracker.models import Item, Queue, Transition


class Move(NamedTuple):
    actor: Actor
    item: Item
    source: Queue
    target: Queue
    transition: Transition | None


# By `Tracker.builtin`. Every move of that tracker's items, by whatever route, passes its guard, which raises a
# Refusal to stop it.
guards: dict[str, Callable[[Move], None]] = {}
