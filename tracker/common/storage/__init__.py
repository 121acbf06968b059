"""Where files are kept: in the home, or in a bucket. Either way a failure is an OSError."""

from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, Protocol, cast

from django.conf import settings
from django.core.files import File
from django.core.files.storage import storages

from tracker.common.storage.disk import Disk


class Store(Protocol):
    """Its text, as `str` gives it, says where it is."""

    def open(self, name: str) -> File: ...

    def save(self, name: str, content: IO[Any]) -> str:
        """The file appears whole, in place of any other of that name, and is durable on return."""

    def delete(self, name: str) -> None:
        """One that is absent is no error."""

    def walk(self) -> Iterator[tuple[str, int]]:
        """Every file's name and size."""

    def readable_path(self, name: str) -> Path:
        """A path on this machine for a file that never changes, for a library that reads only paths."""


def files() -> Store:
    """Attachments and cubes' facts. This is Django's default storage."""
    return cast(Store, storages["default"])


def archive() -> Store:
    return cast(Store, storages["archive"]) if "archive" in settings.STORAGES else Disk(settings.ARCHIVE_ROOT)
