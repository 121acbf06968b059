"""Django reads each timestamp with a regular expression, which can take a third of the time of reading a row."""

from datetime import UTC, datetime
from typing import Any

import psycopg
from psycopg.abc import Buffer
from psycopg.adapt import Loader


class _Loader(Loader):
    timezone = UTC
    """The connection's own, or Django would put its loader back for each cursor."""

    def load(self, data: Buffer) -> datetime:
        text = str(data, "ascii")
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            raise psycopg.DataError(f"The time {text!r} is out of range, or DateStyle is not ISO.") from None


def read_quickly(connection: Any, **kwargs: Any) -> None:
    """For the signal `connection_created`."""
    connection.connection.adapters.register_loader("timestamptz", _Loader)
