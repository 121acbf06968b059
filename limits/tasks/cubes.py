from functools import partial

from django.conf import settings

from limits.actions import supply
from tracker.common.background import Lanes

_lanes = Lanes("look", settings.LIMITS_POOL_SIZE)


def upkeep() -> None:
    for cube in supply.due_for_a_look():
        _lanes.start(cube.pk, partial(supply.look, cube))
