"""Lengths of time as people write them: 90m, 4h, 1d 12h."""

import re
from datetime import timedelta
from decimal import Decimal

_SECONDS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
_PART = re.compile(
    r"([0-9]{1,8}(?:\.[0-9]{1,6})?) ?(days?|d|hours?|h|minutes?|mins?|m|seconds?|secs?|s) *", re.IGNORECASE
)

ADVICE = "Write a time with its unit, like 30s, 90m, 4h or 1d."


def parse_duration(text: str) -> timedelta | None:
    parts = _PART.findall(text)
    # Four units make at most four parts, which also keeps the sum within what a timedelta holds.
    if not 0 < len(parts) <= len(_SECONDS) or _PART.sub("", text):
        return None
    seconds = sum(Decimal(number) * _SECONDS[unit[0].casefold()] for number, unit in parts)
    return None if seconds % 1 else timedelta(seconds=int(seconds))


def format_duration(duration: timedelta) -> str:
    """In the largest unit that gives a whole number."""
    seconds = int(duration.total_seconds())
    return next(f"{seconds // size}{unit}" for unit, size in _SECONDS.items() if seconds % size == 0)
