"""Whether a cube's facts can be relied on just now. It is worked out when asked, so it needs no worker."""

from collections.abc import Collection
from datetime import UTC, date, datetime, timedelta
from enum import StrEnum
from typing import Any, NamedTuple

from limits.models import Cube, CubeDate, Supply
from tracker.common import clock
from tracker.public.items import is_business_day

UNREAD_AFTER = timedelta(minutes=10)
_DAY = timedelta(days=1)


class State(StrEnum):
    FRESH = "fresh"
    EMPTY = "empty"
    STALE = "stale"
    LATE = "late"
    """Stale, or still incomplete when due, in a cube that names a due time."""
    INCOMPLETE = "incomplete"
    """A slice of the latest date is missing, or the latest facts were withdrawn."""
    UNREADABLE = "unreadable"


class Freshness(NamedTuple):
    state: State
    cause: str
    """A sentence, unless it is fresh."""
    expected: date
    """Facts older than this are stale."""
    latest: CubeDate | None

    @property
    def is_fresh(self) -> bool:
        """Nothing else may be shown as within limit."""
        return self.state == State.FRESH


def expected_day(cube: Cube) -> date:
    """The oldest date that is not stale."""
    now, zone = clock.now(), cube.zone
    day = now.astimezone(zone).date()
    if cube.due is not None:
        # The last business day whose due time has passed.
        passed = datetime.combine(day, cube.due, zone).astimezone(UTC) <= now
        day = _business_day(cube, day if passed else day - _DAY)
    for _ in range(cube.lag):
        day = _business_day(cube, day - _DAY)
    return _business_day(cube, day)


def _business_day(cube: Cube, day: date) -> date:
    """This one, or the last before it."""
    while not is_business_day(cube.calendar, day):
        day -= _DAY
    return day


def freshness(cube: Cube) -> Freshness:
    return freshness_of([cube])[cube.pk]


def freshness_of(cubes: Collection[Cube]) -> dict[int, Freshness]:
    """By the cube's id, in two queries."""
    newest = CubeDate.objects.raw(
        "SELECT d.* FROM unnest(%s::bigint[]) c, "
        "LATERAL (SELECT * FROM limits_cubedate WHERE cube_id = c ORDER BY day DESC LIMIT 1) d",
        [[cube.pk for cube in cubes]],
    )
    latest = {each.cube_id: each for each in newest}
    supplies = Supply.objects.in_bulk([cube.pk for cube in cubes])
    return {cube.pk: _judge(cube, latest.get(cube.pk), supplies.get(cube.pk, Supply())) for cube in cubes}


def with_freshness(cubes: list[Any]) -> list[Any]:
    """The same cubes, each with a `freshness` for a page or an answer to show."""
    found = freshness_of(cubes)
    for cube in cubes:
        cube.freshness = found[cube.pk]
    return cubes


def _judge(cube: Cube, latest: CubeDate | None, supply: Supply) -> Freshness:
    expected = expected_day(cube)
    state, cause = State.FRESH, ""
    if supply.fault:
        state, cause = State.UNREADABLE, supply.fault
    elif cube.is_polled and supply.looked_at and supply.looked_at < clock.now() - UNREAD_AFTER:
        since = supply.looked_at.astimezone(cube.zone)
        state, cause = State.UNREADABLE, f"The source has not been read since {since:%Y-%m-%d %H:%M %Z}."
    elif latest is None:
        state, cause = State.EMPTY, "The cube has no facts."
    elif latest.day < expected and cube.due is not None:
        state = State.LATE
        cause = f"The facts for {expected} were due by {cube.due:%H:%M} ({cube.zone}). The latest are for {latest.day}."
    elif latest.day < expected:
        state, cause = State.STALE, f"The latest facts are for {latest.day}, and should be for {expected} or later."
    elif cube.provider_id and (loaded := latest.arrived_at.astimezone(cube.zone).date()) < expected:
        state, cause = State.STALE, f"The facts for {latest.day} were worked out from data loaded on {loaded}."
    elif supply.gap and latest.day == expected and cube.due is not None:
        state, cause = State.LATE, f"The facts for {expected} were due by {cube.due:%H:%M} ({cube.zone}). {supply.gap}"
    elif supply.gap:
        state, cause = State.INCOMPLETE, supply.gap
    return Freshness(state, cause, expected, latest)
