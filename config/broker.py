"""Celery's queue in the product's own database."""

from typing import Any

from kombu.transport import pgmq
from pgmq import PGMQueue
from psycopg_pool import ConnectionPool


class Transport(pgmq.Transport):
    """Connects by the `conn_string` option exactly as given.

    PGMQ's client would rebuild it from five unquoted parts, which drops `sslmode` and fails on a space in a
    password or in the path of the home.
    """

    client: Any
    # Without this, kombu warns that it falls back on a host name that is never used.
    default_connection_params: dict[str, str] = {}

    def drain_events(self, connection: Any, timeout: float | None = None, **more: Any) -> None:
        """A worker that is told to stop first waits for this to end."""
        super().drain_events(connection, timeout and min(timeout, 1), **more)  # type: ignore[no-untyped-call]

    def _create_pgmq_client(self) -> PGMQueue:
        conninfo = self.client.transport_options["conn_string"]
        pool = ConnectionPool(conninfo, min_size=1, max_size=4, timeout=5, open=True)
        client = PGMQueue(pool=pool, conn_string=None, init_extension=False)
        # Or closing the client would leave the pool open.
        client._own_pool = True
        return client
