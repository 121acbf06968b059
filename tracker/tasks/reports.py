from tracker.actions import tallying
from tracker.common.background import sweep


@sweep(seconds=5)
def tally() -> None:
    tallying.catch_up()
