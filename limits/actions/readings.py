"""Writing down what checks have found."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from django.conf import settings

from limits.checks import Check, as_decimal
from limits.models import Cube, Evaluation, Reading
from limits.queries.history import Point
from limits.rules import Result
from limits.statuses import Status
from tracker.common import clock, sql
from tracker.public import Actor


class Stored(NamedTuple):
    """As much of a reading as tells whether a check has anything new to say."""

    id: int
    inputs: str
    drives: bool
    fault: str
    members: int
    value: Decimal | None
    breaches: int
    warnings: int

    def answers(self, check: Check) -> bool:
        """Whether running the check could only find the same. A query that failed may work the next time."""
        broke = self.fault == Status.FAILED and not self.members
        return self.inputs == check.inputs and (self.drives or not check.latest) and not broke

    def has_alerts_of(self, check: Check) -> bool:
        found = check.count(Result.BREACH), check.count(Result.WARNING), as_decimal(check.members[0].value)
        return self.inputs == check.inputs and (self.breaches, self.warnings, self.value) == found


def stored_for(checks: Sequence[Check]) -> dict[Check, Stored]:
    rows = sql.run(
        f"SELECT limit_id, as_of, {', '.join(Stored._fields)} FROM limits_reading "
        "WHERE limit_id = ANY(%s::bigint[]) AND as_of = ANY(%s::date[])",
        sql.array({check.limit for check in checks}),
        sql.array(map(str, {check.day for check in checks})),
    )
    by_place = {(check.limit, check.day): check for check in checks}
    return {by_place[row[:2]]: Stored._make(row[2:]) for row in rows if row[:2] in by_place}


def confirm(readings: Collection[Stored]) -> None:
    if readings:
        statement = "UPDATE limits_reading SET checked_at = %s WHERE id = ANY(%s::bigint[])"
        sql.run(statement, clock.now(), sql.array(each.id for each in readings))


def replace(checks: Sequence[Check], old: Mapping[Check, Stored]) -> None:
    sql.run("DELETE FROM limits_reading WHERE id = ANY(%s::bigint[])", sql.array(old[c].id for c in checks if c in old))
    on_latest = {check.limit for check in checks if check.latest}
    stop_driving(on_latest)
    now = clock.now().isoformat()

    def row(check: Check) -> Sequence[object]:
        drives, inputs = check.latest, check.inputs
        if check in old and old[check].drives and check.limit not in on_latest:
            # Its date has been overtaken, but the limit has no later reading yet. The items were not told of any
            # change, so should the date become the latest again, it must then be evaluated afresh.
            drives, inputs = True, inputs if inputs == old[check].inputs else ""
        return check.limit, drives, inputs, now, *_columns(Point.of(check))

    sql.copy(f"limits_reading (limit_id, drives, inputs, checked_at, {', '.join(Point._fields)})", map(row, checks))


def stop_driving(limits: Iterable[int]) -> None:
    sql.run("UPDATE limits_reading SET drives = false WHERE drives AND limit_id = ANY(%s::bigint[])", sql.array(limits))


def forget(cube: Cube, days: Collection[date]) -> None:
    """Dates whose facts have gone leave the history. Their alerts stay."""
    Reading.objects.filter(limit__cube=cube, as_of__in=days, drives=False).delete()


def store_alerts(actor: Actor, cube: Cube, checks: Sequence[Check]) -> None:
    """Each alert has its item by now. Those of the latest date, and the worst, go in last, and so are listed first."""
    if not checks:
        return
    queries = {query: number for number, query in enumerate(dict.fromkeys(check.query for check in checks))}
    evaluation = Evaluation.objects.create(
        cube=cube, at=clock.now(), by=actor.name, session_id=settings.SESSION_ID, queries=[*queries]
    )

    def rows() -> Iterable[Sequence[object]]:
        for check in sorted(checks, key=lambda check: check.day):
            terms, rule = check.terms, check.rule
            measure = cube.measure(terms.measure)
            currency = terms.currency or (measure.currency if measure else "")
            shared = (
                *(evaluation.pk, cube.pk, check.limit, terms.limit_id, terms.name, terms.start_date, terms.end_date),
                *(str(terms.polling), currency, terms.measure, terms.scope, str(rule.kpi_type), rule.absolute),
                *(_array(rule.values), check.day, queries[check.query], check.parameters),
            )
            for each in reversed(check.alerts):
                yield (*shared, each.item, str(each.result), each.key, each.name, as_decimal(each.value))

    sql.copy(
        """limits_limitalert (evaluation_id, cube_id, limit_id, reference, name, start_date, end_date,
            polling, currency, measure, scope, kpi_type, absolute, limit_values, as_of, query_number, parameters,
            item_id, result, member_key, level_member, measure_value)""",
        rows(),
    )


def _columns(point: Point) -> Iterable[object]:
    return (_array(each) if type(each) is list else each for each in point)


def _array(numbers: Iterable[Decimal]) -> str:
    return sql.array(map(str, numbers))
