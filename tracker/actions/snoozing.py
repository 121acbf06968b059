"""Putting an item out of sight for a while."""

from datetime import UTC, datetime, timedelta

from django.db import transaction
from django.db.models import Q

from tracker import catalog
from tracker.access import Access
from tracker.actions.journal import Journal
from tracker.actions.waking import Cause, wake_item
from tracker.actions.work import MOST_TOGETHER, Work, save_together, working
from tracker.common import clock
from tracker.common.actor import Actor
from tracker.common.errors import Conflict, Invalid
from tracker.models import Item, Kind
from tracker.queries.snoozes import why_not_snoozed

LONGEST = timedelta(days=366)
# A backlog must not keep a worker from its other tasks. The next sweep goes on with it.
_BATCHES_A_SWEEP = 10


def snooze(actor: Actor, item_id: int, *, until: datetime | None = None, until_alert: bool = False) -> Item:
    """Until a time, the next alert, or whichever of the two comes first. It replaces an earlier snooze."""
    with working(actor, item_id) as work:
        set_snooze(work, until=until, until_alert=until_alert)
    return work.item


def wake(actor: Actor, item_id: int) -> Item:
    with working(actor, item_id) as work:
        end_snooze(work)
    return work.item


def check_snooze(until: datetime | None, until_alert: bool) -> None:
    if until is None and not until_alert:
        raise Invalid("Snooze until a time, the next alert, or both.", code="invalid_snooze")
    if until and not (now := clock.now()) < until <= now + LONGEST:
        raise Invalid(f"A snooze ends in the future, and within {LONGEST.days} days.", code="invalid_snooze")


def set_snooze(work: Work, *, until: datetime | None = None, until_alert: bool = False) -> None:
    item = work.item
    check_snooze(until, until_alert)
    work.require_open()
    if reason := why_not_snoozed(item, work.catalog):
        raise Conflict(reason, code="cannot_be_hidden")
    if until is None and item.reissue_key is None:
        raise Conflict(f"No alert will be added to #{item.pk}, so its snooze needs a time.", code="takes_no_alerts")
    until = until and until.astimezone(UTC)
    if (item.snoozed_until, item.wakes_on_alert) == (until, until_alert):
        return
    if not item.snoozed:
        work.journal.count(item.audience_id, item.queue_id, 0, snoozed=+1)
    item.snoozed, item.snoozed_until, item.wakes_on_alert = True, until, until_alert
    work.record(Kind.SNOOZED, {"snoozed": True, "snoozed_until": until, "wakes_on_alert": until_alert})


def end_snooze(work: Work) -> None:
    wake_item(work.item, work.item.queue_id, work.journal, work.actor, Cause.HAND)


def wake_due(actor: Actor) -> None:
    """Wake the items whose time has come, and those that a change of workflow has left waiting for an approval."""
    for _ in range(_BATCHES_A_SWEEP):
        if _wake_batch(actor) < MOST_TOGETHER:
            return


@transaction.atomic
def _wake_batch(actor: Actor) -> int:
    access = Access(actor, catalog.hold())
    access.require_administrator()
    approvals = access.catalog.approval_queues
    due = Item.objects.filter(Q(snoozed_until__lte=clock.now()) | Q(queue__in=approvals), snoozed=True)
    # An item that is locked now is being worked, and the next sweep looks at it again.
    items = list(due.select_for_update(no_key=True, skip_locked=True).defer("payload").order_by("pk")[:MOST_TOGETHER])
    journal = Journal()
    works = [Work(access, item, journal) for item in items]
    for item in items:
        wake_item(item, item.queue_id, journal, actor, Cause.APPROVAL if item.queue_id in approvals else Cause.TIME)
    save_together(works)
    return len(items)
