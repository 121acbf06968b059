"""Which checks some limits make on some dates, and what each depends on."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from functools import cache
from hashlib import blake2b
from typing import Protocol

import msgspec

from limits.checks import Check
from limits.models import Cube, Limit
from limits.queries.rates import conversions
from limits.statuses import Status
from limits.terms import Terms
from tracker.common import exactjson, sql


class Dating(Protocol):
    """A date's facts, as their source lists them or as they were last seen."""

    @property
    def rows(self) -> int: ...

    @property
    def digest(self) -> str: ...


def terms_of(cube: Cube, **filters: object) -> dict[int, Terms]:
    """Of the cube's limits that are not retired, by id. Through JSON, 10,000 take a fifth of the time of models."""
    select, given = Limit.objects.filter(cube=cube, retired=False, **filters).query.sql_with_params()
    statement = f"SELECT coalesce(json_object_agg(id, l ORDER BY id), '{{}}')::text FROM ({select}) l"
    return msgspec.json.decode(sql.run(statement, *given)[0][0], type=dict[int, Terms])


def plan(cube: Cube, limits: Mapping[int, Terms], days: Mapping[date, Dating], latest: date | None) -> list[Check]:
    """A check for each limit on each of these dates that it covers. One that lacks its rate has failed already."""
    definition, measure_named = cube.definition, cache(cube.measure)
    rates = cache(lambda base, quote: conversions(cube, base, quote, days))
    checks = []
    for pk, terms in limits.items():
        measure = measure_named(terms.measure)
        base = measure.currency if measure else ""
        converted = base and terms.currency and base != terms.currency
        for day, facts in days.items():
            if rule := terms.rule_on(day, latest=day == latest):
                check = Check(pk, terms, day, rule, day == latest)
                if converted and (found := rates(base, terms.currency).get(day)):
                    check.rate = found.factor
                elif converted:
                    check.fail(Status.NO_RATE, f"There is no rate from {base} to {terms.currency}.")
                check.inputs = _digest(definition, facts, check)
                checks.append(check)
    return checks


def trials(cube: Cube, terms: Terms, days: Mapping[date, Dating]) -> list[Check]:
    """A check on each of these dates, whatever the terms' own dates and increases."""
    always = replace(terms, start_date=date.min, end_date=None, increases=(), retired=False)
    return plan(cube, {0: always}, days, None)


def _digest(definition: str, facts: Dating, check: Check) -> str:
    """A change of name, description or schedule leaves it as it is."""
    terms = check.terms
    asked = terms.measure, terms.scope, terms.currency, str(check.rate), check.rule
    return blake2b(exactjson.encode((definition, facts.rows, facts.digest, asked)), digest_size=16).hexdigest()
