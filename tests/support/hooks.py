"""Hooks of a test's own, and what administrators are told of them."""

import pytest

from tracker import hooks
from tracker.actions import delivering
from tracker.common import exactjson
from tracker.hooks import registry
from tracker.models import Item


@pytest.fixture(autouse=True)
def own_registry():
    """Import this into a test module, and whatever a test registers is gone after it."""
    before = dict(registry._registered())
    yield
    registry._hooks.clear()
    registry._hooks.update(before)


def register(function, **how):
    """At every point, under the function's name."""
    return hooks.hook(function.__name__, *hooks.Point, **how)(function)


def uninstall(name):
    del registry._hooks[name]


def name_hooks(row, field, *entries):
    """An entry is a hook's name, or a dictionary."""
    listed = [{"name": entry} if isinstance(entry, str) else entry for entry in entries]
    type(row).objects.filter(pk=row.pk).update(**{field: exactjson.dumps(listed)})
    row.refresh_from_db()


def recorder(**how):
    """Registers the hook `record`, and returns the events that it gets."""
    events = []

    def record(event):
        events.append(event)

    register(record, **how)
    return events


def system_items():
    delivering.sweep()
    return list(Item.objects.filter(tracker__builtin="system").order_by("pk"))
