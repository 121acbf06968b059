"""Telling administrators of a hook that failed, or that is no longer installed."""

import logging
import traceback
from collections.abc import Callable, Iterable
from functools import wraps
from pathlib import Path
from typing import Any, NamedTuple, ParamSpec, TypeVar

from tracker import catalog
from tracker.actions.builtin import SYSTEM
from tracker.actions.outbox import enqueue, handler
from tracker.common.errors import Refusal, Unavailable
from tracker.models import Item

logger = logging.getLogger(__name__)

ALERTKEY = "hook"

P = ParamSpec("P")
R = TypeVar("R")


class Fault(NamedTuple):
    hook: str
    point: str
    tracker: str
    cause: str
    item: int | None = None
    """The item that went on without the hook. None if its action was refused instead."""


class HookFailed(Unavailable):
    code = "hook_failed"

    def __init__(self, fault: Fault) -> None:
        super().__init__(f"The hook {fault.hook} failed, so nothing was changed. Administrators are being told.")
        self.fault = fault


def storable(text: str) -> str:
    """A hook's own words, which may quote anything."""
    return text[:1000].replace("\0", "\\0").encode(errors="replace").decode()


def cause_of(error: Exception) -> str:
    if isinstance(error, HookFailed):
        return error.fault.cause
    if isinstance(error, Refusal):
        return storable(error.detail)
    # Only the log gets the message, which may quote an item that the System tracker's readers may not see.
    logger.error("A hook raised an exception.", exc_info=error)
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}. The server's log has the rest."


def report(faults: Iterable[Fault]) -> None:
    """Through the outbox, since the caller holds locks that a System item's would be out of order with."""
    for fault in {(each.hook, each.point, each.tracker): each for each in faults}.values():
        enqueue("hook_fault", fault._asdict(), label="the System tracker")


def reporting(action: Callable[P, R]) -> Callable[P, R]:
    """Goes outside the transaction of an action that a failing hook undoes, so that the report is not undone too."""

    @wraps(action)
    def reported(*args: P.args, **kwargs: P.kwargs) -> R:
        try:
            return action(*args, **kwargs)
        except HookFailed as failure:
            report([failure.fault])
            raise

    return reported


@handler("hook_fault")
def _raise_item(payload: dict[str, Any]) -> None:
    # Ingest runs hooks, and so imports this module.
    from tracker.actions.system_items import tell_administrators

    fault, system = Fault(**payload), catalog.current().builtin[SYSTEM]
    # A hook that fails on such an item must not raise another.
    if Item.objects.filter(pk=fault.item or 0, tracker=system, alertkey__startswith=f"{ALERTKEY}:").exists():
        return
    tell_administrators(
        fault.tracker,
        f"{ALERTKEY}:{fault.point}:{fault.hook}",
        f"The {fault.point} hook {fault.hook} of {fault.tracker} is failing: {fault.cause}",
        payload | {"effect": "The hook was skipped." if fault.item else "The action was refused."},
    )
