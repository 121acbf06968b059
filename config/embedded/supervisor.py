"""Starts child processes, restarts those that die, and stops them."""

import logging
import os
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from config.embedded import forking

logger = logging.getLogger(__name__)

Process = subprocess.Popen[bytes] | forking.Fork

_GRACE_SECONDS = 8
_HEALTHY_AFTER_SECONDS = 30
_LONGEST_PAUSE_SECONDS = 10


@dataclass
class Child:
    arguments: Sequence[str]
    descriptors: Sequence[int]
    process: Process
    started: float
    pause: float = 0
    restart_at: float | None = None


class Supervisor:
    def __init__(self, environment: Mapping[str, str], *locks: int) -> None:
        """Every child inherits `locks`, by which a later supervisor knows that all of them are gone."""
        self._environment = dict(environment)
        self._locks = locks
        self._children: list[Child] = []
        self._forks = False
        root = Path(__file__).resolve().parents[2]
        if (root / "manage.py").exists():
            # A checkout need not be installed.
            paths = [str(root), environment.get("PYTHONPATH")]
            self._environment["PYTHONPATH"] = os.pathsep.join(filter(None, paths))

    def share_imports(self) -> None:
        """Loads the product for the children that start from now on. That binds this process to one home."""
        if forking.is_possible():
            forking.load(self._environment)
            self._forks = True

    def start(self, *arguments: str, descriptors: Sequence[int] = ()) -> Child:
        child = Child(arguments, descriptors, self._spawn(arguments, descriptors), time.monotonic())
        self._children.append(child)
        return child

    def run(self, *arguments: str) -> int:
        """Runs a child to its end, and returns its exit status."""
        child = self.start(*arguments)
        status = child.process.wait()
        self._children.remove(child)
        _bury(child.process)
        return status

    def restart_the_dead(self) -> None:
        now = time.monotonic()
        for child in self._children:
            if child.restart_at is None and (status := child.process.poll()) is not None:
                how = f"was ended by signal {-status}" if status < 0 else f"exited with status {status}"
                logger.error("The %s process %s. Restarting it.", child.arguments[0], how)
                _bury(child.process)
                if now - child.started > _HEALTHY_AFTER_SECONDS:
                    child.pause = 0
                child.restart_at = now + child.pause
                # One that keeps dying must not take a core and fill the log.
                child.pause = min(max(2 * child.pause, 0.5), _LONGEST_PAUSE_SECONDS)
            if child.restart_at is not None and now >= child.restart_at:
                child.process = self._spawn(child.arguments, child.descriptors)
                child.started, child.restart_at = now, None

    def stop(self) -> None:
        processes = [child.process for child in self._children if child.restart_at is None]
        for process in processes:
            process.terminate()
        deadline = time.monotonic() + _GRACE_SECONDS
        for process in processes:
            with suppress(subprocess.TimeoutExpired):
                process.wait(max(deadline - time.monotonic(), 0))
            _bury(process)

    def _spawn(self, arguments: Sequence[str], descriptors: Sequence[int]) -> Process:
        if self._forks:
            return forking.Fork(arguments)
        # -P keeps a folder named config in the working directory from being imported in place of ours.
        # In a session of its own, a child hears of Ctrl-C from the supervisor alone.
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "config.embedded.child", *arguments],
            env=self._environment,
            stdin=subprocess.PIPE,
            pass_fds=[*self._locks, *descriptors],
            start_new_session=True,
        )


def _bury(process: Process) -> None:
    """Ends what is left of a child, and anything that it started."""
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    if process.stdin:
        process.stdin.close()
