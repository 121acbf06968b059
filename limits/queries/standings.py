"""What each limit is shown as. It is worked out when asked, so no light stays green because a worker is away."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import lru_cache
from typing import Any

from django.db.models.expressions import RawSQL

from limits.checks import Check
from limits.models import Fault, Limit, Reading
from limits.queries.checks import plan
from limits.queries.cubes import all_cubes
from limits.queries.freshness import Freshness, State, freshness_of
from limits.statuses import Status
from limits.terms import Polling, Terms
from tracker.common import clock, sql
from tracker.common.decimals import plain
from tracker.common.schedules import Cron, today, zone_named

GRACE = timedelta(minutes=2)
"""How long after its time an evaluation may still be under way."""

_OF_FACTS = {
    State.EMPTY: Status.NO_DATA,
    State.INCOMPLETE: Status.NO_DATA,
    State.STALE: Status.STALE,
    State.LATE: Status.LATE,
    State.UNREADABLE: Status.FAILED,
}


@dataclass(frozen=True)
class Standing:
    reasons: dict[Status, str]
    """All that apply, worst first, each with a sentence."""
    reading: Reading | None = None
    """The last figures, which may be out of date."""
    arrived_at: datetime | None = None
    """When the facts behind them came."""

    @property
    def status(self) -> Status:
        return next(iter(self.reasons))

    @property
    def cautions(self) -> list[Status]:
        """What else applies: a breach may be on stale data, or no longer monitored."""
        return [*self.reasons][1:]

    @property
    def label(self) -> str:
        return ", ".join([self.status.label, *(each.label.lower() for each in self.cautions)])

    @property
    def tone(self) -> str:
        return self.status.tone

    @property
    def age_days(self) -> int | None:
        return (today() - self.reading.as_of).days if self.reading else None

    @property
    def order(self) -> tuple[int, Decimal]:
        """Sorts the worst first."""
        used = self.reading.utilisation if self.reading else None
        return self.status.rank, Decimal("-Infinity") if used is None else -used

    def as_json(self) -> dict[str, Any]:
        reading = self.reading
        return {
            "status": self.status.value,
            "label": self.label,
            "reasons": [{"status": status.value, "detail": detail} for status, detail in self.reasons.items()],
            "as_of": reading and reading.as_of,
            "age_days": self.age_days,
            "arrived_at": self.arrived_at,
            "checked_at": reading and reading.checked_at,
            "level_member": reading and reading.member,
            "measure_value": reading and _text(reading.value),
            "utilisation": reading and _text(reading.utilisation),
            "breaches": reading and reading.breaches,
            "warnings": reading and reading.warnings,
        }


def _text(number: Decimal | None) -> str | None:
    return None if number is None else plain(number)


def standings(limits: Iterable[Limit]) -> dict[int, Standing]:
    """By id, of limits that the caller may see. The queries do not grow with their number."""
    by_cube: dict[int, dict[int, Limit]] = defaultdict(dict)
    for limit in limits:
        by_cube[limit.cube_id][limit.pk] = limit
    cubes = [*all_cubes().filter(pk__in=by_cube)]
    ids = sql.array(pk for each in by_cube.values() for pk in each)
    driving = Reading.objects.filter(limit__in=RawSQL("SELECT unnest(%s::bigint[])", [ids]), drives=True)
    readings = {reading.limit_id: reading for reading in driving}
    states = freshness_of(cubes)
    failures = dict(Fault.objects.filter(cube__in=cubes, kind=Fault.Kind.FAILED).values_list("cube", "summary"))
    found, day = {}, today()
    for cube in cubes:
        facts, terms = states[cube.pk], {pk: limit.terms for pk, limit in by_cube[cube.pk].items()}
        latest = facts.latest
        checks = {each.limit: each for each in plan(cube, terms, {latest.day: latest}, latest.day)} if latest else {}
        shared = {} if facts.is_fresh else {_OF_FACTS[facts.state]: facts.cause}
        if cube.pk in failures:
            shared[Status.FAILED] = failures[cube.pk]
        for pk, limit in by_cube[cube.pk].items():
            found[pk] = _standing(limit, terms[pk], checks.get(pk), readings.get(pk), facts, shared, day)
    return found


def _standing(
    limit: Limit,
    terms: Terms,
    check: Check | None,
    reading: Reading | None,
    facts: Freshness,
    shared: dict[Status, str],
    day: date,
) -> Standing:
    if not check and (idle := _out_of_force(terms, day)):
        return Standing(idle)
    reasons = shared | _out_of_force(terms, day)
    if limit.unscheduled:
        reasons[Status.NOT_MONITORED] = "It is unscheduled, and is evaluated only when someone asks."
    latest, is_current = facts.latest, False
    if check and latest:
        is_current = bool(reading and (reading.as_of, reading.inputs) == (check.day, check.inputs))
        if reading and not latest.digest and reading.checked_at < latest.arrived_at:
            is_current = False
        if not is_current:
            changed = "Its facts, terms or rate have changed since it was evaluated."
            reasons[Status.NOT_EVALUATED] = changed if reading else "It has not been evaluated yet."
        if check.fault:
            reasons[check.fault] = check.cause
    elif latest:
        reasons[Status.NO_DATA] = f"The latest facts are for {latest.day}, which is outside its dates."
    if reading:
        reasons |= _found_by(reading, is_current)
        if terms.polling is Polling.INTRADAY and not limit.unscheduled and terms.covers(day):
            due = _next_run(terms.cron, reading.checked_at)
            if due + GRACE < clock.now():
                reasons[Status.OVERDUE] = "It has missed its last evaluation. Is the worker running?"
    ordered = {status: reasons[status] for status in sorted(reasons, key=lambda status: status.rank)}
    arrived_at = latest.arrived_at if latest and is_current else None
    return Standing(ordered or {Status.OK: "Every member is within the limit."}, reading, arrived_at)


def _out_of_force(terms: Terms, day: date) -> dict[Status, str]:
    if terms.retired:
        return {Status.RETIRED: "It has been retired."}
    if terms.start_date > day:
        return {Status.NOT_STARTED: f"It starts on {terms.start_date}."}
    if (terms.end_date or date.max) < day:
        return {Status.EXPIRED: f"It ended on {terms.end_date}."}
    return {}


def _found_by(reading: Reading, is_current: bool) -> dict[Status, str]:
    """A breach shows until an evaluation says otherwise."""
    found = {Status(reading.fault): reading.cause} if reading.fault and is_current else {}
    if reading.result in (Status.BREACH, Status.WARNING):
        counts = f"{reading.breaches:,} in breach and {reading.warnings:,} in warning"
        found[Status(reading.result)] = f"{counts} on {reading.as_of}."
    return found


@lru_cache(maxsize=256)
def _next_run(cron: str, after: datetime) -> datetime:
    return Cron(cron, zone_named()).next_after(after)
