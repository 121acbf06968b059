"""Extension points. Configuration names hooks and gives them options; packages supply the code."""

from tracker.hooks.events import Event, Point, Veto
from tracker.hooks.options import Named
from tracker.hooks.registry import Hook, available, check, hook, resolve

__all__ = [
    "CASE",
    "NEW_ITEM",
    "NOTIFICATION",
    "TRANSITION",
    "TTL",
    "Event",
    "Hook",
    "Named",
    "Point",
    "Veto",
    "available",
    "check",
    "hook",
    "resolve",
]

NEW_ITEM = Point.NEW_ITEM
TRANSITION = Point.TRANSITION
NOTIFICATION = Point.NOTIFICATION
TTL = Point.TTL
CASE = Point.CASE
