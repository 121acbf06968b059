"""The web server's port. The supervisor holds it, so connections wait for a restart and are not refused."""

import errno
import os
import socket
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from tracker.common.errors import Conflict, Invalid

_MOST_PROCESSES = 4
_BACKLOG = 2048


@contextmanager
def listen(host: str, port: int, count: int | None = None) -> Iterator[list[socket.socket]]:
    """A listening socket for each web process."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    count = count or min(cores, _MOST_PROCESSES)
    with ExitStack() as stack:
        first = stack.enter_context(_claim(host, port))
        if sys.platform != "linux":
            yield [first] * count
            return
        # On one shared socket, whichever process wakes first takes a whole burst of connections and keeps
        # them. Linux deals them out over sockets that share a port. The first did not share, or it
        # would have joined another desk's port without complaint.
        address = first.getsockname()
        first.close()
        yield [
            stack.enter_context(socket.create_server(address, family=first.family, backlog=_BACKLOG, reuse_port=True))
            for _ in range(count)
        ]


def local_address(listener: socket.socket) -> str:
    """The host and port at which this machine reaches the listener."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def _claim(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    # The sockets of a desk that was just killed take a moment to close.
    deadline = time.monotonic() + 0.5
    while True:
        try:
            return socket.create_server((host, port), family=family, backlog=_BACKLOG)
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                cause = (error.strerror or str(error)).partition(" (while")[0]
                raise Invalid(f"Cannot listen on {host}, port {port}: {cause}.") from error
            if time.monotonic() > deadline:
                raise Conflict(f"Port {port} is already in use. Choose another with --port.") from error
        time.sleep(0.05)
