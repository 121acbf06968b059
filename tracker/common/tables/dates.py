"""What a cell means as a date and time, with the day first and with the month first.

dateutil is not used: it fills in what is missing from today's date, and swaps day and month cell by cell.
"""

import re
from datetime import date, datetime, time

from tracker.common.tables.cells import Cell

DATE_ORDERS = ("day-first", "month-first")
MAX_LENGTH = 60

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {
    spelling: number for number, name in enumerate(_MONTH_NAMES.split(), 1) for spelling in (name, name[:3], name[:4])
}
_ISO = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[-+]\d\d:\d\d)?)?|\d{8}T\d{6}Z?", re.ASCII)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},?\s)?"
# FIX puts a hyphen before the clock, and kdb+ a D.
_CLOCK = (
    r"(?:(?:[TD]|(?<=\d{8})-|,?\s+)(?P<hour>\d\d?)(?P<rest>:\d\d(?::\d\d(?:[.,]\d+)?)?)\s*(?P<half>[AP]M)?"
    r"\s*(?P<utc>Z|UTC|GMT)?(?P<offset>[-+]\d\d(?::?\d\d)?)?)?"
)
_FORMS = [
    re.compile(_WEEKDAY + form + _CLOCK, re.IGNORECASE)
    for form in (
        r"(?P<year>\d{4})[-/.](?P<month>\d\d?|[a-z]{3})[-/.](?P<day>\d\d?)",
        r"(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)",
        r"(?P<first>\d\d?)[-/.](?P<second>\d\d?)[-/.](?P<year>\d{4})",
        # A short year needs slashes or full width, or version 1.2.10 would be a date.
        r"(?P<first>\d\d?)/(?P<second>\d\d?)/(?P<year>\d\d)",
        r"(?P<first>\d\d)\.(?P<second>\d\d)\.(?P<year>\d\d)",
        r"(?P<day>\d\d?)[-/\s](?P<month>[a-z]{3,9})[-/\s](?P<year>\d{4}|\d\d)",
        r"(?P<month>[a-z]{3,9})\.?\s(?P<day>\d\d?),?\s(?P<year>\d{4})",
    )
]


def readings(cell: Cell) -> tuple[datetime | None, datetime | None]:
    """The moment if the day comes first, and if the month does. It is naive unless the cell has an offset."""
    if not isinstance(cell, str) or len(cell) > MAX_LENGTH:
        return None, None
    if _ISO.fullmatch(cell):
        try:
            moment = datetime.fromisoformat(cell)
        except ValueError:
            return None, None
        return moment, moment
    for form in _FORMS:
        if match := form.fullmatch(cell):
            parts = match.groupdict("")
            if "first" in parts:
                first, second = parts["first"], parts["second"]
                return _moment(parts, day=first, month=second), _moment(parts, day=second, month=first)
            named = _moment(parts, day=parts["day"], month=parts["month"])
            return named, named
    return None, None


def is_too_fine(cell: Cell) -> bool:
    """Whether the cell has digits beyond the microsecond, which a datetime would drop."""
    return isinstance(cell, str) and bool(re.search(r"[.,]\d{7}", cell))


def _moment(parts: dict[str, str], *, day: str, month: str) -> datetime | None:
    year = int(parts["year"])
    if len(parts["year"]) == 2:
        # POSIX's rule, as in strptime.
        year += 2000 if year < 69 else 1900
    try:
        return datetime.combine(date(year, _MONTHS.get(month.lower()) or int(month), int(day)), _time(parts))
    except ValueError:
        return None


def _time(parts: dict[str, str]) -> time:
    if not parts["hour"]:
        return time()
    hour = int(parts["hour"])
    if parts["half"] and hour <= 12:
        hour = hour % 12 + (12 if parts["half"].upper() == "PM" else 0)
    offset = parts["offset"] or ("Z" if parts["utc"] else "")
    return time.fromisoformat(f"{hour:02}{parts['rest']}{offset}")
