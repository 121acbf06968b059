"""A real `action-tracker up` on a free port, in a temporary home. Needs neither Django nor pytest.

with Server() as server:
    server.run("apply", "docs/examples/late-trade.yaml")
    httpx.get(f"{server.url}/api/v1/items/", headers=server.bearer("admin"))
"""

import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

CHECKOUT = Path(__file__).resolve().parents[2]
OUTSIDE_INFLUENCES = (
    "ACTION_TRACKER_",
    "AWS_",
    "CELERY_",
    "CLAMAV_URL",
    "DATABASE_URL",
    "DJANGO_",
    "EMAIL_",
    "OIDC_",
    "PG",
    "REDIS_URL",
    "S3_URL",
)


def wait_for(condition, what, seconds=60):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Waited {seconds} s for {what}."
        time.sleep(0.05)
    return value


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def kill(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()


class Server:
    """`options` go to the `role`, and `process_options` to `subprocess`. `with` starts it and cleans up."""

    def __init__(self, *options, role="up", home=None, env=None, program=None, **process_options):
        self.role, self.options = role, options
        self.port, self._listens = 0, role in ("up", "web")
        self.process = None
        self.folder = Path(tempfile.mkdtemp(prefix="action-tracker-")).resolve()
        self.home = home or self.folder / "home"
        self.env = {
            **{name: value for name, value in os.environ.items() if not name.startswith(OUTSIDE_INFLUENCES)},
            "ACTION_TRACKER_HOME": str(self.home),
            # Where the demo goes when it cannot have the home.
            "XDG_DATA_HOME": str(self.folder / "data"),
            **(env or {}),
        }
        self._program = program or [sys.executable, CHECKOUT / "manage.py"]
        self._process_options = {"env": self.env, "stdin": subprocess.DEVNULL, **process_options}
        self._log = self.folder / "output"

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.close()
            raise

    def __exit__(self, *exception):
        self.close()

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def output(self):
        """What the latest start has printed, on either stream."""
        return self._log.read_text()

    def start(self):
        """Returns once it is ready. A second start uses the same home and port."""
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [*self._program, self.role, *["--port", str(self.port)] * self._listens, *self.options],
                stdout=log,
                stderr=log,
                start_new_session=True,
                **self._process_options,
            )
        self.port = int(wait_for(self._announced, "the server to be ready", seconds=120)[1] or 0)
        if password := re.search(r"user: admin\s+password: (\S+)", self.output):
            self.admin_password = password[1]
        return self

    def run(self, *arguments, check=True):
        """Runs another command on the same home, whether or not the server is up."""
        result = subprocess.run(
            [*self._program, *arguments], capture_output=True, text=True, timeout=600, **self._process_options
        )
        assert not (check and result.returncode), result.stdout + result.stderr
        return result

    def python(self, code):
        """Runs code in `shell`, which has imported every model, and returns what it prints."""
        return self.run("shell", "--verbosity=0", "--command", code).stdout.strip()

    def bearer(self, username):
        return {"Authorization": f"Bearer {self.run('token', username).stdout.strip()}"}

    def processes(self):
        """The supervisor and everything below it."""
        supervisor = psutil.Process(self.process.pid)
        return [supervisor, *supervisor.children(recursive=True)]

    def stop(self):
        """Presses Ctrl-C, and returns the exit status."""
        if self.process.poll() is None:
            processes = self.processes()
            os.killpg(self.process.pid, signal.SIGINT)
            try:
                self.process.wait(60)
            except subprocess.TimeoutExpired:
                kill(processes)
                raise
        return self.process.returncode

    def close(self):
        if self.process:
            self.stop()
        shutil.rmtree(self.folder)

    def _announced(self):
        assert self.process.poll() is None, self.output
        return re.search(r"Action Tracker is ready at .*http://\S+:(\d+)/|process has started", self.output)
