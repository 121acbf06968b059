"""The hooks of many items run in memory, and must leave what they leave when each item is worked alone."""

from contextlib import contextmanager, suppress
from functools import partial
from itertools import product

import pytest
from django.db import connection, transaction

from tests.support.cast import SYSTEM
from tests.support.engine import configure, counts_are_true, found, kinds, queue, transition
from tests.support.evidence import findings
from tests.support.hooks import name_hooks, own_registry, register
from tests.support.rules import hours_later
from tracker import public
from tracker.actions import bulk, overdue
from tracker.actions.bulk import orders, stepping
from tracker.common import exactjson, sql
from tracker.models import Comment, Entry, Item
from tracker.models.notifications import Message
from tracker.models.outbox import Delivery
from tracker.queries.bulk import Choice

__all__ = ["own_registry"]

CLOSE = {"name": "transition", "transition": "Close", "comment": "Only noise.", "resolution": "Duplicate"}
SHIPPED = [
    {"name": "assign", "group": "analysts"},
    {"name": "route", "field": "fate", "users": {"close": "supervisor"}},
    {"name": "comment", "text": "See the runbook."},
    CLOSE | {"when": {"fate": "close"}},
]
FATES = ["stay", "veto", "close", "crash", "refused", "meddle"]


def moody(event):
    item, fate = event.item, event.item.current_payload["fate"]
    edited = public.edit_payload(event.system, item.pk, {"seen": f"in{item.queue.name} {event.comment}"})
    public.edit_payload(event.system, item.pk, {"was": [item.revision, edited.revision, item.edits]})
    public.notify(item, fate, groups=["analysts"])
    if fate == "veto":
        raise public.Veto("Not this one.")
    if fate == "crash":
        raise KeyError
    if fate == "refused":
        with suppress(public.Refusal):
            public.make_transition(event.system, item.pk, "Escalate")
    if fate == "meddle":
        item.summary = edited.summary = "Never saved."


def later(event):
    pass


@pytest.fixture(autouse=True)
def hooks_of_every_kind(cast, own_registry):
    register(moody), register(later, after_commit=True)
    name_hooks(transition("Escalate"), "hooks", "later", {"name": "require_fields", "fields": ["absent"]})


@pytest.fixture
def statements(monkeypatch):
    """Counts those that go round Django's cursors too."""
    sent, cursor = [], sql._cursor

    @contextmanager
    def counting():
        sent.clear()
        with monkeypatch.context() as patch, connection.execute_wrapper(lambda run, *how: sent.append(1) or run(*how)):
            patch.setattr(sql, "_cursor", lambda database: sent.append(1) or cursor(database))
            yield sent

    return counting


def story(item):
    said = [exactjson.loads(entry.body) for entry in Entry.objects.filter(item=item).order_by("seq")]
    return (
        (item.sym, item.summary, item.queue_id, item.assignee_user_id, item.assignee_group_id, item.moved_by_id),
        (item.edits, item.version, item.issue_count, item.reissue_key),
        [(each["kind"], each["actor"], each["data"] | {"comment_digest": ""}) for each in said],
        list(Comment.objects.filter(item=item).order_by("seq").values_list("seq", "text")),
        list(Message.objects.filter(item=item).order_by("pk").values_list("text", "groups", "sender")),
        Delivery.objects.filter(item=item).count(),
        item.searchable.added + item.searchable.comments,
    )


def aftermath(cast, act):
    """What `act` returns and leaves. It is then undone."""
    with transaction.atomic():
        answer = act()
        assert counts_are_true()
        assert findings() == []
        stories = list(map(story, Item.objects.filter(tracker=cast.tracker).order_by("sym", "pk")))
        reported = Delivery.objects.filter(handler="hook_fault").exists()
        transaction.set_rollback(True)
    return answer, stories, reported


@pytest.mark.parametrize("persist", [False, True])
def test_a_list_leaves_what_its_alerts_leave_one_by_one(cast, persist):
    configure(cast.tracker, persist_reissues=persist, use_reissue_data=True)
    investigate = {"name": "transition", "transition": "Investigate"}
    name_hooks(cast.tracker, "new_item_hooks", investigate, "later", "moody", *SHIPPED)
    alerts = [
        {"sym": f"{first} {second}", "payload": {"fate": fate}}
        for first, second in product(FATES, FATES[:3])
        for fate in (first, second)
    ]
    alerts += [{"sym": sym, "id": 1, "payload": {"fate": fate}} for sym, fate in zip("ABC", FATES[1:], strict=False)]

    together = aftermath(cast, lambda: [result.outcome for result in cast.send(*alerts)])
    assert together == aftermath(cast, lambda: [cast.send(alert)[0].outcome for alert in alerts])
    assert together[0][-3:] == ["rejected", "created", "resent"]


