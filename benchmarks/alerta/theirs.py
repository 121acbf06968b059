"""Alerta, tuned: five gunicorn workers, PgBouncer and no plug-ins, on a PostgreSQL set up as our embedded one is."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import venv
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import httpx
import psycopg

from benchmarks.alerta import work
from benchmarks.load import Target
from config.embedded.account import Account
from config.embedded.home import Home
from config.embedded.postgres import DATABASE, PORT, USER, Cluster
from tests.support.server import wait_for

_SEVERITIES = {"low": "warning", "medium": "minor", "high": "major"}
# Posting a million would take a quarter of an hour, so the rows of the new single alerts are copied.
_COPY = """
    INSERT INTO alerts
    WITH originals AS (
        SELECT alerts AS stored, event, text FROM alerts WHERE starts_with(event, 'ORD') AND type <> 'prometheusAlert'
    )
    SELECT copy.* FROM generate_series(1, %(missing)s / (SELECT count(*) FROM originals) + 1) round, originals,
        jsonb_populate_record(stored, jsonb_build_object(
            'id', gen_random_uuid(), 'event', event || '-' || round, 'text', text || '-' || round
        )) copy
    LIMIT %(missing)s
"""


class Alerta:
    singles_a_run, groups_a_run = 3000, 16

    def __init__(self, port: int, key: str, database: psycopg.Connection[Any]) -> None:
        self._database = database
        self.single = Target(port, "alert", f"Key {key}", "/", lambda answer: int("id" in json.loads(answer)))
        self.webhook = Target(port, "webhooks/prometheus", f"Key {key}", "/", lambda it: len(json.loads(it)["ids"]))
        headers = {"Authorization": f"Key {key}", "Accept-Encoding": "identity"}
        self._http = httpx.Client(base_url=f"http://127.0.0.1:{port}/", headers=headers, timeout=120)

    def in_own_words(self, alert: work.Alert) -> work.Alert:
        return {
            "environment": "Production",
            "service": [alert["tracker"]],
            "resource": alert["sym"],
            "event": alert["alertkey"],
            "severity": _SEVERITIES[alert["severity"]],
            "text": alert["summary"],
            "attributes": alert["payload"],
        }

    def alerts_stored(self) -> int:
        return self._value("SELECT sum(duplicate_count + 1) FROM alerts")

    def fill(self, items: int) -> None:
        self._database.execute(_COPY, {"missing": max(0, items - self._value("SELECT count(*) FROM alerts"))})
        self._database.execute("VACUUM ANALYZE")

    def first_page(self) -> list[Any]:
        return self._list(status="open")

    def search(self, text: str) -> list[Any]:
        return self._list(q=text)

    def move(self, item: Any) -> None:
        self._http.put(f"alert/{item}/action", json={"action": "ack"}).raise_for_status()

    def _list(self, **filters: str) -> list[Any]:
        return self._http.get("alerts", params=filters).raise_for_status().json()["alerts"]

    def _value(self, query: str) -> int:
        return self._database.execute(query).fetchall()[0][0]


def find_pgbouncer() -> str:
    if found := shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin"):
        return found
    sys.exit("Please install PgBouncer (apt install pgbouncer).")


def install(folder: Path) -> Path:
    """Into an environment of its own. Returns the folder of its programs."""
    venv.create(folder, with_pip=True)
    requirements = Path(__file__).with_name("requirements.txt")
    subprocess.run(
        [folder / "bin/pip", "install", "-qq", "--disable-pip-version-check", "-r", requirements], check=True
    )
    return folder / "bin"


@contextmanager
def running(programs: Path) -> Iterator[Alerta]:
    with ExitStack() as stack:

        def keep(process: subprocess.Popen[bytes]) -> None:
            stack.enter_context(process)
            stack.callback(process.terminate)

        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        cluster = Cluster(Home(folder))
        stack.enter_context(cluster.running())
        # PgBouncer does not run as root either, and reaches PostgreSQL's socket by name.
        folder.chmod(0o711)
        sockets = cluster.socket_folder
        (pooling := sockets / "pgbouncer.ini").write_text(
            f"[databases]\n{DATABASE} = host={sockets} port={PORT} user={USER}\n"
            f"[pgbouncer]\nunix_socket_dir = {sockets}\nlisten_port = {PORT + 1}\nauth_type = any\n"
            "log_connections = 0\nlog_disconnections = 0\n"
        )
        keep(Account.for_folder(cluster.folder).start([find_pgbouncer(), "--quiet", pooling]))
        wait_for((sockets / f".s.PGSQL.{PORT + 1}").exists, "PgBouncer")

        key = secrets.token_hex(20)
        settings = {
            "DATABASE_URL": f"postgresql://{USER}@/{DATABASE}?host={sockets}&port={PORT + 1}",
            "DATABASE_NAME": DATABASE,
            "AUTH_REQUIRED": True,
            "SECRET_KEY": secrets.token_hex(32),
            "ADMIN_USERS": ["admin"],
            "PLUGINS": [],
        }
        (path := folder / "alertad.conf").write_text("".join(f"{name} = {each!r}\n" for name, each in settings.items()))
        env = {"ALERTA_SVR_CONF_FILE": str(path), "FLASK_APP": "alerta", "HOME": str(folder)}
        subprocess.run(
            [programs / "alertad", "key", "-u", "admin", "-K", key], env=env, check=True, stdout=subprocess.DEVNULL
        )

        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        options = ["-w", "5", "-b", f"fd://{listener.fileno()}", "--preload", "-t", "120", "--log-level", "warning"]
        command = [programs / "gunicorn", *options, "alerta.app:create_app()"]
        keep(subprocess.Popen(command, env=env, cwd=folder, pass_fds=[listener.fileno()]))
        database = psycopg.connect(host=str(sockets), port=PORT, user=USER, dbname=DATABASE, autocommit=True)
        yield Alerta(listener.getsockname()[1], key, stack.enter_context(database))
