"""Evaluating without being asked: EOD limits when their facts arrive, and Intraday ones at their rate."""

from collections.abc import Collection
from datetime import date, timedelta

from django.db import transaction
from django.db.models import Exists, Max, OuterRef, Q, QuerySet

from limits.actions import episodes, faults, readings
from limits.actions.desk import EVALUATOR
from limits.actions.evaluation import Failed, run, take_turn
from limits.checks import Check
from limits.cubes.facts import Facts
from limits.models import Arrival, Cube, Fault, Limit, Reading, Tick
from limits.queries.checks import plan, terms_of
from limits.queries.cubes import all_cubes
from limits.queries.freshness import Freshness, State, freshness_of
from limits.statuses import Status
from limits.terms import DEFAULT_RATE, Polling
from tracker.common import clock, sql
from tracker.common.schedules import Cron, today, zone_named
from tracker.public.items import catalog, reporting_hook_faults

RETRY_AFTER = timedelta(seconds=30)
CHECKS_TOGETHER = 50_000


def due_cubes() -> list[int]:
    """After a failure, only something new is a reason to try again at once."""
    now = clock.now()
    # Asked every second, and far cheaper than building the query below.
    if not sql.run("SELECT FROM limits_arrival UNION ALL SELECT FROM limits_tick WHERE due_at <= %s LIMIT 1", now):
        return []
    failed = Fault.objects.filter(cube=OuterRef("cube"), kind=Fault.Kind.FAILED, seen_at__gt=now - RETRY_AFTER)
    arrived = _arrivals().exclude(Exists(failed.filter(seen_at__gte=OuterRef("at"))))
    return [*arrived.values_list("cube", flat=True).union(Tick.objects.filter(due_at__lte=now).values_list("cube"))]


def attend(cube_id: int) -> None:
    """Do all that is due for a cube, unless another evaluator has it."""
    while _attend_to_some(cube_id):
        pass


def report_lateness() -> None:
    """Raise an item for each cube whose facts are late, and close it when they have come."""
    cubes = [*all_cubes()]
    said = dict(Fault.objects.filter(kind=Fault.Kind.LATE).values_list("cube", "summary"))
    states = freshness_of(cubes)
    for cube in cubes:
        if _lateness(cube, states[cube.pk], said.get(cube.pk)) != said.get(cube.pk):
            with transaction.atomic():
                if take_turn(cube):
                    faults.report(cube, Fault.Kind.LATE, _lateness(cube, states[cube.pk], said.get(cube.pk)))


def _arrivals() -> QuerySet[Arrival]:
    return Arrival.objects.exclude(cause=Arrival.Cause.RETRY, at__gt=clock.now() - RETRY_AFTER)


def _lateness(cube: Cube, facts: Freshness, said: str | None) -> str | None:
    if facts.state is State.UNREADABLE:
        return said
    is_late = (
        facts.state is State.LATE
        or (facts.state is State.EMPTY and cube.due is not None)
        # With no due time, a feed that has stopped matters once it leaves a limit unwatched.
        or (facts.state is State.STALE and _monitored(cube).filter(start_date__lte=today()).exists())
    )
    return f"{cube} is late. {facts.cause}" if is_late else None


def _monitored(cube: Cube) -> QuerySet[Limit]:
    """The limits that are evaluated without being asked, now or once they start."""
    limits = Limit.objects.filter(cube=cube, retired=False, unscheduled=False)
    return limits.exclude(polling=Polling.ON_DEMAND).exclude(end_date__lt=today())


@reporting_hook_faults
@transaction.atomic
def _attend_to_some(cube_id: int) -> bool:
    """Returns whether more dates wait. A long history is taken in parts, newest first, which bounds the memory."""
    if not take_turn(Cube(pk=cube_id)):
        return False
    # Before all that they are news of, so that none is deleted whose cause was not seen.
    arrivals = [*_arrivals().filter(cube=cube_id).values_list("pk", "day")]
    if not (cube := all_cubes().filter(pk=cube_id).first()):
        return False
    ticks = [*Tick.objects.filter(cube=cube, due_at__lte=clock.now())]
    at_close = terms_of(cube, polling=Polling.EOD, unscheduled=False) if arrivals else {}
    waiting = sorted({day for _, day in arrivals if day}, reverse=True)
    days = set(waiting[: max(CHECKS_TOGETHER // max(len(at_close), 1), 1)])
    rates = {tick.rate for tick in ticks}
    running = terms_of(cube, polling=Polling.INTRADAY, unscheduled=False) if ticks else {}
    running = {pk: terms for pk, terms in running.items() if terms.cron in rates and terms.covers(today())}

    def choose(facts: Facts) -> list[Check]:
        if facts.latest is None:
            return []
        latest = {facts.latest: facts.dates[facts.latest]}
        arrived = {day: facts.dates[day] for day in days & facts.dates.keys()}
        return plan(cube, at_close, arrived | latest, facts.latest) + plan(cube, running, latest, facts.latest)

    try:
        checks = run(EVALUATOR, cube, choose) if at_close or running else []
    except Failed:
        waiting = []
    else:
        if arrivals:
            _tidy(cube, days)
            Arrival.objects.filter(pk__in=[pk for pk, day in arrivals if day is None or day in days]).delete()
            _retry(cube, [check for check in checks if check.limit in at_close])
    _schedule(cube, ticks)
    return len(waiting) > len(days)


def _retry(cube: Cube, checks: list[Check]) -> None:
    """A query that failed may work the next time, and nothing else would run an EOD limit on that date again."""
    days = {check.day for check in checks if check.fault is Status.FAILED and not check.query}
    Arrival.objects.filter(cube=cube, cause=Arrival.Cause.RETRY, day__in=days).delete()
    Arrival.objects.bulk_create(Arrival(cube=cube, day=day, cause=Arrival.Cause.RETRY) for day in days)


def _tidy(cube: Cube, days: Collection[date]) -> None:
    """Let go of limits that no longer hold, and of dates that have no facts any more."""
    catalog.hold()
    latest = cube.dates.aggregate(day=Max("day"))["day"]
    over = Q(limit__retired=True) | Q(limit__end_date__lt=latest or date.min)
    over |= Q(limit__start_date__gt=max(latest or date.min, today()))
    if ended := [*Reading.objects.filter(over, limit__cube=cube, drives=True).values_list("limit", flat=True)]:
        episodes.abandon(ended)
        readings.stop_driving(ended)
        faults.review_limits(cube)
    readings.forget(cube, set(days) - set(cube.dates.filter(day__in=days).values_list("day", flat=True)))


def _schedule(cube: Cube, done: list[Tick]) -> None:
    """The next time is counted from now, so runs that a slow cube has missed are not made up."""
    written = _monitored(cube).filter(polling=Polling.INTRADAY).values_list("rate", flat=True).distinct()
    rates = {rate or DEFAULT_RATE for rate in written}
    catalog.hold()
    ticks = Tick.objects.filter(cube=cube)
    ticks.filter(~Q(rate__in=rates) | Q(pk__in=[tick.pk for tick in done])).delete()
    Tick.objects.bulk_create(
        Tick(cube=cube, rate=rate, due_at=Cron(rate, zone_named()).next_after(clock.now()))
        for rate in rates - set(ticks.values_list("rate", flat=True))
    )
