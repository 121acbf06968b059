"""The time that actions put on the record."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime

_fixed: ContextVar[datetime | None] = ContextVar("fixed_time", default=None)


def now() -> datetime:
    return _fixed.get() or datetime.now(UTC)


@contextmanager
def unsafe_fixed_at(moment: datetime) -> Iterator[None]:
    """Misdate whatever is recorded inside. This is for the demo's past and for tests."""
    previous = _fixed.set(moment.astimezone(UTC))
    try:
        yield
    finally:
        _fixed.reset(previous)
