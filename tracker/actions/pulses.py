"""Each process says that it is alive. Times are the database's, so machines' clocks need not agree."""

import logging
import os
import socket
import threading
import time
from collections.abc import Callable, Mapping

from django.db import Error, connection

from tracker.common import exactjson, sql
from tracker.common.background import Runs
from tracker.models.pulses import EVERY_SECONDS

logger = logging.getLogger(__name__)


def keep_up(pulse: Callable[[], None]) -> None:
    """Calls it now, and then every few seconds for as long as the process lives."""
    threading.Thread(target=_repeat, args=[pulse], name="pulse", daemon=True).start()


def _repeat(pulse: Callable[[], None]) -> None:
    while True:
        try:
            pulse()
        except Error as error:
            logger.warning("This process could not record that it is alive: %s", error)
            connection.close()
        time.sleep(EVERY_SECONDS)


def note_alive(role: str, *, sockets: int = 0, lag: float = 0) -> None:
    sql.run(
        """
        INSERT INTO tracker_pulse (process, role, at, sockets, lag) VALUES (%s, %s, statement_timestamp(), %s, %s)
        ON CONFLICT (process) DO UPDATE SET at = excluded.at, sockets = excluded.sockets, lag = excluded.lag,
            role = excluded.role
        """,
        *(f"{socket.gethostname()}:{os.getpid()}", role, sockets, lag),
    )


def forget_the_dead() -> None:
    """Each role keeps its latest, to tell since when it has been missing."""
    sql.run(
        """
        DELETE FROM tracker_pulse dead
        WHERE at < (SELECT max(at) FROM tracker_pulse WHERE role = dead.role) - interval '1 hour'
        """
    )


def note_sweeps(sweeps: Mapping[str, Runs]) -> None:
    """`sweeps` are all that there are. Workers write them in one order, so that none waits in a circle."""
    now = time.monotonic()
    rows = [
        {
            "name": name,
            "every": runs.every,
            "ran": None if runs.ran_at is None else round((now - runs.ran_at) * 1000),
            "failed": None if runs.failed_at is None else round((now - runs.failed_at) * 1000),
            "error": runs.error,
        }
        for name, runs in sorted(sweeps.items())
    ]
    sql.run(
        """
        INSERT INTO tracker_sweep AS known (name, every, expected_from, ran_at, failed_at, error)
        SELECT name, every, moment, moment - ran * interval '1 ms', moment - failed * interval '1 ms', error
        FROM json_to_recordset(%s::json) given (name text, every int, ran bigint, failed bigint, error text),
            statement_timestamp() moment
        ON CONFLICT (name) DO UPDATE SET every = excluded.every,
            ran_at = greatest(known.ran_at, excluded.ran_at), failed_at = greatest(known.failed_at, excluded.failed_at),
            error = CASE WHEN excluded.failed_at >= coalesce(known.failed_at, '-infinity')
                THEN excluded.error ELSE known.error END
        """,
        exactjson.dumps(rows),
    )
    sql.run("DELETE FROM tracker_sweep WHERE name <> ALL(%s)", list(sweeps))
