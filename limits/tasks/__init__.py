"""What Celery beat runs."""

from contextlib import ExitStack

from limits.tasks import cubes, definitions, evaluation
from tracker.common.background import sweep


@sweep(seconds=15)
def upkeep() -> None:
    # Last first, and each runs even if another fails.
    with ExitStack() as chores:
        for module in evaluation, definitions, cubes:
            chores.callback(module.upkeep)
