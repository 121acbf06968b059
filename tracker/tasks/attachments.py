from tracker.actions.attachments import files, scanning
from tracker.common.actor import Actor
from tracker.common.background import sweep


@sweep(seconds=3)
def scan() -> None:
    files.discard_abandoned()
    scanning.scan_held(Actor.system("scan"))
