"""When something that follows a wall clock is next due. Beat only ticks, and the due time is kept on a row."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from functools import cache
from itertools import count
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError
from django.conf import settings
from django.core.exceptions import ValidationError

from tracker.common import clock


def zone_named(name: str = "") -> ZoneInfo:
    """Without a name, the business time zone."""
    return ZoneInfo(name or settings.TIME_ZONE)


def today() -> date:
    """In the business time zone."""
    return clock.now().astimezone(zone_named()).date()


def time_of_day(at: time | None, zone: ZoneInfo | None = None) -> str | None:
    """With its zone, by default the business's, since that may not be its reader's."""
    return None if at is None else f"{at:%H:%M} ({zone or zone_named()})"


@cache
def zone_names() -> frozenset[str]:
    # The two that are left out are files of the machine's, and no place's zone.
    return frozenset(available_timezones() - {"localtime", "Factory"})


def validate_zone(name: str) -> None:
    if name not in zone_names():
        raise ValidationError(f"There is no time zone {name!r}. Name one like Europe/London.")


def validate_cron(expression: str) -> None:
    try:
        next(CronSim(expression, clock.now()))
    except (CronSimError, StopIteration) as error:
        raise ValidationError(
            f"{expression[:100]!r} is no cron rate: {str(error).lower() or 'it never comes'}. Give minute, hour, "
            "day, month and weekday, like 30 6 * * mon-fri, and perhaps seconds before them."
        ) from None


class Schedule(ABC):
    @abstractmethod
    def next_after(self, moment: datetime) -> datetime: ...

    def advance(self, planned: datetime | None, now: datetime) -> tuple[datetime | None, datetime]:
        """The due time to run for, if one has come, and the next to store. Do both under the lock of the row.

        However many were missed, one is run. A planned time that has not come follows a change of schedule.
        """
        due = planned if planned and planned <= now else None
        # A scheduler whose clock is behind must not plan again what another has just run.
        if planned and not due and self.next_after(planned - timedelta(microseconds=1)) == planned:
            return None, planned
        return due, self.next_after(now)


@dataclass(frozen=True)
class Daily(Schedule):
    """Once on each of the zone's days.

    A time that the clocks repeat counts the first time round. One that they skip is due as much later as they jump.
    """

    at: time
    zone: ZoneInfo

    def next_after(self, moment: datetime) -> datetime:
        # From the day before, whose time a jump may have pushed past midnight.
        first = moment.astimezone(self.zone).date() - timedelta(days=1)
        # In UTC, since two times of one zone are compared by what its clocks show.
        times = (datetime.combine(first + timedelta(days=n), self.at, self.zone).astimezone(UTC) for n in count())
        return next(each for each in times if each > moment)


@dataclass(frozen=True)
class Cron(Schedule):
    """Five fields, or six with seconds first.

    With five, a set time of day comes once when the clocks repeat it, and at the jump when they skip it.
    """

    expression: str
    zone: ZoneInfo

    def next_after(self, moment: datetime) -> datetime:
        # From inside a repeated hour, the library can offer that hour's first time round.
        times = (each.astimezone(UTC) for each in CronSim(self.expression, moment.astimezone(self.zone)))
        return next(each for each in times if each > moment)
