from celery import shared_task

from tracker.actions import archive
from tracker.common.actor import Actor


@shared_task(ignore_result=True)
def end_of_day() -> None:
    archive.tick(Actor.system("worker"))
