"""The archive's files. Each appears whole under its name, or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import UUID

from django.conf import settings

from tracker.common.errors import Conflict
from tracker.models.archive import ArchivePart

# In the order of writing, so that a reader who finds an item also finds what belongs to it.
TABLES = ("history", "alerts", "items")


class Folder:
    def __init__(self) -> None:
        self.root = Path(settings.ARCHIVE_ROOT)
        self.scratch = self.root / ".scratch"

    @contextmanager
    def opened(self, mark: UUID) -> Iterator[None]:
        """For the holder of the run's lock, on behalf of the database that has this mark."""
        _make(self.scratch)
        try:
            self._claim(mark)
            yield
        finally:
            shutil.rmtree(self.scratch)

    def path(self, table: str, part: ArchivePart) -> Path:
        return self.root / table / f"date={part.date}" / f"part-{part.pk}.parquet"

    def sizes(self) -> dict[Path, int]:
        """Of every file that is named like a part's."""
        found = (file for table in TABLES for file in (self.root / table).glob("date=*/part-*.parquet"))
        return {file: file.stat().st_size for file in found}

    def publish(self, draft: Path, file: Path) -> int:
        """Returns its size. It is on disk before the database says so."""
        draft.chmod(0o600)
        _flush(draft)
        _make(file.parent)
        draft.replace(file)
        _flush(file.parent)
        return file.stat().st_size

    def remove(self, file: Path) -> None:
        with suppress(FileNotFoundError):
            file.unlink()
            _flush(file.parent)
            if not any(file.parent.iterdir()):
                file.parent.rmdir()

    def _claim(self, mark: UUID) -> None:
        file, draft = self.root / ".database", self.scratch / "mark"
        if not file.exists():
            draft.write_text(str(mark))
            self.publish(draft, file)
        elif file.read_text() != str(mark):
            # A run deletes the files that its database does not know, and these may be all that is left of another.
            raise Conflict(f"{self.root} holds the archive of another database. Move it away, and run again.")


def _make(folder: Path) -> None:
    # With `parents`, mkdir gives the mode to the last folder only.
    if not folder.is_dir():
        _make(folder.parent)
        folder.mkdir(0o700)


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
