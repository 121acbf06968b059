"""What a limit's figure is made of."""

from collections.abc import Mapping
from datetime import date
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from limits import drafting
from limits import scope as scopes
from limits.checks import as_decimal
from limits.computing import figure_of
from limits.computing.statements import aggregates
from limits.cubes.facts import Facts, reading
from limits.cubes.turnstile import admitted
from limits.members import fold
from limits.models import Cube, Limit, Measure
from limits.queries.checks import trials
from limits.rules import Figure
from limits.scope import Filter, Mode
from limits.terms import Terms
from tracker.common import exactjson
from tracker.common.errors import Conflict, Invalid, NotFound
from tracker.common.web import whole_number

FILTERS = ("as_of", "member", "level", "within")
COUNT = 20
MOST = 10_000


class Contributor(NamedTuple):
    member: str
    value: Decimal | None
    """In the limit's currency. None where it has no figure, or facts in several units."""
    facts: int
    share: Decimal | None
    """In percent of the whole, for a sum or a count. It is negative where the member offsets the others."""


class Breakdown(NamedTuple):
    as_of: date
    level: str
    levels: list[str]
    """Those that it can be broken down by."""
    value: Decimal | None
    facts: int
    members: int
    """How many there are in all."""
    contributors: list[Contributor]
    rest: Decimal | None
    """What those that are not listed add up to, for a sum or a count."""


def contributors(
    cube: Cube,
    terms: Terms,
    *,
    day: date | None = None,
    member: str = "",
    level: str = "",
    within: str = "",
    count: int = COUNT,
) -> Breakdown:
    """The largest members of a level in the facts as they now stand, by default of the latest date.

    `member` is an alert's `level_member`, and `within` a scope that narrows further.
    """
    for name, text in ("member", member), ("level", level), ("within", within):
        exactjson.check_text(text, name)
    filters = [*terms.filters, *scopes.parse(within)]
    splitting = [each for each in terms.filters if each.splits]
    if member and not splitting:
        raise Invalid(f"{terms.name} checks its scope as a whole, so it has no members.", code="unknown_member")
    fixed = {fold(each.level) for each in filters if len(each.members) == 1 or (member and each in splitting)}
    levels = [name for name in cube.level_names if fold(name) not in fixed] or cube.level_names
    if not levels:
        raise Conflict(f"{cube} has no level to break a figure down by.", code="no_levels")
    with admitted(cube), reading(cube) as facts:
        day = day or facts.latest
        if day is None or day not in facts.dates:
            raise NotFound(f"{cube} has no facts{f' for {day}' if day else ''}.", code="no_facts")
        rate = _rate(facts, terms, day)
        conditions, given = _conditions(facts, filters, splitting if member else [], member)
        facts.select([day], again=True)
        whole, *parts = _grouped(facts, terms.measure, level or levels[0], conditions, given, count)
    measure = cube.measure(terms.measure)
    assert measure

    def figure(row: _Row) -> Figure | None:
        return None if row.total is None or row.mixed else figure_of(measure, row.total, row.count_, rate)

    total, figures = figure(whole), [figure(row) for row in parts]
    adds_up = total is not None and measure.aggregate in (Measure.Aggregate.SUM, Measure.Aggregate.COUNT)
    listed = [
        Contributor(row.member, _shown(value), row.facts, _share(value, total) if adds_up else None)
        for row, value in zip(parts, figures, strict=True)
    ]
    rest = Fraction(total or 0) - sum(Fraction(each or 0) for each in figures) if adds_up else None
    by = cube.level(level) or levels[0]
    return Breakdown(day, by, levels, _shown(total), whole.facts, whole.groups - 1, listed, _shown(rest))


def as_asked(limit: Limit, asked: Mapping[str, str]) -> Breakdown:
    """From the text of `FILTERS` and `count`."""
    return contributors(
        limit.cube,
        limit.terms,
        day=drafting.read_date("as_of", asked.get("as_of")),
        count=whole_number(asked.get("count") or COUNT, "count", 1, MOST),
        **{name: asked.get(name, "") for name in ("member", "level", "within")},
    )


class _Row(NamedTuple):
    member: str
    total: Decimal | None
    count_: int
    mixed: bool
    facts: int
    groups: int


def _rate(facts: Facts, terms: Terms, day: date) -> Fraction | None:
    (check,) = trials(facts.cube, terms, {day: facts.dates[day]})
    if check.fault:
        raise Conflict(check.cause, code="no_rate")
    return check.rate


def _conditions(facts: Facts, filters: list[Filter], naming: list[Filter], member: str) -> tuple[str, list[object]]:
    named = [each for each in filters if each.mode is not Mode.EVERY]
    conditions = [f"list_contains(?, {facts.key(each.level)})" for each in named]
    given: list[object] = [[*map(fold, each.members)] for each in named]
    if naming:
        conditions.append(f"concat_ws('|', {', '.join(facts.key(each.level) for each in naming)}) = ?")
        given.append(fold(member))
    return " AND ".join(conditions) or "true", given


def _grouped(facts: Facts, name: str, level: str, conditions: str, given: list[object], count: int) -> list[_Row]:
    """The whole, and then its parts: the lowest first for a minimum, the highest for a maximum, else by size."""
    parts, key, measure = aggregates(facts, name), facts.key(level), facts.cube.measure(name)
    assert measure
    mixed = f"coalesce({parts['min_unit']} <> {parts['max_unit']}, false)" if measure.unit_level else "false"
    order = {"min": "total", "max": "total DESC"}.get(measure.aggregate, "abs(total / count) DESC")
    statement = (
        f"SELECT min({facts.spelling(level)}) AS member, {parts['total']} AS total, {parts['count']} AS count, "
        f"{mixed}, count(*), count(*) OVER () FROM facts WHERE {conditions} GROUP BY ROLLUP ({key}) "
        f"ORDER BY grouping({key}) DESC, {order} NULLS LAST, member LIMIT {count + 1}"
    )
    return [*map(_Row._make, facts.duck.execute(statement, given).fetchall())]


def _shown(figure: Figure | None) -> Decimal | None:
    return None if figure is None else as_decimal(figure)


def _share(part: Figure | None, whole: Figure | None) -> Decimal | None:
    return Decimal(f"{round(10_000 * Fraction(part) / Fraction(whole))}e-2") if whole and part is not None else None
