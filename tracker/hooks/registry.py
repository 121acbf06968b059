"""Hooks by name: the shipped ones, and those of installed packages."""

import inspect
import logging
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from typing import Any, TypeVar

from tracker.common import exactjson
from tracker.common.errors import Invalid
from tracker.hooks.events import Point
from tracker.hooks.options import Options

logger = logging.getLogger(__name__)

ENTRY_POINT_GROUP = "action_tracker.hooks"
MAX_HOOKS = 20

Function = TypeVar("Function", bound=Callable[..., None])


@dataclass(frozen=True)
class Hook:
    name: str
    summary: str
    options: Options
    points: frozenset[Point]
    after_commit: bool
    function: Callable[..., None]


_hooks: dict[str, Hook] = {}


def hook(name: str, point: Point, *more: Point, after_commit: bool = False) -> Callable[[Function], Function]:
    """Register `def function(event, *, option: type = default)`. Its docstring's first line is its summary."""

    def register(function: Function) -> Function:
        if name in _hooks:
            raise ValueError(f"{_hooks[name].function.__module__} already has a hook named {name}.")
        summary = (inspect.getdoc(function) or "").partition("\n")[0]
        _hooks[name] = Hook(name, summary, Options(function), frozenset((point, *more)), after_commit, function)
        return function

    return register


@cache
def _registered() -> dict[str, Hook]:
    # Hooks call actions, which call hooks, so they are imported by name and on first use.
    for module in pkgutil.iter_modules(import_module("tracker.shipped").__path__, "tracker.shipped."):
        import_module(module.name)
    for entry_point in entry_points(group=ENTRY_POINT_GROUP):
        try:
            entry_point.load()
        except Exception:
            logger.exception("The hooks of %s could not be loaded.", entry_point.value)
    return _hooks


def available(point: Point) -> list[Hook]:
    return [each for _, each in sorted(_registered().items()) if point in each.points]


def resolve(point: Point, entry: dict[str, Any]) -> tuple[Hook, dict[str, Any]]:
    """The hook that `{"name": ..., option: value}` names, and its keyword arguments."""
    options = dict(entry)
    name = options.pop("name")
    found = _registered().get(name)
    if found is None or point not in found.points:
        names = [each.name for each in available(point)]
        near = get_close_matches(name, names, 1)
        advice = f"Did you mean {near[0]}?" if near else f"There are: {', '.join(names)}."
        raise Invalid(f"No {point} hook named {name[:100]!r} is installed. {advice}", code="unknown_hook")
    try:
        return found, found.options.read(options)
    except Invalid as fault:
        raise Invalid(f"{name}: {fault.detail}", code="invalid_hook_options") from None


def check(point: Point, entries: Any) -> None:
    """Refuse a list of hooks that could not be run at this point."""
    if not isinstance(entries, list) or not all(
        isinstance(entry, dict) and isinstance(entry.get("name"), str) for entry in entries
    ):
        raise Invalid("Hooks are a list, in which each has a name and that hook's options.")
    if len(entries) > MAX_HOOKS:
        raise Invalid(f"A list holds at most {MAX_HOOKS} hooks.")
    exactjson.check_value(entries, "A hook's option")
    for entry in entries:
        resolve(point, entry)