def test_a_job_leaves_what_single_transitions_leave(cast):
    ids = [each.item for each in cast.send(*({"sym": fate, "payload": {"fate": fate}} for fate in FATES))]
    name_hooks(transition("Investigate"), "hooks", "later", "moody", *SHIPPED)
    name_hooks(transition("Investigate"), "notification_hooks", {"name": "notify", "users": ["supervisor"]})

    def as_a_job():
        job = bulk.start(cast.analyst, orders.Transition("Investigate", "Looking."), Choice(ids))
        return dict(job.skips.values_list("item", "code"))

    def singly():
        refusals = {}
        for pk in ids:
            try:
                public.make_transition(cast.analyst, pk, "Investigate", comment="Looking.")
            except public.Refusal as refusal:
                refusals[pk] = refusal.code
        return refusals

    together = aftermath(cast, as_a_job)
    assert together == aftermath(cast, singly)
    assert together[0] == {ids[1]: "vetoed", ids[3]: "hook_failed"}


def test_items_that_go_overdue_together_fare_as_each_would_alone(cast, monkeypatch):
    cast.send(*({"sym": fate, "payload": {"fate": fate}} for fate in FATES))
    name_hooks(queue("Open"), "ttl_hooks", {"name": "transition", "transition": "Investigate"}, "moody", *SHIPPED)
    with hours_later(5):
        together = aftermath(cast, partial(overdue.mark_overdue, SYSTEM))
        monkeypatch.setattr(overdue, "_HOOKED_TOGETHER", 1)
        assert together == aftermath(cast, partial(overdue.mark_overdue, SYSTEM))
    assert together[0] == len(FATES)


def test_the_statements_do_not_grow_with_the_items(cast, statements):
    name_hooks(cast.tracker, "new_item_hooks", "later", "moody", *SHIPPED[:3])
    name_hooks(transition("Investigate"), "hooks", "require_assignee", *SHIPPED)
    counts = []
    for size in (2, 2, 30):
        alerts = [{"sym": f"{len(counts)} {n}", "payload": {"fate": "close"}} for n in range(size)]
        with statements() as sent:
            ids = [each.item for each in cast.send(*alerts)]
            job = bulk.start(cast.analyst, orders.Transition("Investigate"), Choice(ids))
        counts.append(len(sent))
        assert job.done == size
    assert counts[1] == counts[2]
    assert len(found(cast.analyst, q="runbook inOpen", state="closed")) == 34


@pytest.mark.parametrize("way", ["model", "sql", "savepoint", "hiding it"])
def test_a_hook_that_asks_the_database_finds_all_that_came_before_it(cast, way):
    def assigned():
        if way == "sql":
            return len(sql.run("SELECT id FROM tracker_item WHERE assignee_group_id IS NOT NULL"))
        with transaction.atomic(savepoint=way == "savepoint"), suppress(BaseException if way == "hiding it" else ()):
            return Item.objects.exclude(assignee_group=None).count()

    @register
    def count(event):
        public.add_comment(event.system, event.item.pk, f"Seen {assigned()}")

    name_hooks(cast.tracker, "new_item_hooks", SHIPPED[0], "count")
    name_hooks(transition("Investigate"), "hooks", "count")
    name_hooks(queue("Open"), "ttl_hooks", "count")
    ids = [each.item for each in cast.send(*({"sym": sym} for sym in "ABC"))]
    with hours_later(5):
        overdue.mark_overdue(SYSTEM)
        bulk.take_turn(bulk.start(cast.analyst, orders.Transition("Investigate"), Choice(ids)).pk)
    assert list(Comment.objects.order_by("pk").values_list("text", flat=True)) == [f"Seen {n}" for n in "123333210"]


def test_what_a_vetoed_hook_left_for_the_commit_is_dropped(cast, django_capture_on_commit_callbacks):
    told = []

    @register
    def tell(event):
        transaction.on_commit(partial(told.append, event.item.sym))

    ids = [each.item for each in cast.send({"sym": "A"}, {"sym": "B", "payload": {"qty": 1}})]
    name_hooks(transition("Investigate"), "hooks", "tell", {"name": "require_fields", "fields": ["qty"]})
    with django_capture_on_commit_callbacks(execute=True):
        bulk.take_turn(bulk.start(cast.analyst, orders.Transition("Investigate"), Choice(ids)).pk)
    assert told == ["B"]


def test_slow_hooks_and_large_payloads_are_worked_singly(cast, monkeypatch):
    ids = [each.item for each in cast.send(*({"sym": sym, "payload": {"qty": "1" * 30}} for sym in "ABC"))]
    name_hooks(transition("Investigate"), "hooks", {"name": "require_fields", "fields": ["qty"]})
    monkeypatch.setattr(stepping, "_TOGETHER_SECONDS", 0)
    job = bulk.start(cast.analyst, orders.Transition("Investigate"), Choice(ids[:2]))
    assert (job.done, job.parts.get().singly) == (1, True)
    bulk.take_turn(job.pk)
    monkeypatch.setattr(stepping, "_MAX_PAYLOAD_TOGETHER", 20)
    bulk.start(cast.analyst, orders.Transition("Investigate"), Choice(ids[2:]))
    assert [kinds(pk) for pk in ids] == [["created", "transitioned"]] * 3
