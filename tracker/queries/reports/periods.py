"""The days that a report covers, in its reader's zone, and the bars into which they are cut."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from itertools import pairwise
from typing import NamedTuple, Self
from zoneinfo import ZoneInfo

from tracker.common import clock
from tracker.common.errors import Invalid

DEFAULT_DAYS = 30
MOST_DAYS = 1100
# Earlier, some zones were not a whole number of quarters of an hour from UTC.
EARLIEST, LATEST = date(1990, 1, 1), date(2199, 12, 31)

_DAY, _HOUR = timedelta(days=1), timedelta(hours=1)


class Span(NamedTuple):
    """From `start`, up to but not including `end`. Both are in UTC, so that they compare as instants."""

    start: datetime
    end: datetime
    label: str = ""


@dataclass(frozen=True)
class Period:
    first: date
    last: date
    zone: ZoneInfo

    @classmethod
    def parse(cls, given: Mapping[str, str], zone: ZoneInfo) -> Self:
        last = _date(given, "to") or clock.now().astimezone(zone).date()
        first = _date(given, "from") or last - (DEFAULT_DAYS - 1) * _DAY
        if not 0 <= (last - first).days < MOST_DAYS:
            raise Invalid(
                f"A period ends on or after its first day, and has at most {MOST_DAYS:,} days.", code="invalid_period"
            )
        return cls(first, last, zone)

    @property
    def days(self) -> int:
        return (self.last - self.first).days + 1

    @property
    def whole(self) -> Span:
        return Span(self._start_of(self.first), self._start_of(self.last + _DAY))

    @property
    def step(self) -> str:
        return "hour" if self.days == 1 else "day" if self.days <= 45 else "week" if self.days <= 200 else "month"

    def bars(self) -> list[Span]:
        """The first and the last may be parts of a week or month."""
        if self.step == "hour":
            return self._hours()
        later = (self.first + n * _DAY for n in range(1, self.days))
        days = [self.first, *filter(self._begins_a_bar, later), self.last + _DAY]
        return [Span(self._start_of(day), self._start_of(end), self._label(day)) for day, end in pairwise(days)]

    def _begins_a_bar(self, day: date) -> bool:
        return {"day": True, "week": day.weekday() == 0, "month": day.day == 1}[self.step]

    def _label(self, day: date) -> str:
        return f"{day:%b %Y}" if self.step == "month" else f"{day.day} {day:%b}"

    def _hours(self) -> list[Span]:
        start, end, _ = self.whole
        starts = [at for n in range(26) if (at := start + n * _HOUR) < end]
        # When the clocks change, two hours may have one name.
        layout = "%H:%M" if end - start == _DAY else "%H:%M %Z"
        return [Span(at, until, f"{at.astimezone(self.zone):{layout}}") for at, until in pairwise([*starts, end])]

    def _start_of(self, day: date) -> datetime:
        return datetime.combine(day, time.min, self.zone).astimezone(UTC)


def _date(given: Mapping[str, str], name: str) -> date | None:
    if not given.get(name):
        return None
    try:
        if EARLIEST <= (day := date.fromisoformat(given[name])) <= LATEST:
            return day
    except ValueError:
        pass
    raise Invalid(f"{name} is a date from {EARLIEST} to {LATEST}, like 2026-03-31.", code="invalid_period")
