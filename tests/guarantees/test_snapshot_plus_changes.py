"""Around every action, a snapshot with its changes applied equals a fresh snapshot."""

from datetime import timedelta

import pytest

from tests.support.cast import SYSTEM
from tests.support.viewers import DeskPage, Live, Subscriber
from tracker.actions.assignment import assign
from tracker.actions.comments import add_comment
from tracker.actions.configuration import changing
from tracker.actions.creation import create_item
from tracker.actions.editing import edit_payload
from tracker.actions.overdue import mark_overdue
from tracker.actions.transitions import make_transition
from tracker.common import clock
from tracker.models import Grant, Queue


def outstay(cast, items):
    with clock.unsafe_fixed_at(clock.now() + timedelta(hours=5)):
        mark_overdue(SYSTEM)


def rename_queue(cast, items):
    queue = Queue.objects.get(tracker=cast.tracker, name="Investigating")
    queue.name = "Looking"
    with changing(SYSTEM) as change:
        change.save(queue)


def revoke(cast, items):
    with changing(SYSTEM) as change:
        for grant in (Grant.VIEW, Grant.WORK):
            change.grant(cast.tracker, grant, [])


ACTIONS = {
    "new alert": lambda cast, items: cast.alert(sym="NEW"),
    "batch": lambda cast, items: cast.send({"sym": "A"}, {"sym": "B"}, {"sym": "A"}, {"sym": "open"}),
    "reissue": lambda cast, items: cast.alert(sym="open", severity="critical"),
    "create by hand": lambda cast, items: create_item(cast.analyst, "LateTrade", "By hand"),
    "transition": lambda cast, items: make_transition(cast.analyst, items["open"], "Investigate"),
    "close": lambda cast, items: cast.close(items["open"]),
    "reopen": lambda cast, items: make_transition(cast.supervisor, items["closed"], "Reopen"),
    "assign": lambda cast, items: assign(cast.analyst, items["open"], group="analysts"),
    "comment": lambda cast, items: add_comment(cast.analyst, items["open"], "A needle."),
    "edit": lambda cast, items: edit_payload(cast.analyst, items["open"], {"note": "needle"}),
    "overdue": outstay,
    "rename": rename_queue,
    "revoke": revoke,
}
FILTERS = [
    {"queue": "Open"},
    {"queue": "Investigating"},
    {"state": "closed"},
    {"severity": "critical"},
    {"assigned": "me"},
    {"assigned": "nobody"},
    {"overdue": "true"},
    {"q": "needle"},
]


@pytest.mark.parametrize("action", ACTIONS)
def test_every_view_ends_as_a_fresh_one_would_start(cast, action):
    items = {name: cast.alert(sym=name) for name in ("open", "taken", "closed")}
    make_transition(cast.analyst, items["taken"], "Investigate")
    cast.close(items["closed"])
    live = Live()
    readers, filtered, outsiders = [], [], []
    for kind in (Subscriber, DeskPage):
        readers.append(live.add(kind(cast.auditor, state="", **({"item": items["open"]} if kind is DeskPage else {}))))
        filtered += [live.add(kind(cast.analyst, **wanted)) for wanted in FILTERS]
        outsiders += [live.add(kind(actor)) for actor in (cast.stranger, cast.feed)]
    filtered += [live.add(DeskPage(cast.analyst, max_rows)) for max_rows in (-1, 1)]
    before = {client: client.state for client in live.clients.values()}

    ACTIONS[action](cast, items)
    live.settle()

    fresh = Live()
    for client in [*readers, *filtered, *outsiders]:
        assert client.state == fresh.add(client.twin()).state, client.request
    for client in readers:
        assert client.state != before[client]
    assert any(client.state != before[client] for client in filtered)
    for client in outsiders:
        assert client.state == before[client]
        assert not any(frame.get(part) for frame in client.frames for part in ("items", "removed", "rows", "counts"))
