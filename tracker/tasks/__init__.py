"""What Celery beat runs."""

from celery import shared_task

from tracker import demo
from tracker.actions import locks, overdue, releasing, snoozing, upkeep
from tracker.common.actor import Actor
from tracker.common.background import sweep
from tracker.tasks import accounts, archive, attachments, bulk, ledger, notifications, pulses, reports, sealing

__all__ = ["accounts", "archive", "attachments", "bulk", "ledger", "notifications", "pulses", "reports", "sealing"]


@sweep(seconds=5)
def mark_overdue() -> None:
    overdue.mark_overdue(Actor.system("ttl"))


@sweep(seconds=5)
def wake_snoozed() -> None:
    snoozing.wake_due(Actor.system("snooze"))


@sweep(seconds=5)
def release_suppressed() -> None:
    actor = Actor.system("suppression")
    releasing.surface_firing(actor)
    releasing.release_pending(actor)


@sweep(seconds=5)
def tidy() -> None:
    upkeep.number_changes()
    upkeep.fold_counts()
    locks.release_lapsed(Actor.system("locks"))


@shared_task(ignore_result=True)
def feed_demo() -> None:
    demo.tick()
