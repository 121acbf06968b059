from tracker.actions import counting, silences
from tracker.common.actor import Actor
from tracker.common.background import sweep


@sweep(seconds=15)
def count_alerts() -> None:
    counting.settle()


@sweep(seconds=5)
def watch_feeds() -> None:
    silences.watch_feeds(Actor.system("feeds"))
