"""Counting time by a calendar's business hours."""

from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

import holidays
from django.utils import timezone

from tracker.common.errors import Invalid
from tracker.models import Calendar

DAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_DAY = timedelta(days=1)
_MOST_DAYS_BACK = 20 * 366


def calendar_faults(calendar: Calendar) -> dict[str, str]:
    """What is wrong with a calendar's values, by field."""
    readers: dict[str, Callable[[str], object]] = {
        "time_zone": _zone,
        "days": _weekdays,
        "public_holidays": _public_holidays,
        "holidays": _dates,
    }
    faults = {}
    for field, read in readers.items():
        try:
            read(getattr(calendar, field))
        except Invalid as fault:
            faults[field] = fault.detail
    return faults


def is_business_day(calendar: Calendar | None, day: date) -> bool:
    """Without a calendar, Monday to Friday are."""
    calendar = calendar or Calendar()
    days_off = _dates(calendar.holidays), _public_holidays(calendar.public_holidays)
    return day.weekday() in _weekdays(calendar.days) and not any(day in each for each in days_off)


def go_back(calendar: Calendar, moment: datetime, length: timedelta) -> datetime | None:
    """The latest time that lies `length` of business time before `moment`, unless that is decades ago."""
    zone = _zone(calendar.time_zone)
    # Hours that run past midnight belong to the day on which they open.
    overnight = _DAY if calendar.closes <= calendar.opens else timedelta()
    today = moment.astimezone(zone).date()
    for day in (today - back * _DAY for back in range(_MOST_DAYS_BACK)):
        if not is_business_day(calendar, day):
            continue
        # Python subtracts two times of one zone by the wall clock, which is an hour out over a clock change.
        opens = datetime.combine(day, calendar.opens, zone).astimezone(UTC)
        closes = min(moment, datetime.combine(day + overnight, calendar.closes, zone)).astimezone(UTC)
        if closes - opens >= length:
            return closes - length
        length -= max(closes - opens, timedelta())
    return None


_zone_names = cache(available_timezones)


def _zone(name: str) -> tzinfo:
    if name and name not in _zone_names():
        raise Invalid(f"There is no time zone {name!r}. Write one like Europe/London.")
    return ZoneInfo(name) if name else timezone.get_default_timezone()


@cache
def _weekdays(text: str) -> set[int]:
    names = text.lower().split()
    if not names or not set(names) <= set(DAYS):
        raise Invalid(f"Name one or more days out of: {' '.join(DAYS)}.")
    return set(map(DAYS.index, names))


@cache
def _dates(text: str) -> set[date]:
    dates = set()
    for word in text.split():
        try:
            dates.add(date.fromisoformat(word))
        except ValueError:
            raise Invalid(f"{word[:40]!r} is not a date like 2027-12-24.") from None
    return dates


@cache
def _public_holidays(code: str) -> holidays.HolidayBase:
    if not code:
        return holidays.HolidayBase()
    if code in holidays.list_supported_financial():
        return holidays.financial_holidays(code)
    country, _, region = code.partition("-")
    regions = holidays.list_supported_countries().get(country)
    if regions is None:
        raise Invalid(f"No public holidays are known for {code!r}. Write a code like US, GB-ENG or NYSE.")
    if region and region not in regions:
        raise Invalid(f"{country} has no region {region!r}. It has: {', '.join(regions) or 'none'}.")
    return holidays.country_holidays(country, subdiv=region or None)
