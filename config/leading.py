"""Lets one beat tick at a time. The lock is its connection's, so another takes over when it dies."""

import logging
import os
import signal
import threading
import time
from contextlib import suppress

import psycopg

from config import environment
from tracker.common.errors import Unavailable

logger = logging.getLogger(__name__)

_LOCK = int.from_bytes(b"beat")
_EVERY_SECONDS = 2


def wait_for_turn() -> None:
    """Returns once this process leads, and ends it if it no longer does."""
    try:
        connection = psycopg.connect(environment.conninfo(environment.DATABASE), autocommit=True)
        # A machine that freezes or drops off the network closes no connection.
        connection.execute("SET idle_session_timeout = '30s'")
        if not _leads(connection):
            logger.info("Another beat is ticking. This one stands by.")
            while not _leads(connection):
                time.sleep(_EVERY_SECONDS)
            logger.info("This beat takes over.")
    except psycopg.OperationalError as error:
        raise Unavailable(f"Beat cannot reach the database: {error}") from error
    threading.Thread(target=_stay_in_touch, args=[connection], daemon=True).start()


def _leads(connection: psycopg.Connection) -> bool:
    return connection.execute("SELECT pg_try_advisory_lock(%s)", [_LOCK]).fetchone() == (True,)


def _stay_in_touch(connection: psycopg.Connection) -> None:
    with suppress(psycopg.Error):
        while True:
            time.sleep(_EVERY_SECONDS)
            connection.execute("SELECT")
    logger.error("Beat has lost the database, and with it its turn.")
    os.kill(os.getpid(), signal.SIGKILL)
