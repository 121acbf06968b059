"""`action-tracker up`: the whole product in the foreground."""

import argparse
import http.client
import logging
import os
import signal
import socket
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from types import FrameType
from typing import NoReturn
from uuid import uuid4

from config import logs
from config.embedded import listening, locks
from config.embedded.child import HOLDS_REAL_DATA
from config.embedded.home import VARIABLE, Home
from config.embedded.postgres import Cluster
from config.embedded.supervisor import Child, Supervisor
from tracker.common.errors import Conflict, Unavailable

logger = logging.getLogger(__name__)

DESCRIPTION = "Starts the database, the web server, a worker and the scheduler. Ctrl-C stops them all."
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_READY_WITHIN_SECONDS = 120


class HoldsRealData(Conflict):
    pass


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--demo", action="store_true", help="open a desk with sample users and alerts")
    add_address(parser)


def add_address(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
    parser.add_argument("--port", type=_port, default=8000, help="0 picks a free one (default: %(default)s)")


def main(arguments: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(prog="action-tracker up", description=DESCRIPTION)
    add_arguments(parser)
    run(**vars(parser.parse_args(arguments)))


def run(*, demo: bool, host: str, port: int) -> None:
    logs.start("supervisor")
    stop_on_signals()
    environment = dict(os.environ)
    if not demo:
        _serve(Home.current(), environment, host, port, demo=False)
    if environment.get(VARIABLE):
        try:
            _serve(Home.current(), environment, host, port, demo=True)
        except HoldsRealData as refusal:
            _say(f"{refusal.detail} The demo runs in {Home.of_demo().path} instead.")
    elif environment.get("DATABASE_URL"):
        _say(f"DATABASE_URL is left alone. The demo runs in {Home.of_demo().path}.")
    # The demo's own home shares nothing with a real desk: neither its data, its queue nor its signatures.
    for name in ("DATABASE_URL", "REDIS_URL", "S3_URL", "ACTION_TRACKER_SECRET_KEY"):
        environment.pop(name, None)
    _serve(Home.of_demo(), environment, host, port, demo=True)


def _serve(home: Home, environment: dict[str, str], host: str, port: int, *, demo: bool) -> NoReturn:
    """Ends only by an exception, which is SystemExit when it is told to stop."""
    environment = environment | {VARIABLE: str(home.path), "ACTION_TRACKER_HOST": host}
    environment["ACTION_TRACKER_SESSION_ID"] = str(uuid4())
    cluster = None if environment.get("DATABASE_URL") else Cluster(home)
    with ExitStack() as stack:
        children_lock = stack.enter_context(_sole_use(home))
        listeners = stack.enter_context(listening.listen(host, port))
        address = listening.local_address(listeners[0])
        url = environment.get("ACTION_TRACKER_URL", "").rstrip("/") or f"http://{address}"
        if cluster:
            stack.enter_context(cluster.running())
        supervisor = Supervisor(environment, children_lock)
        stack.callback(supervisor.stop)

        # The demo may yet have to move to another home.
        if not demo:
            supervisor.share_imports()
        status = supervisor.run("prepare_demo", url, str(home.path)) if demo else supervisor.run("prepare")
        if status == HOLDS_REAL_DATA:
            raise HoldsRealData(f"{home.path if cluster else 'The database at DATABASE_URL'} holds real data.")
        if status:
            raise Unavailable("Action Tracker did not start.")
        supervisor.share_imports()
        start_web(supervisor, listeners)
        # Only now, so that on a small machine they do not delay the first page.
        supervisor.start("worker")
        supervisor.start("beat")
        also = "" if url == f"http://{address}" else f" (here: http://{address}/)"
        _say(f"Action Tracker is ready at {url}/{also}\nIts home is {home.path}. Ctrl-C stops it.")
        keep_running(cluster, supervisor)


def stop_on_signals() -> None:
    for number in _STOP_SIGNALS:
        signal.signal(number, _stop)


def start_web(supervisor: Supervisor, listeners: Sequence[socket.socket]) -> None:
    web = [supervisor.start("web", str(each.fileno()), descriptors=[each.fileno()]) for each in listeners]
    _wait_until_ready(listening.local_address(listeners[0]), web)


def keep_running(cluster: Cluster | None, supervisor: Supervisor) -> NoReturn:
    while True:
        time.sleep(0.2)
        _restart_the_dead(cluster, supervisor)


def _restart_the_dead(cluster: Cluster | None, supervisor: Supervisor) -> None:
    if cluster and not cluster.postmaster():
        logger.error("PostgreSQL has stopped. Restarting it.")
        try:
            cluster.ensure_running()
        except Unavailable as failure:
            # A full disk, say, can be put right while we keep trying.
            logger.error("%s", failure.detail)
            time.sleep(5)
    supervisor.restart_the_dead()


@contextmanager
def _sole_use(home: Home) -> Iterator[int]:
    """Claims the home, and yields the lock that children inherit."""
    home.create()
    claim = home.path / "up.lock"
    with locks.opened(claim) as own, locks.opened(home.path / "up-children.lock") as children:
        # Both waits are for processes that have just been killed.
        if not locks.wait_exclusive(own, 1):
            raise Conflict(
                f"Action Tracker is already running on {home.path} (process {claim.read_text()}). "
                f"Stop it first, or set {VARIABLE} to another folder."
            )
        claim.write_text(str(os.getpid()))
        if not locks.wait_exclusive(children, 30):
            raise Conflict(f"Processes of an earlier start on {home.path} have not exited.")
        yield children


def _wait_until_ready(address: str, web: Sequence[Child]) -> None:
    deadline = time.monotonic() + _READY_WITHIN_SECONDS
    answer = "nothing"
    while time.monotonic() < deadline:
        if any(child.process.poll() is not None for child in web):
            raise Unavailable("The web server did not start.")
        with (
            closing(http.client.HTTPConnection(address, timeout=1)) as connection,
            suppress(OSError, http.client.HTTPException),
        ):
            connection.request("GET", "/healthz", headers={"Host": "localhost"})
            if (answer := str(connection.getresponse().status)) == "200":
                return
        time.sleep(0.02)
    raise Unavailable(f"The web server did not become ready: /healthz answered {answer}.")


def _stop(number: int, frame: FrameType | None) -> None:
    # A second Ctrl-C must not cut the stopping short and leave processes behind.
    for each in _STOP_SIGNALS:
        signal.signal(each, lambda number, frame: None)
    sys.exit(0)


def _say(text: str) -> None:
    print(text, flush=True)


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError("a port is a number up to 65535")
    return int(text)
