from tracker.actions import sealing
from tracker.common.actor import Actor
from tracker.common.background import sweep


@sweep(seconds=30)
def seal() -> None:
    # After an upgrade, the backlog must not keep a worker from its other tasks.
    sealing.seal(Actor.system("seals"), seconds=10)
