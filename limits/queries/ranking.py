"""Where each limit stands in the board's order.

Ranking 10,000 takes a second, and every open board asks every few. So a process keeps each cube's ranks until something
that they rest on changes. The rows that a page then shows are always worked out afresh.
"""

from collections.abc import Collection
from datetime import datetime, timedelta
from decimal import Decimal
from typing import NamedTuple

from django.db.models import Count, Max, Sum

from limits.models import Cube, Fault, Limit, Rate, Reading
from limits.queries.freshness import freshness_of
from limits.queries.standings import standings
from tracker.common import clock
from tracker.common.schedules import today

KEPT_FOR = timedelta(seconds=30)
"""An Intraday run falls overdue with nothing changing but the time."""


class Rank(NamedTuple):
    """Sorts the worst first."""

    order: tuple[int, Decimal]
    name: str
    limit: int
    tone: str


class _Kept(NamedTuple):
    inputs: object
    at: datetime
    ranks: dict[int, Rank]


_kept: dict[int, _Kept] = {}


def ranks(cubes: Collection[Cube]) -> dict[int, Rank]:
    """By id, of these cubes' limits that are not retired."""
    # Read first, so that a change in between only causes another ranking.
    inputs, now = _inputs(cubes), clock.now()
    held = {
        pk: kept
        for pk in inputs
        if (kept := _kept.get(pk)) and kept.inputs == inputs[pk] and abs(now - kept.at) < KEPT_FOR
    }
    if outdated := {pk: _Kept(inputs[pk], now, {}) for pk in inputs.keys() - held.keys()}:
        limits = [*Limit.objects.filter(cube__in=outdated, retired=False)]
        standing_of = standings(limits)
        for limit in limits:
            standing = standing_of[limit.pk]
            outdated[limit.cube_id].ranks[limit.pk] = Rank(standing.order, limit.name, limit.pk, standing.tone)
        _kept.update(outdated)
    return {pk: rank for kept in (held | outdated).values() for pk, rank in kept.ranks.items()}


def _inputs(cubes: Collection[Cube]) -> dict[int, object]:
    """Every change to a limit makes a version, and every new result a reading with a new id."""
    limits = dict(Limit.objects.filter(cube__in=cubes).values_list("cube").annotate(Sum("version")))
    driving = Reading.objects.filter(limit__cube__in=cubes, drives=True)
    readings = dict(driving.values_list("limit__cube").annotate(Sum("pk")))
    failed = set(Fault.objects.filter(cube__in=cubes, kind=Fault.Kind.FAILED).values_list("cube", flat=True))
    shared, states = (today(), Rate.objects.aggregate(Count("pk"), Max("set_at"))), freshness_of(cubes)
    found: dict[int, object] = {}
    for cube in cubes:
        pk, latest = cube.pk, states[cube.pk].latest
        facts = states[pk].state, latest and (latest.day, latest.digest, latest.arrived_at)
        found[pk] = shared, cube.definition, facts, limits.get(pk), readings.get(pk), pk in failed
    return found
