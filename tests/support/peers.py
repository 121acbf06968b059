"""What separate processes share: a PostgreSQL role that is no superuser, Redis, and moto as a stand-in for S3."""

import secrets
import socket
import subprocess
from contextlib import contextmanager, suppress
from urllib.parse import quote

from django.db import connection

from tests.support.server import wait_for


@contextmanager
def outside_database():
    """The URL of a new, blank database in this run's PostgreSQL. Needs `transactional_db`."""
    name = f"outside_{secrets.token_hex(4)}"
    with connection.cursor() as cursor:
        cursor.execute(f"CREATE ROLE {name} LOGIN")
        cursor.execute(f"CREATE DATABASE {name} OWNER {name}")
    try:
        yield f"postgres://{name}:hunter2@{quote(connection.settings_dict['HOST'], safe='')}/{name}"
    finally:
        with connection.cursor() as cursor:
            cursor.execute(f"DROP DATABASE {name} WITH (FORCE)")
            cursor.execute(f"DROP ROLE {name}")


@contextmanager
def bucket():
    """The S3_URL of an empty bucket."""
    import httpx
    from moto.server import ThreadedMotoServer

    server, name = ThreadedMotoServer("127.0.0.1", 0, verbose=False), f"desk-{secrets.token_hex(4)}"
    server.start()
    try:
        endpoint = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
        httpx.put(f"{endpoint}/{name}", trust_env=False).raise_for_status()
        yield f"s3://key:secret@{name}/main?endpoint={endpoint}"
    finally:
        server.stop()


@contextmanager
def redis(folder):
    path = folder / "redis.sock"
    command = ["redis-server", "--port", "0", "--unixsocket", path, "--save", "", "--dir", folder]

    def answers():
        with socket.socket(socket.AF_UNIX) as client, suppress(OSError):
            client.connect(str(path))
            return True

    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        try:
            wait_for(answers, "Redis")
            yield f"redis+socket://{path}"
        finally:
            process.terminate()
