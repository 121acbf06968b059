"""Tells the triggers of the configuration history who is writing, and by which way they came in.

It is attached to the statement, so it also covers what Django's own forms and commands write.
"""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple
from uuid import uuid4

from django.db import transaction
from django.db.backends.base.base import BaseDatabaseWrapper

from tracker.common import sql
from tracker.common.actor import Actor
from tracker.common.recorded import TABLES

_WRITE = re.compile(rf'(INSERT INTO|UPDATE|DELETE FROM) "({"|".join(TABLES)})"')


class Way(NamedTuple):
    actor: str
    """Who is taken to write, unless an action names its actor."""
    via: str
    origin: str = ""


class Arrival:
    """A request or a command. Most write no configuration, so `way` is asked only at a write."""

    __slots__ = ("_entered", "key", "way")

    def __init__(self, way: Callable[[], Way]) -> None:
        self.way, self.key = way, ""

    def __enter__(self) -> None:
        self._entered = _arrival.set(self)

    def __exit__(self, *exception: object) -> None:
        _arrival.reset(self._entered)


_arrival: ContextVar[Arrival | None] = ContextVar("arrival", default=None)
_action: ContextVar[tuple[Actor, str] | None] = ContextVar("action", default=None)


@contextmanager
def acting(actor: Actor) -> Iterator[None]:
    """What the block writes is one change, by this actor."""
    entered = _action.set((actor, uuid4().hex))
    try:
        yield
    finally:
        _action.reset(entered)


def watch(connection: BaseDatabaseWrapper, **kwargs: Any) -> None:
    if _attribute not in connection.execute_wrappers:
        # First, because a wrapper that is there for a while takes the last one away with it.
        connection.execute_wrappers.insert(0, _attribute)


def _attribute(execute: Callable[..., Any], statement: Any, *rest: Any) -> Any:
    if not (isinstance(statement, str) and _WRITE.match(statement)):
        return execute(statement, *rest)
    said = json.dumps(_attribution())
    with transaction.atomic(savepoint=False):
        sql.run("SELECT set_config('tracker.attribution', %s, true)", said)
        return execute(statement, *rest)


def _attribution() -> dict[str, str]:
    arrival = _arrival.get() or Arrival(lambda: Way(Actor.system("server").name, "system"))
    arrival.key = arrival.key or uuid4().hex
    said = {"key": arrival.key, **arrival.way()._asdict()}
    if action := _action.get():
        said["actor"], said["key"] = action[0].name, action[1]
    return said
