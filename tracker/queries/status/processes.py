"""Which processes are alive, and whether scheduled work is being done."""

from datetime import datetime, timedelta
from typing import NamedTuple

from django.utils.timezone import localtime

from tracker.models.pulses import EVERY_SECONDS, Pulse, Sweep
from tracker.queries.status.checks import Check

DEAD_AFTER = timedelta(seconds=6 * EVERY_SECONDS)
MOST_LAG_SECONDS = 5
# How long a failure stays news, and how late a sweep may be beyond missing one turn.
_GRACE = timedelta(minutes=1)


class Process(NamedTuple):
    name: str
    role: str
    seen_at: datetime
    sockets: int
    lag_seconds: float


class Schedule(NamedTuple):
    name: str
    every_seconds: int
    state: str
    ran_at: datetime | None
    failed_at: datetime | None
    error: str


def unsafe_known() -> list[Process]:
    rows = Pulse.objects.order_by("role", "process")
    return [Process(each.process, each.role, each.at, each.sockets, round(each.lag, 3)) for each in rows]


def alive(known: list[Process], now: datetime) -> list[Process]:
    return [each for each in known if now - each.seen_at < DEAD_AFTER]


def unsafe_sweeps(now: datetime) -> list[Schedule]:
    return [
        Schedule(each.name, each.every, _state(each, now), each.ran_at, each.failed_at, each.error)
        for each in Sweep.objects.order_by("name")
    ]


def _state(sweep: Sweep, now: datetime) -> str:
    # Work that a sweep has handed to a lane fails after the sweep itself has ended well.
    if sweep.failed_at and (now - sweep.failed_at < _GRACE or not sweep.ran_at or sweep.ran_at < sweep.failed_at):
        return "failing"
    if now - (sweep.ran_at or sweep.expected_from) > 2 * timedelta(seconds=sweep.every) + _GRACE:
        return "late"
    return "ok" if sweep.ran_at else "waiting"


def check_roles(known: list[Process], now: datetime) -> list[Check]:
    checks = []
    for role, label, doing in (("worker", "Workers", "alive"), ("beat", "Beat", "ticking")):
        own = [each for each in known if each.role == role]
        if living := alive(own, now):
            detail = f"{len(living)} {doing}."
        elif own:
            detail = f"None has been {doing} since {localtime(max(each.seen_at for each in own)):%Y-%m-%d %H:%M:%S %Z}."
        else:
            detail = f"None has started. Run action-tracker {role}."
        checks.append(Check(role, label, bool(living), detail))
    return checks


def check_sweeps(sweeps: list[Schedule]) -> Check:
    faults = [] if sweeps else ["No worker has reported on them."]
    if failing := [each.name for each in sweeps if each.state == "failing"]:
        faults.append(f"Failing: {', '.join(failing)}.")
    if late := sum(each.state == "late" for each in sweeps):
        faults.append(f"{late} of {len(sweeps)} late.")
    return Check.of("schedules", "Schedules", faults, f"All {len(sweeps)} on time.")


def live_lag(living: list[Process]) -> float:
    return max((each.lag_seconds for each in living), default=0)


def check_live_views(living: list[Process]) -> Check:
    sockets, lag = sum(each.sockets for each in living), live_lag(living)
    return Check("live_views", "Live views", lag <= MOST_LAG_SECONDS, f"{sockets:,} open, at most {lag:.2f} s behind.")
