"""A private PostgreSQL cluster in the home, running for as long as any command uses it.

Three file locks order this. Each command holds `users` shared, and the last one out stops the server.
Starts and stops take turns under `control`. Every server process inherits `alive`, so it is free exactly
when all of them are gone, whatever a process id in a leftover file has come to mean.
"""

import fcntl
import hashlib
import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

import psutil

from config.embedded import locks, programs
from config.embedded.account import Account
from config.embedded.home import Home
from tracker.common.errors import Unavailable

DATABASE = USER = "action_tracker"
PORT = 5432  # Only part of the socket's name: the server opens no TCP port.
_SOCKET = f".s.PGSQL.{PORT}"
_LONGEST_SOCKET_PATH = 100
_PATIENCE_SECONDS = 60
_SETTINGS = {
    "listen_addresses": "",
    "port": PORT,
    # Four web processes of 24 connections, the worker, beat, and room for commands.
    "max_connections": 200,
    "shared_buffers": "256MB",
    "work_mem": "16MB",
    "maintenance_work_mem": "128MB",
    # Each checkpoint makes the next write to a page log all of it, so heavy inserts want few of them.
    "max_wal_size": "4GB",
    "checkpoint_timeout": "15min",
    "random_page_cost": 1.1,
    # Compiling takes longer than any of the desk's queries runs.
    "jit": "off",
    "timezone": "UTC",
    "log_checkpoints": "off",
    # A container's /dev/shm is 64 MB, which one parallel query can exhaust.
    "dynamic_shared_memory_type": "sysv" if sys.platform == "linux" else "posix",
}


