"""Around every action, a snapshot with its changes applied equals a fresh snapshot."""

from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.support.cast import SYSTEM
from tests.support.engine import configure
from tests.support.rules import route, suppress
from tests.support.viewers import DeskPage, Live, Subscriber
from tracker.actions import bulk
from tracker.actions.assignment import assign
from tracker.actions.attachments import attach
from tracker.actions.bulk import orders
from tracker.actions.comments import add_comment, delete_comment
from tracker.actions.configuration import changing
from tracker.actions.creation import create_item
from tracker.actions.editing import edit_payload
from tracker.actions.links import add_links
from tracker.actions.locks import lock, release_lapsed, unlock
from tracker.actions.overdue import mark_overdue
from tracker.actions.progress import progress_links
from tracker.actions.releasing import release_all
from tracker.actions.snoozing import snooze, wake_due
from tracker.actions.tagging import tag
from tracker.actions.transitions import make_transition
from tracker.common import clock
from tracker.models import Grant, Queue
from tracker.queries.bulk import Choice


def outstay(cast, items):
    with clock.unsafe_fixed_at(clock.now() + timedelta(hours=5)):
        mark_overdue(SYSTEM)


def rename_queue(cast, items):
    queue = Queue.objects.get(tracker=cast.tracker, name="Investigating")
    queue.name = "Looking"
    with changing(SYSTEM) as change:
        change.save(queue)


def let_lock_lapse(cast, items):
    with clock.unsafe_fixed_at(clock.now() + timedelta(minutes=6)):
        release_lapsed(SYSTEM)


def progress(cast, items):
    add_links(cast.analyst, items["closed"], "contains", [items["open"]])
    progress_links(cast.analyst, items["closed"], "Closed", resolution="Resolved")


def snooze_and_wake(cast, items):
    snooze(cast.analyst, items["open"], until=clock.now() + timedelta(hours=1))
    with clock.unsafe_fixed_at(clock.now() + timedelta(hours=2)):
        wake_due(SYSTEM)


def release(cast, items):
    rule = suppress(cast)
    route(cast, "Ours", assignee_group="analysts")
    cast.send({"sym": "NEW"}, {"sym": "open"})
    release_all(cast.analyst, rule.pk)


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
    "lock": lambda cast, items: lock(cast.analyst, items["open"]),
    "unlock": lambda cast, items: unlock(cast.analyst, items["taken"]),
    "lock lapses": let_lock_lapse,
    "link": lambda cast, items: add_links(cast.analyst, items["taken"], "contains", [items["open"]]),
    "create with links": lambda cast, items: create_item(
        cast.analyst, "LateTrade", "By hand", links=[("contains", items["open"])]
    ),
    "progress": progress,
    "bulk": lambda cast, items: bulk.start(cast.analyst, orders.Transition("Investigate"), Choice(items.values())),
    "attach": lambda cast, items: attach(cast.analyst, [items["open"]], SimpleUploadedFile("a.txt", b"A")),
    "delete comment": lambda cast, items: delete_comment(cast.admin, items["open"], 2),
    "overdue": outstay,
    "snooze": lambda cast, items: snooze(cast.analyst, items["open"], until_alert=True),
    "wake": snooze_and_wake,
    "tag": lambda cast, items: tag(cast.analyst, items["open"], add=["vip"]),
    "release and route": release,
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
    {"q": "haystack"},
]


@pytest.mark.parametrize("action", ACTIONS)
def test_every_view_ends_as_a_fresh_one_would_start(cast, action):
    items = {name: cast.alert(sym=name) for name in ("open", "taken", "closed")}
    configure(cast.tracker, locking=True)
    add_comment(cast.analyst, items["open"], "A haystack.")
    make_transition(cast.analyst, items["taken"], "Investigate")
    lock(cast.analyst, items["taken"])
    cast.close(items["closed"])
    live = Live()
    readers, filtered, outsiders = [], [], []
    for kind in (Subscriber, DeskPage):
        readers.append(live.add(kind(cast.auditor, state="", **({"item": items["open"]} if kind is DeskPage else {}))))
        filtered += [live.add(kind(cast.analyst, **wanted)) for wanted in FILTERS]
        outsiders += [live.add(kind(actor)) for actor in (cast.stranger, cast.feed)]
    filtered += [live.add(DeskPage(cast.analyst, max_rows)) for max_rows in (-1, 1)]
    filtered.append(live.add(DeskPage(cast.analyst, group="queue", unfold="all", sort="-severity", columns="tags,key")))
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
