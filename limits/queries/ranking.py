"""Where each limit stands in the board's order.

Ranking 10,000 takes half a second, and every open board asks every few. So a process keeps each limit's rank until
something that it rests on changes. The rows that a page then shows are always worked out afresh.
"""

from collections.abc import Collection
from datetime import datetime, timedelta
from decimal import Decimal
from typing import NamedTuple

from django.db.models import Count, Max, Sum
from django.db.models.expressions import RawSQL

from limits.models import Cube, Fault, Limit, Rate, Reading
from limits.queries.freshness import freshness_of
from limits.queries.standings import standings
from limits.terms import Polling
from tracker.common import clock, sql
from tracker.common.schedules import today

KEPT_FOR = timedelta(seconds=30)
"""An Intraday run falls overdue with nothing changing but the time."""

_MARKS = """
    SELECT cube_id, l.id, CASE WHEN polling <> %s THEN
        concat_ws(' ', version, r.id, checked_at, CASE WHEN currency <> '' THEN %s::text END) END
    FROM limits_limit l LEFT JOIN limits_reading r ON r.limit_id = l.id AND drives
    WHERE cube_id = ANY(%s::bigint[]) AND NOT retired
"""


class Rank(NamedTuple):
    """Sorts the worst first."""

    order: tuple[int, Decimal]
    name: str
    limit: int
    tone: str


class _Inputs(NamedTuple):
    shared: object
    """What every limit of the cube rests on."""
    rates: str
    own: object
    """Changes if any limit's version or reading does."""


class _Kept(NamedTuple):
    inputs: _Inputs
    at: datetime
    ranks: dict[int, Rank]
    marks: dict[int, str | None]
    """For each limit, its version, reading and rates. None where time alone may change its rank."""


_kept: dict[int, _Kept] = {}


@sql.snapshot()
def ranks(cubes: Collection[Cube]) -> dict[int, Rank]:
    """By id, of these cubes' limits that are not retired."""
    inputs, now = _inputs(cubes), clock.now()
    held = {
        pk: kept
        for pk in inputs
        if (kept := _kept.get(pk)) and kept.inputs == inputs[pk] and abs(now - kept.at) < KEPT_FOR
    }
    if outdated := {pk: _Kept(inputs[pk], now, {}, {}) for pk in inputs.keys() - held.keys()}:
        _rank(outdated)
        _kept.update(outdated)
    return {pk: rank for kept in (held | outdated).values() for pk, rank in kept.ranks.items()}


def _rank(cubes: dict[int, _Kept]) -> None:
    """Fill these in. An Intraday run or an approval changes only a few of a cube's limits."""
    alike = {pk: old for pk, new in cubes.items() if (old := _kept.get(pk)) and old.inputs.shared == new.inputs.shared}
    changed, rates = [], next(iter(cubes.values())).inputs.rates
    for cube, pk, mark in sql.run(_MARKS, Polling.INTRADAY.value, rates, sql.array(cubes)):
        cubes[cube].marks[pk] = mark
        if mark and cube in alike and alike[cube].marks.get(pk) == mark:
            cubes[cube].ranks[pk] = alike[cube].ranks[pk]
        else:
            changed.append(pk)
    if changed:
        limits = [*Limit.objects.filter(pk__in=RawSQL("SELECT unnest(%s::bigint[])", [sql.array(changed)]))]
        standing_of = standings(limits)
        for limit in limits:
            standing = standing_of[limit.pk]
            cubes[limit.cube_id].ranks[limit.pk] = Rank(standing.order, limit.name, limit.pk, standing.tone)


def _inputs(cubes: Collection[Cube]) -> dict[int, _Inputs]:
    """Every change to a limit makes a version, and every new result a reading with a new id."""
    limits = dict(Limit.objects.filter(cube__in=cubes).values_list("cube").annotate(Sum("version")))
    driving = Reading.objects.filter(limit__cube__in=cubes, drives=True)
    readings = dict(driving.values_list("limit__cube").annotate(Sum("pk")))
    failed = set(Fault.objects.filter(cube__in=cubes, kind=Fault.Kind.FAILED).values_list("cube", flat=True))
    day, rates, states = today(), str(Rate.objects.aggregate(Count("pk"), Max("set_at"))), freshness_of(cubes)
    found = {}
    for cube in cubes:
        pk, latest = cube.pk, states[cube.pk].latest
        facts = states[pk].state, latest and (latest.day, latest.digest, latest.arrived_at)
        found[pk] = _Inputs((day, cube.definition, facts, pk in failed), rates, (limits.get(pk), readings.get(pk)))
    return found