class Cluster:
    def __init__(self, home: Home) -> None:
        self.home = home
        self.folder = home.path / "postgres"
        self.data = self.folder / "data"
        self.log = home.path / "postgres.log"
        self._users, self._control, self._alive = (
            home.path / f"postgres-{name}.lock" for name in ("users", "control", "alive")
        )
        self._child: subprocess.Popen[bytes] | None = None

    @cached_property
    def socket_folder(self) -> Path:
        if len(bytes(self.folder / _SOCKET)) <= _LONGEST_SOCKET_PATH:
            return self.folder
        # Not TMPDIR, which may be as deep, and may differ between two commands on one home.
        return Path("/tmp", f"action-tracker-{hashlib.sha256(bytes(self.folder)).hexdigest()[:24]}")

    @property
    def django_settings(self) -> dict[str, str | int]:
        return {
            "ENGINE": "django.db.backends.postgresql",
            "NAME": DATABASE,
            "USER": USER,
            "HOST": str(self.socket_folder),
            "PORT": PORT,
        }

    @contextmanager
    def running(self) -> Iterator[None]:
        self.home.create()
        with locks.opened(self._users) as users:
            fcntl.flock(users, fcntl.LOCK_SH)
            try:
                self.ensure_running()
                yield
            finally:
                with locks.exclusive(self._control):
                    last = locks.try_exclusive(users)
                    # Let go while it is still our turn, or two that leave together each defer to the other.
                    fcntl.flock(users, fcntl.LOCK_UN)
                    if last:
                        self._stop()

    def ensure_running(self) -> None:
        """Returns once the server answers, having waited for one that is starting, stopping or dying."""
        with locks.exclusive(self._control):
            self._account.make_private(self.folder)
            self._account.make_private(self.socket_folder)
            started = False
            deadline = time.monotonic() + _PATIENCE_SECONDS
            while True:
                if not locks.is_held(self._alive):
                    if started:
                        raise self._failure("PostgreSQL did not start")
                    self._start()
                    started = True
                elif (answer := self._ping()) == 0:
                    return
                elif answer == 1:
                    # It is there but not admitting anyone yet, and recovery takes as long as it takes.
                    deadline = time.monotonic() + _PATIENCE_SECONDS
                elif time.monotonic() > deadline:
                    raise self._failure("An earlier PostgreSQL on this home neither answers nor exits")
                time.sleep(0.02)

    def postmaster(self) -> psutil.Process | None:
        """The server's main process, if it lives."""
        if self._child:
            self._child.poll()
        with suppress(OSError, ValueError, psutil.Error):
            process = psutil.Process(int((self.data / "postmaster.pid").read_text().partition("\n")[0]))
            if process.name() == "postgres" and process.status() != psutil.STATUS_ZOMBIE:
                return process
        return None

    @cached_property
    def programs(self) -> Path:
        """The folder of the programs that match this cluster's version."""
        version = self.data / "PG_VERSION"
        major = int(version.read_text()) if version.exists() else None
        if found := programs.find(major):
            return found
        if major:
            raise Unavailable(f"The data in {self.data} needs PostgreSQL {major}, which is not installed.")
        raise Unavailable(
            f"PostgreSQL {programs.OLDEST} or newer is not installed. Install it (apt install postgresql, "
            "or brew install postgresql@17), or set DATABASE_URL to a database elsewhere."
        )

    @cached_property
    def _account(self) -> Account:
        return Account.for_folder(self.folder)

    def _ping(self) -> int:
        address = ["-h", str(self.socket_folder), "-p", str(PORT), "-U", USER, "-d", DATABASE]
        return subprocess.run([self.programs / "pg_isready", "-q", *address], env={}).returncode

    def _start(self) -> None:
        with (
            locks.opened(self._alive) as alive,
            locks.opened(self.log) as log,
            self._account.way_into(self.folder) as (folder, inherited),
        ):
            fcntl.flock(alive, fcntl.LOCK_EX)
            fcntl.fcntl(log, fcntl.F_SETFL, os.O_APPEND)

            def launch(program: str, arguments: Sequence[str | Path], text: str = "") -> subprocess.Popen:
                process = self._account.start(
                    [self.programs / program, *arguments],
                    pass_fds=[alive, *inherited],
                    stdin=subprocess.PIPE,
                    stdout=log,
                    stderr=log,
                )
                assert process.stdin
                with suppress(BrokenPipeError), process.stdin:
                    process.stdin.write(text.encode())
                return process

            if not self.data.exists():
                # Built aside and then renamed, so an interrupted first start leaves no half-made cluster.
                shutil.rmtree(self.folder / "draft", ignore_errors=True)
                draft = folder / "draft"
                ctype = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"
                options = ["-U", USER, "-A", "trust", "-E", "UTF8", "--lc-collate=C", f"--lc-ctype={ctype}"]
                single = ["--single", "-D", str(draft), "-c", "exit_on_error=on", "postgres"]
                if (
                    launch("initdb", ["-D", draft, *options, "--no-instructions"]).wait()
                    or launch("postgres", single, f"CREATE DATABASE {DATABASE}\n").wait()
                ):
                    raise self._failure("PostgreSQL could not create its data folder")
                (self.folder / "draft").rename(self.data)

            # PostgreSQL would take a zombie, or a stranger with a reused id, for a server that still runs.
            (self.data / "postmaster.pid").unlink(missing_ok=True)
            (self.socket_folder / f"{_SOCKET}.lock").unlink(missing_ok=True)
            sockets = folder if self.socket_folder == self.folder else self.socket_folder
            settings = _SETTINGS | {"unix_socket_directories": f'"{sockets}"'}
            self._child = launch(
                "postgres",
                ["-D", folder / "data", *(f"--{name}={value}" for name, value in settings.items())],
            )

    def _stop(self) -> None:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while locks.is_held(self._alive):
            if time.monotonic() > deadline:
                raise self._failure("PostgreSQL has not stopped")
            # Asked each time round, since a server that has only just started has no id on file yet.
            if postmaster := self.postmaster():
                with suppress(psutil.NoSuchProcess):
                    postmaster.send_signal(signal.SIGINT)
            time.sleep(0.05)
        if self._child:
            self._child.wait()
        if self.socket_folder != self.folder:
            with suppress(OSError):
                self.socket_folder.rmdir()

    def _failure(self, what: str) -> Unavailable:
        ending = self.log.read_text(errors="replace").splitlines()[-8:]
        return Unavailable("\n".join([f"{what}. {self.log} ends:", *ending]))
