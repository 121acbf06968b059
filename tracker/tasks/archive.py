from tracker.actions import archive
from tracker.common.actor import Actor
from tracker.common.background import sweep


@sweep(seconds=30)
def end_of_day() -> None:
    archive.tick(Actor.system("worker"))
