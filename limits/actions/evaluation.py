"""Evaluating limits: reading their cube's facts, storing what is found, and bringing the desk up to it."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date

from django.db import OperationalError, transaction

from limits import drafting
from limits.actions import episodes, faults, readings, supply
from limits.checks import Check
from limits.computing import compute
from limits.cubes.facts import Facts, reading
from limits.cubes.turnstile import Busy, admitted
from limits.models import Cube, CubeRight, Fault
from limits.queries.checks import plan, terms_of
from limits.queries.cubes import known_cube
from limits.queries.freshness import freshness
from limits.rules import Result
from limits.statuses import Status
from tracker.common import clock, sql
from tracker.common.errors import Conflict, NotFound, Refusal
from tracker.public import Actor
from tracker.public.items import Access, catalog, reporting_hook_faults

logger = logging.getLogger(__name__)

PATIENCE_SECONDS = 30
_LOCK = 0x4C494D49


class Failed(Conflict):
    code = "evaluation_failed"


class _NoFacts(Conflict):
    code = "no_facts"


@dataclass(frozen=True)
class Outcome:
    day: date
    checks: Sequence[Check]
    """None, if no limit that was asked for is in force on the day."""
    caution: str
    """Why the facts are not to be relied on, if they are not."""

    def count(self, result: Result) -> int:
        return sum(check.count(result) for check in self.checks)

    @property
    def faulty(self) -> list[Check]:
        return [check for check in self.checks if check.fault]


@reporting_hook_faults
def evaluate(actor: Actor, server: str, cube_name: str, name: str | None = None, day: date | None = None) -> Outcome:
    """The limits of that name, or all the cube's, whatever their polling. The date defaults to the latest."""
    access = Access(actor)
    cube = known_cube(access, server, cube_name)
    access.require(CubeRight.WORK, cube.pk, f"evaluate the limits of {cube}")
    name = name and drafting.read_text("kpiName", name)
    failure = None

    def choose(facts: Facts) -> list[Check]:
        nonlocal day
        day = _day_of(facts, day)
        return plan(cube, limits, {day: facts.dates[day]}, facts.latest)

    with admitted(cube), transaction.atomic():
        _wait_for_turn(cube)
        limits = terms_of(cube) if name is None else terms_of(cube, name=name)
        if name is not None and not limits:
            raise NotFound(f"{cube} has no limit {name[:100]!r}.", code="unknown_limit")
        try:
            checks = run(actor, cube, choose, again=True)
        except Failed as error:
            failure = error
    # Only now, since the failure and its item must be kept.
    if failure:
        raise failure
    if checks and all(check.fault is Status.FAILED and not check.members for check in checks):
        raise Failed(f"{checks[0].terms.name} could not be evaluated. {checks[0].cause}")
    assert day
    facts = freshness(cube)
    return Outcome(day, checks, "" if facts.latest and day < facts.latest.day else facts.cause)


def take_turn(cube: Cube) -> bool:
    """Be the cube's one evaluator until the transaction ends, unless it has one. This lock comes before all others."""
    return bool(sql.run("SELECT pg_try_advisory_xact_lock(%s::int, %s::int)", _LOCK, cube.pk)[0][0])


def run(actor: Actor, cube: Cube, choose: Callable[[Facts], list[Check]], *, again: bool = False) -> list[Check]:
    """In a transaction that has the cube's turn, which the caller commits even after `Failed`.

    Unless `again`, a check whose inputs have not changed stores no more alerts. No other lock is taken until the facts
    have been read, so a slow source holds up nothing but its own cube.
    """
    try:
        with transaction.atomic():
            return _run(actor, cube, choose, again)
    except _NoFacts:
        raise
    except Exception as error:
        # Whatever went wrong, in a plug-in or here, the cube must not go on looking well.
        if not isinstance(error, Refusal):
            logger.exception("The evaluation of %s failed", cube)
        cause = (
            error.detail if isinstance(error, Refusal) else f"{type(error).__name__}. The server's log has the rest."
        )
        failure = Failed(f"The evaluation of {cube} failed: {cause}")
        faults.report(cube, Fault.Kind.FAILED, failure.detail)
        raise failure from error


def _day_of(facts: Facts, asked: date | None) -> date:
    day = asked or facts.latest
    if day is None or day not in facts.dates:
        held = f" for {day}. The latest are for {facts.latest}" if facts.latest else ""
        raise _NoFacts(f"{facts.cube} has no facts{held}.")
    return day


def _run(actor: Actor, cube: Cube, choose: Callable[[Facts], list[Check]], again: bool) -> list[Check]:
    began = clock.now()
    with reading(cube) as facts:
        checks = choose(facts)
        stored = readings.stored_for(checks)
        known = {}
        if not again and not Fault.objects.filter(cube=cube, kind=Fault.Kind.FAILED).exists():
            known = {c: each for c, each in stored.items() if facts.dates[c.day].digest and each.answers(c)}
        due = [check for check in checks if check not in known]
        live = episodes.watch(cube, due)
        compute(facts, due)
    catalog.hold()
    if cube.is_polled:
        # Its source may have moved on since it was last asked, and the status must be of what was just read.
        supply.record(cube, began, facts.dates)
    readings.confirm(known.values())
    if due:
        episodes.follow(cube, due, live)
        readings.replace(due, stored)
        news = [c for c in due if c.alerts and (again or c not in stored or not stored[c].has_alerts_of(c))]
        readings.store_alerts(actor, cube, news)
        faults.report(cube, Fault.Kind.FAILED, None)
        faults.review_limits(cube)
        faults.report_past(cube, [c for c in due if not c.latest and (c not in stored or stored[c].fault != c.fault)])
    return checks


def _wait_for_turn(cube: Cube) -> None:
    try:
        sql.run(f"SET LOCAL lock_timeout = '{PATIENCE_SECONDS}s'")
        sql.run("SELECT pg_advisory_xact_lock(%s::int, %s::int)", _LOCK, cube.pk)
        sql.run("SET LOCAL lock_timeout TO DEFAULT")
    except OperationalError as error:
        if sql.waited_too_long(error):
            raise Busy(f"{cube} is still being evaluated. Try again shortly.") from None
        raise
