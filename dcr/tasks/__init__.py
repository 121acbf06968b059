"""Submit, monitor, trace and the hub, on Celery beat's schedule. Each has a lane, so a slow one holds up no other."""

import time
from collections.abc import Callable
from functools import partial

from dcr.actions import chores
from dcr.actions.monitoring import monitor_batch
from dcr.actions.settling import settle_batch
from dcr.actions.submitting import submit_batch
from dcr.actions.tracing import trace_batch
from dcr.actions.waiting import look_batch
from dcr.models import Chore
from tracker.common.background import Lanes, sweep

# A worker that is told to stop waits for its lanes.
TURN_SECONDS = 5

STEPS: dict[str, Callable[[], int]] = {
    Chore.Kind.SUBMIT: submit_batch,
    Chore.Kind.POLL: monitor_batch,
    "trace": trace_batch,
    Chore.Kind.LOOK_FOR_OV: look_batch,
    Chore.Kind.HUB: settle_batch,
}

_lanes = Lanes("data changes", len(STEPS))


@sweep(seconds=2)
def advance_requests() -> None:
    for name in chores.due():
        _lanes.start(name, partial(_take_turn, STEPS[name]))


def _take_turn(step: Callable[[], int]) -> None:
    end = time.monotonic() + TURN_SECONDS
    while step() and time.monotonic() < end:
        pass
