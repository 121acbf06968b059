"""What each of the supervisor's children runs."""

import os
import signal
import socket
import sys
import threading
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path

from config import logs
from tracker.common.errors import Refusal

HOLDS_REAL_DATA = 3


def prepare() -> None:
    import django

    django.setup()
    from config.embedded import preparation

    preparation.prepare_desk()


def prepare_role(role: str) -> None:
    import django

    django.setup()
    from config.embedded import preparation

    preparation.prepare_role(role)


def prepare_demo(url: str, home: str) -> None:
    import django

    django.setup()
    from config.embedded import preparation

    if not preparation.prepare_demo(url, Path(home)):
        sys.exit(HOLDS_REAL_DATA)


def web(descriptor: str) -> None:
    import uvicorn
    from django.db.backends.signals import connection_created

    from tracker.common.web import limit_lock_waits

    connection_created.connect(limit_lock_waits)
    config = uvicorn.Config(
        "config.asgi:application",
        loop="uvloop",
        http="httptools",
        lifespan="off",
        ws_max_size=64 * 1024,
        ws_per_message_deflate=False,
        access_log=False,
        log_config=None,
        server_header=False,
        # Longer than proxies keep an idle connection, so that they never write to one that is closing.
        timeout_keep_alive=75,
        timeout_graceful_shutdown=5,
    )
    config.load()
    from tracker.actions import pulses
    from tracker.live.hub import hub

    pulses.keep_up(hub.pulse)
    # Not uvicorn's `fd` option, which takes any socket for a Unix one, and so leaves TCP_NODELAY off.
    uvicorn.Server(config).run([socket.socket(fileno=int(descriptor))])


def worker() -> None:
    # Tasks mostly wait for the database or the network, and threads need no memory of their own.
    alone = ("--without-mingle", "--without-gossip", "--without-heartbeat")
    _celery("worker", "--pool=threads", "--concurrency=8", *alone)


def beat() -> None:
    from config import leading

    leading.wait_for_turn()
    _celery("beat")


def _celery(*arguments: str) -> None:
    from celery.exceptions import SecurityWarning

    from config.celery import app

    # Running as root is the operator's choice, and messages are JSON, never pickles.
    warnings.simplefilter("ignore", SecurityWarning)
    # Django's checks would load every page and API view into a process that serves none.
    os.environ["CELERY_SKIP_CHECKS"] = "1"
    app.start(["--quiet", *arguments])


def _die_after(supervisor_ends: Callable[[], object]) -> None:
    supervisor_ends()
    os.killpg(0, signal.SIGKILL)


def main(arguments: Sequence[str], supervisor_ends: Callable[[], object]) -> None:
    threading.Thread(target=_die_after, args=[supervisor_ends], daemon=True).start()
    roles: list[Callable[..., None]] = [prepare, prepare_role, prepare_demo, web, worker, beat]
    try:
        logs.start(arguments[0])
        {role.__name__: role for role in roles}[arguments[0]](*arguments[1:])
    except Refusal as refusal:
        sys.exit(refusal.detail)
    except Exception:
        # A fork would print it past the log, with any secret that it quotes.
        sys.excepthook(*sys.exc_info())
        sys.exit(1)


if __name__ == "__main__":
    # Nothing is written to this pipe, so the read returns only when the supervisor is gone.
    main(sys.argv[1:], lambda: os.read(0, 1))
