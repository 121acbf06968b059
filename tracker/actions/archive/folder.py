"""The archive's files. Each appears whole under its name, or not at all."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BytesIO
from pathlib import Path
from uuid import UUID

from django.conf import settings

from tracker.common import storage
from tracker.common.errors import Conflict
from tracker.common.storage.disk import make_folder
from tracker.models.archive import ArchivePart

# In the order of writing, so that a reader who finds an item also finds what belongs to it.
TABLES = ("history", "alerts", "items")
MARK = ".database"
PART = re.compile(rf"({'|'.join(TABLES)})/date=[\d-]+/part-\d+\.parquet")


class Folder:
    def __init__(self) -> None:
        self._store = storage.archive()
        self.scratch = Path(settings.ARCHIVE_ROOT, ".scratch")

    @contextmanager
    def opened(self, mark: UUID) -> Iterator[None]:
        """For the holder of the run's lock, on behalf of the database that has this mark."""
        make_folder(self.scratch)
        try:
            self._claim(mark)
            yield
        finally:
            shutil.rmtree(self.scratch)

    def path(self, table: str, part: ArchivePart) -> str:
        return f"{table}/date={part.date}/part-{part.pk}.parquet"

    def sizes(self) -> dict[str, int]:
        """Of every file that is named like a part's."""
        return {name: size for name, size in self._store.walk() if PART.fullmatch(name)}

    def publish(self, draft: Path, name: str) -> int:
        """Returns its size. It is stored before the database says so."""
        with draft.open("rb") as content:
            self._store.save(name, content)
        return draft.stat().st_size

    def remove(self, name: str) -> None:
        self._store.delete(name)
        # A date's folder goes with its last file. A bucket has no folders.
        with suppress(OSError):
            Path(settings.ARCHIVE_ROOT, name).parent.rmdir()

    def _claim(self, mark: UUID) -> None:
        try:
            with self._store.open(MARK) as file:
                found = file.read().decode()
        except FileNotFoundError:
            self._store.save(MARK, BytesIO(str(mark).encode()))
            return
        if found != str(mark):
            # A run deletes the files that its database does not know, and these may be all that is left of another.
            raise Conflict(f"{self._store} holds the archive of another database. Move it away, and run again.")
