from celery import shared_task

from tracker.actions.attachments import files, scanning
from tracker.common.actor import Actor


@shared_task(ignore_result=True)
def scan() -> None:
    files.discard_abandoned()
    scanning.scan_held(Actor.system("scan"))
