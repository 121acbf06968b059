"""`action-tracker web`, `worker` and `beat`: one of the roles of `up`, for any number of machines to run."""

import argparse
import os
from collections.abc import Sequence
from contextlib import ExitStack
from uuid import uuid4

from config import logs
from config.embedded import listening, up
from config.embedded.home import Home
from config.embedded.postgres import Cluster
from config.embedded.supervisor import Supervisor
from tracker.common.errors import Unavailable

ROLES = {
    "web": "Serves pages, REST and websockets.",
    "worker": "Does the work in the background.",
    "beat": "Tells the workers when work is due. Of several, one does so and the others stand by.",
}


def add_arguments(role: str, parser: argparse.ArgumentParser) -> None:
    if role == "web":
        up.add_address(parser)
        parser.add_argument("--processes", type=_count, help="how many (default: one for each core, up to four)")


def main(role: str, arguments: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(prog=f"action-tracker {role}", description=ROLES[role])
    add_arguments(role, parser)
    run(role, **vars(parser.parse_args(arguments)))


def run(role: str, host: str = "", port: int = 0, processes: int | None = None) -> None:
    logs.start("supervisor")
    up.stop_on_signals()
    environment = {"ACTION_TRACKER_SESSION_ID": str(uuid4()), **os.environ, "ACTION_TRACKER_HOST": host}
    cluster = None if environment.get("DATABASE_URL") else Cluster(Home.current())
    with ExitStack() as stack:
        listeners = stack.enter_context(listening.listen(host, port, processes)) if role == "web" else []
        if cluster:
            stack.enter_context(cluster.running())
        supervisor = Supervisor(environment)
        stack.callback(supervisor.stop)
        if listeners:
            supervisor.share_imports()
        if supervisor.run("prepare_role", role):
            raise Unavailable(f"The {role} process did not start.")
        if listeners:
            up.start_web(supervisor, listeners)
            print(f"Action Tracker is ready at http://{listening.local_address(listeners[0])}/", flush=True)
        else:
            supervisor.start(role)
            print(f"The {role} process has started.", flush=True)
        up.keep_running(cluster, supervisor)


def _count(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= 64:
        raise argparse.ArgumentTypeError("a number from 1 to 64")
    return int(text)
