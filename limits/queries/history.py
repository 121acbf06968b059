"""A limit's figures over time: as they were evaluated, or as some terms would have had them."""

from datetime import date
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple, Self

from django.db.models import QuerySet

from limits.checks import Check, as_decimal, percent_used
from limits.computing import compute
from limits.cubes.facts import reading
from limits.cubes.turnstile import admitted
from limits.models import Cube, Limit, Reading
from limits.queries.checks import trials
from limits.queries.fitting import check_fit
from limits.rules import Result
from limits.terms import Terms

RECENT = 60
DATES = 260
MOST_DATES = 20_000
_DATES_TOGETHER = 2000
_MEANING = "measure", "scope", "currency", "kpi_type", "absolute"


class Point(NamedTuple):
    """One date. The figure is that of the worst member. The fields are those of a reading."""

    as_of: date
    result: str
    """Empty if no member has a figure. With a fault, OK speaks only for those that have."""
    member: str
    value: Decimal | None
    utilisation: Decimal | None
    bounds: list[Decimal]
    warning_bounds: list[Decimal]
    members: int
    breaches: int
    warnings: int
    fault: str
    cause: str

    @classmethod
    def of(cls, check: Check) -> Self:
        rule, worst = check.rule, check.members[0] if check.members else None
        return cls(
            check.day,
            str(worst.result) if worst else "",
            worst.name if worst else "",
            as_decimal(worst.value) if worst else None,
            percent_used(rule, worst.value) if worst else None,
            [*rule.values],
            [*rule.warning_bounds],
            check.checked,
            check.count(Result.BREACH),
            check.count(Result.WARNING),
            str(check.fault or ""),
            check.cause,
        )

    @property
    def status(self) -> str:
        """Never OK where there is a fault."""
        return self.fault if self.fault and self.result in ("", Result.OK) else self.result


def history(limit: Limit, dates: int = DATES, before: date | None = None) -> list[Point]:
    """The last dates on which it was evaluated, oldest first, each with the bounds that held then."""
    readings: QuerySet[Reading] = limit.readings.filter(as_of__lt=before) if before else limit.readings.all()
    return [Point._make(row) for row in readings.order_by("-as_of").values_list(*Point._fields)[:dates]][::-1]


def what_if(cube: Cube, terms: Terms, dates: int = DATES) -> list[Point]:
    """What the terms would have done on the cube's last dates, oldest first, whatever their own dates and increases.

    Nothing is stored. If the source fails, this raises a Refusal.
    """
    check_fit(cube, terms)
    points: list[Point] = []
    with admitted(cube), reading(cube) as facts:
        days = [*facts.dates][-dates:]
        for start in range(0, len(days), _DATES_TOGETHER):
            some = {day: facts.dates[day] for day in days[start : start + _DATES_TOGETHER]}
            compute(facts, checks := trials(cube, terms, some))
            points += map(Point.of, checks)
    return points


def outdated_dates(limit: Limit) -> int:
    """How many dates were last evaluated when its figure meant something else."""
    versions = limit.versions.order_by("-number").values_list("at", *(f"data__{name}" for name in _MEANING))
    since = next((new[0] for new, old in pairwise(versions) if new[1:] != old[1:]), None)
    return limit.readings.filter(checked_at__lt=since).count() if since else 0
