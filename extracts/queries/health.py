"""Whether the scheduler and the listener are alive."""

from datetime import datetime, timedelta
from typing import NamedTuple

from extracts.models import Heartbeat
from tracker.common import clock

BEAT_EVERY = timedelta(seconds=10)
SILENT_AFTER = timedelta(seconds=45)
STUCK_AFTER = timedelta(minutes=15)


class Pulse(NamedTuple):
    last: datetime | None
    alive: bool


def pulses() -> dict[str, Pulse]:
    """By `Heartbeat.Part`."""
    last = dict(Heartbeat.objects.values_list("part", "at"))
    since = clock.now() - SILENT_AFTER
    return {part: Pulse(last.get(part), part in last and last[part] > since) for part in Heartbeat.Part.values}
