"""What a hook is told, and how it says no."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from tracker.common.actor import Actor
from tracker.models import Item


class Point(StrEnum):
    NEW_ITEM = "new item"
    TRANSITION = "transition"
    NOTIFICATION = "notification"
    TTL = "TTL"
    CASE = "case validation"


@dataclass(frozen=True, slots=True, kw_only=True)
class Event:
    point: Point
    item: Item
    """As it is when the hook starts. Change it through actions, and never save it."""
    actor: Actor
    """Who caused the event. An action made as this actor is held to their grants."""
    system: Actor
    """The hook itself. It needs no grant, but is never the second person of four-eyes."""
    transition: str | None = None
    from_queue: str | None = None
    to_queue: str | None = None
    resolution: str | None = None
    comment: str = ""
    form: dict[str, Any] = field(default_factory=dict)
    reopened: bool = False
    closed_item_reissue: bool = False
    linked: list[Item] = field(default_factory=list)
    """The items that a new item was created with links to."""


class Veto(Exception):
    """Raised by a hook to undo what caused its event. The message is shown to whoever caused it."""
