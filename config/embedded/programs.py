"""Finds the system's PostgreSQL. Run as a script, with no packages installed, it exits 0 if there is one."""

import glob
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

OLDEST = 15
_USUAL_PLACES = [
    "/usr/lib/postgresql/*/bin",
    "/usr/pgsql-*/bin",
    "/opt/homebrew/opt/postgresql*/bin",
    "/usr/local/opt/postgresql*/bin",
    "/home/linuxbrew/.linuxbrew/opt/postgresql*/bin",
    "/Applications/Postgres.app/Contents/Versions/*/bin",
]


def find(major: int | None = None) -> Path | None:
    """The folder of a server's programs: of exactly this major version, or of any that is new enough."""
    for folder in _candidates():
        if (folder / "postgres").exists() and (folder / "initdb").exists():
            version = re.search(r"\d+", _output(folder / "postgres", "--version"))
            if version and (int(version[0]) == major if major else int(version[0]) >= OLDEST):
                return folder
    return None


def every(program: str) -> Iterator[tuple[int, Path]]:
    """Each installed copy of a client program, with its major version."""
    for folder in dict.fromkeys([*map(Path, os.get_exec_path()), *_candidates()]):
        if (path := shutil.which(program, path=folder)) and (version := re.search(r"\d+", _output(path, "--version"))):
            yield int(version[0]), Path(path)


def _candidates() -> Iterator[Path]:
    if postgres := shutil.which("postgres"):
        yield Path(postgres).resolve().parent
    if pg_config := shutil.which("pg_config"):
        yield Path(_output(pg_config, "--bindir"))
    for pattern in _USUAL_PLACES:
        yield from map(Path, sorted(glob.glob(pattern), reverse=True))


def _output(program: Path | str, option: str) -> str:
    return subprocess.run([program, option], capture_output=True, text=True).stdout.strip()


if __name__ == "__main__":
    sys.exit(0 if find() else 1)
