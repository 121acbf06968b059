"""What Celery beat runs. Each is safe to repeat, to skip, and to run twice at once."""

from celery import shared_task

from tracker.actions import locks, overdue, upkeep
from tracker.common.actor import Actor
from tracker.demo import feed
from tracker.tasks import archive, attachments, notifications

__all__ = ["archive", "attachments", "notifications"]


@shared_task(ignore_result=True)
def mark_overdue() -> None:
    overdue.mark_overdue(Actor.system("ttl"))


@shared_task(ignore_result=True)
def tidy() -> None:
    upkeep.number_changes()
    upkeep.fold_counts()
    locks.release_lapsed(Actor.system("locks"))


@shared_task(ignore_result=True)
def feed_demo() -> None:
    feed.send_one()
