"""All that a limit says, as one value that can be compared, proposed and evaluated without being stored."""

from dataclasses import dataclass, fields, replace
from datetime import date, timedelta
from decimal import Decimal
from enum import StrEnum
from functools import cached_property
from typing import Any, Self

import msgspec

from limits import scope as scopes
from limits.rules import KpiType, Rule
from tracker.common.decimals import plain
from tracker.common.schedules import today

DEFAULT_RATE = "0 * * * * *"


class Polling(StrEnum):
    INTRADAY = "Intraday"
    EOD = "EOD"
    ON_DEMAND = "On demand"


@dataclass(frozen=True)
class Increase:
    """Looser bounds for some days, both ends included."""

    start_date: date
    end_date: date
    values: tuple[Decimal, ...]
    warning_values: tuple[Decimal, ...] = ()
    """Without any, the limit's own warning holds."""


@dataclass(frozen=True, kw_only=True)
class Terms:
    name: str
    limit_id: str = ""
    description: str = ""
    measure: str
    scope: str = ""
    kpi_type: KpiType
    values: tuple[Decimal, ...]
    absolute: bool = False
    warning_threshold: Decimal | None = None
    warning_values: tuple[Decimal, ...] = ()
    currency: str = ""
    start_date: date
    end_date: date | None = None
    polling: Polling
    rate: str = ""
    """The cron rate of an Intraday limit, if it is not the default."""
    increases: tuple[Increase, ...] = ()
    """In the order of their approval. Where two cover a day, the later holds."""
    retired: bool = False

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        """Reads what `as_data` gave. For what users give, there is `limits.drafting`."""
        return msgspec.convert(data, cls)

    def as_data(self) -> dict[str, Any]:
        return {name: as_data(getattr(self, name)) for name in FIELDS}

    @property
    def filters(self) -> tuple[scopes.Filter, ...]:
        return scopes.parse(self.scope)

    @property
    def cron(self) -> str:
        return self.rate or DEFAULT_RATE

    @cached_property
    def rule(self) -> Rule:
        """With no temporary increase. To judge a figure, use `rule_on`."""
        return Rule(self.kpi_type, self.values, self.absolute, self.warning_threshold, self.warning_values)

    @property
    def period(self) -> str:
        return f"from {self.start_date}" + (f" to {self.end_date}" if self.end_date else "")

    def covers(self, day: date) -> bool:
        return not self.retired and self.start_date <= day <= (self.end_date or date.max)

    def rule_on(self, day: date, *, latest: bool = False) -> Rule | None:
        """The rule for the facts of that day, or None if the limit does not cover it.

        A cube's `latest` facts stand for the present, so they meet the increase that holds now, or none once it lapses.
        """
        if not self.covers(day):
            return None
        increase = self.increases and self.increase_on(max(day, today()) if latest else day)
        return self.raised_by(increase) if increase else self.rule

    def increase_on(self, day: date) -> Increase | None:
        return next((each for each in reversed(self.increases) if each.start_date <= day <= each.end_date), None)

    def raised_by(self, increase: Increase) -> Rule:
        if increase.warning_values:
            return Rule(self.kpi_type, increase.values, self.absolute, None, increase.warning_values)
        return replace(self.rule, values=increase.values)

    @property
    def expires_on(self) -> date | None:
        """The day after its last."""
        return None if self.retired else _day_after(self.end_date)

    def next_turn(self, day: date) -> date | None:
        """The first later day on which it starts or expires, or an increase does."""
        turns = [self.start_date, self.expires_on]
        for increase in self.increases:
            turns += [increase.start_date, _day_after(increase.end_date)]
        return None if self.retired else min((turn for turn in turns if turn and turn > day), default=None)

    def overlaps(self, start: date, end: date | None) -> bool:
        return self.start_date <= (end or date.max) and start <= (self.end_date or date.max)


FIELDS = tuple(each.name for each in fields(Terms))


def as_data(value: Any) -> Any:
    """One of the terms, as JSON holds it: numbers and dates are text, with one spelling each."""
    if isinstance(value, Decimal):
        return plain(value)
    if isinstance(value, tuple):
        return [as_data(each) for each in value]
    if isinstance(value, Increase):
        return {name: as_data(each) for name, each in vars(value).items()}
    return str(value) if isinstance(value, date | StrEnum) else value


def _day_after(day: date | None) -> date | None:
    return day + timedelta(days=1) if day and day < date.max else None
