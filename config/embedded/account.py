"""The account that runs PostgreSQL, which refuses to run as root."""

import os
import pwd
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from tracker.common.errors import Unavailable


@dataclass(frozen=True)
class Account:
    uid: int
    gid: int

    @classmethod
    def for_folder(cls, folder: Path) -> Self:
        if os.geteuid() != 0:
            return cls(os.geteuid(), os.getegid())
        if folder.exists() and (owner := folder.stat()).st_uid != 0:
            return cls(owner.st_uid, owner.st_gid)
        for name in ("postgres", "_postgres", "nobody"):
            with suppress(KeyError):
                entry = pwd.getpwnam(name)
                return cls(entry.pw_uid, entry.pw_gid)
        raise Unavailable("PostgreSQL does not run as root. Create an account named postgres for it.")

    @property
    def is_another(self) -> bool:
        return self.uid != os.geteuid()

    def make_private(self, folder: Path) -> None:
        """Creates a folder that only this account enters, or checks the one that is there."""
        with suppress(FileExistsError):
            folder.mkdir(0o700)
        try:
            descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
        except OSError as error:
            raise Unavailable(f"Cannot use {folder}: {error.strerror}.") from error
        try:
            owner = os.fstat(descriptor).st_uid
            if owner not in (self.uid, os.geteuid()):
                raise Unavailable(f"Cannot use {folder}: it belongs to another user.")
            os.fchmod(descriptor, 0o700)
            if owner != self.uid:
                os.fchown(descriptor, self.uid, self.gid)
        finally:
            os.close(descriptor)

    @contextmanager
    def way_into(self, folder: Path) -> Iterator[tuple[Path, list[int]]]:
        """A name by which this account's programs reach its folder, and the descriptors they must inherit."""
        if self.is_another and sys.platform == "linux":
            # Root's folders above may be closed to the account. A descriptor opens this one and no other.
            descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
            try:
                yield Path(f"/proc/self/fd/{descriptor}"), [descriptor]
            finally:
                os.close(descriptor)
            return
        if self.is_another and self.start(["test", "-w", folder]).wait():
            raise Unavailable(
                f"PostgreSQL's account cannot reach {folder}. Run as an ordinary user, or set "
                "ACTION_TRACKER_HOME to a folder that it can reach, such as /var/lib/action-tracker."
            )
        yield folder, []

    def start(self, command: Sequence[str | Path], **options: Any) -> subprocess.Popen[bytes]:
        if self.is_another:
            options |= {"user": self.uid, "group": self.gid, "extra_groups": []}
        # A session of its own keeps one terminal's Ctrl-C from a server that other commands share.
        return subprocess.Popen(
            command, cwd="/", env={"PATH": os.defpath, "LC_ALL": "C"}, start_new_session=True, **options
        )
