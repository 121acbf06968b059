"""Running checks against a cube's facts: one grouped query for each set of levels.

DuckDB adds up exactly, and picks out the members that are near a bound or past it. It picks in floating point, with a
margin far wider than that can be wrong by. The limit's rule then judges each of them exactly.
"""

from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

from limits.checks import KEY_JOINT, Check, Member, badness
from limits.computing.statements import Shape, Step, comparing, grouping
from limits.cubes.duck import cause
from limits.cubes.facts import Facts
from limits.members import fold
from limits.models import Measure
from limits.rules import Figure, KpiType
from limits.scope import Filter, Mode
from limits.statuses import Status
from tracker.common import exactjson
from tracker.common.errors import Invalid


def compute(facts: Facts, checks: Sequence[Check]) -> None:
    """Fill in what each check finds. One that has a fault already is left as it is."""
    by_levels: dict[frozenset[str], dict[Shape, list[Check]]] = defaultdict(lambda: defaultdict(list))
    shapes = _Shapes(facts)
    for check in checks:
        if not check.fault:
            try:
                shape = shapes.of(check)
            except Invalid as misfit:
                check.fail(Status.FAILED, misfit.detail)
            else:
                by_levels[frozenset(step.key for step in shape.steps)][shape].append(check)
    if by_levels:
        facts.select({check.day for check in checks})
    for by_shape in by_levels.values():
        _compute_together(facts, by_shape)


def figure_of(measure: Measure, total: Decimal, count: int, rate: Fraction | None) -> Figure:
    figure = Fraction(total) / count if measure.aggregate == Measure.Aggregate.AVERAGE else total
    return figure if rate is None else Fraction(figure) * rate


class _Shapes:
    """Thousands of limits have only a few, so each is worked out once."""

    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._known: dict[Any, Shape] = {}

    def of(self, check: Check) -> Shape:
        written = [(each.level, (each.mode, len(each.members) > 1)) for each in check.terms.filters]
        key = check.terms.measure, bool(check.watched), *written
        if key not in self._known:
            facts = self._facts
            steps = tuple(Step(level, facts.key(level), facts.spelling(level), *how) for level, how in written)
            self._known[key] = Shape(facts.value(check.terms.measure), check.terms.measure, steps, bool(check.watched))
        return self._known[key]


def _compute_together(facts: Facts, by_shape: dict[Shape, list[Check]]) -> None:
    import duckdb

    grouped = grouping(facts, by_shape)
    try:
        facts.duck.execute(grouped)
        for shape, checks in by_shape.items():
            _compare(facts, shape, checks, grouped)
    except duckdb.Error as error:
        # A measure that cannot be read must not take others with it.
        if len(columns := {shape.column for shape in by_shape}) > 1:
            for column in columns:
                _compute_together(facts, {shape: each for shape, each in by_shape.items() if shape.column == column})
            return
        for checks in by_shape.values():
            for check in checks:
                if not check.query:
                    check.fail(Status.FAILED, cause(error))


class _Found(NamedTuple):
    checked: int
    absent: int
    mixed: int
    unknown: tuple | None
    """One of the members that have no figure."""
    worst: tuple | None
    picked: list[tuple] | None
    present: list[list[str] | None]
    """For each level that lists several members, those of them that have a figure."""


def _compare(facts: Facts, shape: Shape, checks: list[Check], grouped: str) -> None:
    measure, statement = facts.cube.measure(shape.measure), comparing(facts, shape)
    assert measure
    given = [exactjson.dumps(_parameters(number, check, shape)) for number, check in enumerate(checks)]
    rows = facts.duck.execute(statement, [f"[{','.join(given)}]"]).fetchall()
    found, query = {number: _Found._make(rest) for number, *rest in rows}, f"{grouped};\n{statement}"
    for number, check in enumerate(checks):
        check.query, check.parameters = query, given[number]
        if number in found:
            _take(check, measure, found[number])
        else:
            check.fail(Status.NO_MATCH, f"No fact is within {check.terms.scope[:300] or 'the cube'}.")


def _parameters(number: int, check: Check, shape: Shape) -> dict[str, Any]:
    rule = check.rule
    given: dict[str, Any] = {"n": number, "day": check.day}
    for step, each in zip(shape.steps, check.terms.filters, strict=True):
        if step.mode is not Mode.EVERY:
            given[step.key] = [*map(fold, each.members)] if step.several else fold(each.members[0])
    ends = ("high",) if rule.kpi_type is KpiType.GREATER_THAN else ("low", "high")
    given.update(zip(ends, rule.values, strict=False))
    given.update(zip([f"warn_{end}" for end in ends], rule.warning_bounds, strict=False))
    given.update(absolute=rule.absolute, inside=rule.kpi_type is KpiType.BETWEEN, rate=float(check.rate or 1))
    if check.watched:
        given["watched"] = check.watched
    return given


def _take(check: Check, measure: Measure, found: _Found) -> None:
    members, unknown = [], set()
    for cell in {*(found.picked or ()), *([found.worst] if found.worst else ())}:
        total, count, *names = cell
        key = KEY_JOINT.join(names[::2])
        if total is None:
            unknown.add(key)
        else:
            value = figure_of(measure, total, count, check.rate)
            members.append(Member(key, "|".join(names[1::2]), value, check.rule.judge(value)))
    if len(members) > 1:
        members.sort(key=lambda member: (*badness(check.rule, member), member.key))
    check.members, check.checked, check.unknown = members, found.checked, frozenset(unknown)

    if found.unknown:
        who = "|".join(found.unknown[3::2])[:300] or "The scope"
        if found.mixed:
            check.fail(
                Status.FAILED, f"{who} holds facts in several units of {measure.unit_level}, which are not added."
            )
        others = f", nor have {found.absent - 1:,} more" if found.absent > 1 else ""
        check.fail(Status.NO_VALUE, f"{who} has no figure for {measure.name}{others}.")
    if found.present:
        listing = [each for each in check.terms.filters if len(each.members) > 1]
        for each, present in zip(listing, found.present, strict=True):
            _require_listed(check, each, set(present or ()))


def _require_listed(check: Check, listed: Filter, present: set[str]) -> None:
    if missing := [member for member in listed.members if fold(member) not in present]:
        check.fail(Status.NO_MATCH, f"{listed.level} has no figure for {', '.join(missing)[:300]}.")
