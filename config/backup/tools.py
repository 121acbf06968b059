"""PostgreSQL's own pg_dump and pg_restore, on the database that Django uses."""

import os
import subprocess
import tempfile
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Self

from psycopg.conninfo import conninfo_to_dict, make_conninfo

from config import environment
from config.backup.container import chunks_of
from config.backup.progress import Advance
from config.embedded import programs
from tracker.common import sql
from tracker.common.errors import Unavailable

RESTORER = "action-tracker restore"
# Whoever restores becomes the owner of everything, and need be no superuser.
_PORTABLE = [
    f"--no-{each}"
    for each in ("owner", "privileges", "comments", "tablespaces", "publications", "subscriptions", "security-labels")
]


def server_version() -> int:
    return int(sql.run("SHOW server_version_num")[0][0]) // 10_000


def current_schema() -> str:
    return str(sql.run("SELECT current_schema()")[0][0])


@dataclass(frozen=True)
class Tool:
    path: Path
    major: int

    @classmethod
    def fitting(cls, name: str, least: int, most: int | None = None) -> Self:
        """The installed one that is nearest in version to the server."""
        server = server_version()
        found = {major: path for major, path in programs.every(name) if least <= major <= (most or major)}
        if not found:
            raise Unavailable(
                f"This needs {name} of PostgreSQL {server}, which is not installed. "
                f"Install it (apt install postgresql-client-{server}), or put its folder on PATH."
            )
        major = min(found, key=lambda major: abs(major - server))
        return cls(found[major], major)

    def dump(self, snapshot: str) -> Generator[bytes]:
        """Our schema, as that snapshot sees it. The task queue has another, and holds nothing worth keeping."""
        others = sql.run("SELECT quote_ident(nspname) FROM pg_namespace WHERE nspname <> current_schema()")
        # The others are the operator's, and take a superuser to create.
        trusted = sql.run("SELECT quote_ident(name) FROM pg_available_extension_versions WHERE trusted AND installed")
        arguments = ["--format=custom", "--compress=1", f"--snapshot={snapshot}"]
        arguments += [f"--exclude-schema={name}" for (name,) in others] + [f"--extension={name}" for (name,) in trusted]
        with self._running(arguments, "action-tracker backup", stdout=subprocess.PIPE) as process:
            assert process.stdout
            yield from chunks_of(process.stdout)

    def load(self, chunks: Iterable[bytes], advance: Advance) -> None:
        with self._running(["--single-transaction"], RESTORER, stdin=subprocess.PIPE) as process:
            assert process.stdin
            # If it stops reading, its exit status and its message say why.
            with suppress(BrokenPipeError), process.stdin:
                for chunk in chunks:
                    advance(process.stdin.write(chunk))

    @contextmanager
    def _running(self, arguments: list[str], title: str, **pipes: Any) -> Iterator[subprocess.Popen[bytes]]:
        parts = conninfo_to_dict(environment.conninfo(environment.DATABASE), application_name=title)
        # Every account on the machine can read a command line.
        if "sslpassword" in parts:
            raise Unavailable(f"{self.path.name} would show sslpassword to others. Put it in a service file.")
        secret = {"PGPASSWORD": str(parts.pop("password"))} if "password" in parts else {}
        command = [str(self.path), *_PORTABLE, *arguments, "--no-password", f"--dbname={make_conninfo('', **parts)}"]
        with (
            tempfile.TemporaryFile() as errors,
            subprocess.Popen(command, env=os.environ | secret, stderr=errors, **pipes) as process,
        ):
            try:
                yield process
                process.wait()
            finally:
                process.kill()
            if process.returncode:
                raise Unavailable(f"{self.path.name} failed: {_cause(errors)}")


def _cause(errors: IO[bytes]) -> str:
    errors.seek(0)
    return errors.read(2000).decode(errors="replace").strip() or "it was killed."
