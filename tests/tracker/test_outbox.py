import threading
from decimal import Decimal

import pytest
from django.db import transaction

from tests.support import racing
from tests.support.engine import refused
from tests.support.receivers import later
from tracker.actions import delivering, outbox
from tracker.models import Item
from tracker.models.outbox import Delivery
from tracker.tasks.notifications import deliver


class Killed(BaseException):
    """Leaves a delivery as a killed worker would: claimed, and never settled."""


@pytest.fixture
def peer(monkeypatch):
    def peer(payload):
        peer.calls.append(payload)
        if peer.error:
            raise peer.error

    peer.calls, peer.error = [], None
    monkeypatch.setitem(outbox.handlers, "peer", peer)
    return peer


def sweep_daily(days):
    for day in range(days):
        with later(days=day):
            delivering.sweep()


def test_only_committed_work_is_done_and_only_once(cast, peer):
    with transaction.atomic():
        outbox.enqueue("peer", {"undone": True})
        transaction.set_rollback(True)
    outbox.enqueue("peer", {"price": Decimal("0.10")})
    sweep_daily(2)
    assert [str(call["price"]) for call in peer.calls] == ["0.10"]


def test_a_failure_waits_longer_each_time(cast, peer):
    peer.error = ValueError("No \0 good")
    outbox.enqueue("peer", {})
    for seconds, attempts in [(0, 1), (3, 1), (6, 2), (18, 2), (22, 3)]:
        with later(seconds=seconds):
            delivering.sweep()
        assert len(peer.calls) == attempts
    assert Delivery.objects.get().error == "ValueError: No \\0 good"
    assert not Item.objects.exists()


def test_a_destination_that_keeps_failing_raises_one_item_without_the_error(cast, peer):
    peer.error = outbox.Undelivered("About a confidential trade")
    for _ in range(3):
        outbox.enqueue("peer", {}, label="The pager")
    sweep_daily(10)
    assert set(Delivery.objects.values_list("state", "attempts")) == {("failed", delivering.MOST_ATTEMPTS)}
    item = Item.objects.get()
    assert (item.tracker.name, item.sym) == ("System", "The pager")
    assert "given up" in item.summary
    assert "confidential" not in item.summary + item.payload

    outbox.enqueue("peer", {}, item_id=item.pk, label="Another")
    sweep_daily(10)
    assert Item.objects.get().issue_count == item.issue_count


def test_an_administrator_retries_or_discards_what_failed(cast, peer):
    outbox.enqueue("peer", {})
    outbox.enqueue("uninstalled", {})
    peer.error = outbox.Undelivered("Away")
    sweep_daily(10)
    ids = list(Delivery.objects.values_list("pk", flat=True))
    for action in (delivering.retry, delivering.discard):
        with refused(403, "forbidden"):
            action(cast.supervisor, ids)
    peer.error = None
    assert delivering.retry(cast.admin, ids) == 2
    sweep_daily(10)
    assert delivering.discard(cast.admin, ids) == 1
    assert delivering.retry(cast.admin, ids) == 0
    assert Delivery.objects.get().state == "done"


def test_a_killed_workers_delivery_is_taken_up_but_not_for_ever(cast, peer):
    peer.error = Killed()
    outbox.enqueue("peer", {})
    for attempt in range(delivering.MOST_ATTEMPTS):
        with later(minutes=3 * attempt):
            with pytest.raises(Killed):
                delivering.sweep()
            delivering.sweep()
    with later(days=1):
        delivering.sweep()
    assert (Delivery.objects.get().state, len(peer.calls)) == ("failed", delivering.MOST_ATTEMPTS)


def test_only_what_was_done_long_ago_is_pruned(cast, peer):
    outbox.enqueue("peer", {})
    outbox.enqueue("uninstalled", {})
    delivering.sweep()
    for days, left in [(6, 2), (8, 1)]:
        with later(days=days):
            delivering.prune()
        assert Delivery.objects.count() == left
    assert Delivery.objects.get().handler == "uninstalled"


def test_several_workers_share_the_work(committed_cast, peer):
    for number in range(60):
        outbox.enqueue("peer", {"number": number})
    assert racing.together(4, delivering.sweep) == [None] * 4
    assert sorted(call["number"] for call in peer.calls) == list(range(60))


def test_a_stuck_destination_holds_up_neither_the_task_nor_others(committed_cast, peer, monkeypatch):
    release, stuck = threading.Event(), []
    monkeypatch.setitem(outbox.handlers, "stuck", lambda payload: (stuck.append(1), release.wait(racing.PATIENCE)))
    for _ in range(20):
        outbox.enqueue("stuck", {})
    try:
        for _ in range(20):
            deliver()
        outbox.enqueue("peer", {})
        deliver()
        racing.wait_until(lambda: peer.calls and stuck)
        assert len(stuck) == 1
    finally:
        release.set()
    racing.wait_until(lambda: deliver() or not Delivery.objects.exclude(state="done").exists())
