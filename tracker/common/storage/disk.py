"""Files in a folder of this machine, for the product's account alone."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from django.core.files.storage import FileSystemStorage


class Disk(FileSystemStorage):
    def __str__(self) -> str:
        return str(self.location)

    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        return name

    def _save(self, name: str, content: IO[Any]) -> str:
        file = Path(self.path(name))
        make_folder(file.parent)
        if content.seekable():
            content.seek(0)
        try:
            with open(_draft(file), "wb", opener=_private) as draft:
                shutil.copyfileobj(content, draft)
            flush(_draft(file))
            _draft(file).replace(file)
        finally:
            _draft(file).unlink(missing_ok=True)
        for folder in Path(name).parents:
            flush(Path(self.location, folder))
        return name

    def delete(self, name: str) -> None:
        file = Path(self.path(name))
        _draft(file).unlink(missing_ok=True)
        with suppress(FileNotFoundError):
            file.unlink()
            flush(file.parent)

    def walk(self) -> Iterator[tuple[str, int]]:
        for folder, _, names in os.walk(self.location):
            for file in (Path(folder, name) for name in names):
                with suppress(FileNotFoundError):
                    yield file.relative_to(self.location).as_posix(), file.stat().st_size

    def readable_path(self, name: str) -> Path:
        return Path(self.path(name))


def make_folder(folder: Path) -> None:
    # With `parents`, mkdir gives the mode to the last folder only.
    if not folder.is_dir():
        make_folder(folder.parent)
        folder.mkdir(0o700, exist_ok=True)


def flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _draft(file: Path) -> Path:
    """Named after its file, so that what a crash leaves goes when that file is written again or deleted."""
    return file.with_name(f".{file.name}.draft")


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
