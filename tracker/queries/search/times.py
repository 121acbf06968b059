"""Dates, instants and relative times."""

import re
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import NamedTuple

from django.db.models import Q

from tracker.common.errors import Invalid

_RELATIVE = re.compile(r"([-+][0-9]{1,6})([smhdw])")
_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_DAYS_AGO = {"today": 0, "yesterday": 1}
_TICK = timedelta(microseconds=1)


class Span(NamedTuple):
    """From `start` up to `end`. `equal` is what `field:value` takes in, which for an instant is more than itself."""

    start: datetime
    end: datetime
    equal: tuple[datetime, datetime | None]


def is_relative(text: str) -> bool:
    return text.lower() in ("now", *_DAYS_AGO) or bool(_RELATIVE.fullmatch(text.lower()))


def _day(day: date, zone: tzinfo) -> Span:
    start, end = (datetime.combine(each, time(), zone).astimezone(UTC) for each in (day, day + timedelta(days=1)))
    return Span(start, end, (start, end))


def span(text: str, now: datetime, zone: tzinfo) -> Span:
    text = text.lower()
    try:
        if text in _DAYS_AGO:
            return _day(now.astimezone(zone).date() - timedelta(days=_DAYS_AGO[text]), zone)
        if relative := _RELATIVE.fullmatch("-0s" if text == "now" else text):
            moment = now + timedelta(**{_UNITS[relative[2]]: int(relative[1])})
            return Span(moment, moment + _TICK, (moment, None))
        if len(text) <= len("2026-01-31"):
            return _day(date.fromisoformat(text), zone)
        moment = datetime.fromisoformat(text.upper())
        moment = moment.replace(tzinfo=moment.tzinfo or zone).astimezone(UTC)
        return Span(moment, moment + _TICK, (moment, moment + timedelta(seconds=1 if moment.second else 60)))
    except (ValueError, OverflowError):
        raise Invalid(
            f"{text[:40]} is not a time. Write 2026-01-31, 2026-01-31T09:30, today, or -2h for two hours ago."
        ) from None


def condition(column: str, operator: str, value: Span) -> Q:
    start, end = {
        ":": value.equal,
        ">": (value.end, None),
        ">=": (value.start, None),
        "<": (None, value.start),
        "<=": (None, value.end),
    }[operator]
    return Q(**{f"{column}__{lookup}": bound for lookup, bound in (("gte", start), ("lt", end)) if bound})
