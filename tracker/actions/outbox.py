"""Work that waits for its transaction to commit, and is then done at least once, by `delivering`."""

from collections.abc import Callable
from typing import Any

from tracker.actions import memory
from tracker.common import exactjson
from tracker.models.outbox import Delivery

Handler = Callable[[dict[str, Any]], None]

_MAX_LABEL_LENGTH = 200

handlers: dict[str, Handler] = {}


class Undelivered(Exception):
    """A failure that its message fully explains, so that no traceback is logged."""


def handler(name: str) -> Callable[[Handler], Handler]:
    """Registers a function that does one delivery, outside any transaction, and raises to be tried again."""

    def register(function: Handler) -> Handler:
        handlers[name] = function
        return function

    return register


def unsaved(name: str, payload: dict[str, Any], *, item_id: int | None = None, label: str = "") -> Delivery:
    label = (label or name)[:_MAX_LABEL_LENGTH]
    return Delivery(handler=name, payload=exactjson.dumps(payload), item_id=item_id, label=label)


def enqueue(name: str, payload: dict[str, Any], *, item_id: int | None = None, label: str = "") -> None:
    """Leave work for the handler of that name, in the caller's transaction.

    `label` names the destination, not the item. Deliveries with one label wait for each other, and share one System
    item when they keep failing.
    """
    memory.insert(unsaved(name, payload, item_id=item_id, label=label))
