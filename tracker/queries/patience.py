"""How long a search may take."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from django.db import OperationalError, connection, transaction
from psycopg.errors import QueryCanceled

from tracker.common import sql
from tracker.common.errors import Refusal

SECONDS = 5.0

_shortened: ContextVar[float | None] = ContextVar("patience", default=None)


class TooSlow(Refusal):
    status = 422
    code = "too_slow"


class Postponed(Exception):
    """A search needs more time than `at_most` gave it."""


@contextmanager
def at_most(seconds: float) -> Iterator[None]:
    """Give the searches inside less time than usual."""
    previous = _shortened.set(seconds)
    try:
        yield
    finally:
        _shortened.reset(previous)


@contextmanager
def limited(longest: float | None = None) -> Iterator[None]:
    """Have PostgreSQL stop any statement inside that takes too long."""
    seconds, is_nested = _shortened.get() or longest or SECONDS, connection.in_atomic_block
    try:
        with transaction.atomic():
            sql.run(f"SET LOCAL statement_timeout = {max(round(seconds * 1000), 1)}")
            yield
            if is_nested:
                sql.run("SET LOCAL statement_timeout TO DEFAULT")
    except OperationalError as error:
        if not isinstance(error.__cause__, QueryCanceled):
            raise
        if _shortened.get():
            raise Postponed from None
        raise TooSlow(
            f"This search was stopped after {seconds:g} seconds. Narrow it by tracker, queue, state or a word."
        ) from None
