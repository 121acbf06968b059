from functools import partial

from django.conf import settings

from limits.actions import polling
from tracker.common.background import Lanes, sweep

# A cube has one lane, so a slow one takes one thread and no more.
_pool = Lanes("evaluation", settings.LIMITS_POOL_SIZE)


@sweep(seconds=1)
def evaluate_due() -> None:
    for cube_id in polling.due_cubes():
        _pool.start(cube_id, partial(polling.attend, cube_id))


def upkeep() -> None:
    polling.report_lateness()
