"""Which checks some limits make on some dates, and what each depends on."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from functools import cache
from hashlib import blake2b
from typing import Protocol

from limits.checks import Check
from limits.models import Cube
from limits.queries.rates import conversions
from limits.statuses import Status
from limits.terms import Terms


class Dating(Protocol):
    """A date's facts, as their source lists them or as they were last seen."""

    @property
    def rows(self) -> int: ...

    @property
    def digest(self) -> str: ...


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
                inputs = definition, facts.rows, facts.digest, terms.measure, terms.scope, terms.currency, check.rate
                check.inputs = blake2b(repr((inputs, rule)).encode(), digest_size=16).hexdigest()
                checks.append(check)
    return checks


def trials(cube: Cube, terms: Terms, days: Mapping[date, Dating]) -> list[Check]:
    """A check on each of these dates, whatever the terms' own dates and increases."""
    always = replace(terms, start_date=date.min, end_date=None, increases=(), retired=False)
    return plan(cube, {0: always}, days, None)
