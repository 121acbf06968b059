"""The folder that holds one installation's database, files and secrets."""

import os
import secrets
import sys
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import platformdirs

from tracker.common.errors import Unavailable

VARIABLE = "ACTION_TRACKER_HOME"


@dataclass(frozen=True)
class Home:
    """Naming a home touches no disk."""

    path: Path

    @classmethod
    def current(cls) -> Self:
        chosen = os.environ.get(VARIABLE)
        return cls(Path(chosen).expanduser().resolve() if chosen else _default("action-tracker"))

    @classmethod
    def of_demo(cls) -> Self:
        return cls(_default("action-tracker-demo"))

    def create(self) -> None:
        # Outside Linux, the account that runs root's PostgreSQL has to pass through by name.
        mode = 0o711 if os.geteuid() == 0 and sys.platform != "linux" else 0o700
        try:
            self.path.mkdir(mode, parents=True, exist_ok=True)
        except OSError as error:
            raise self._unusable(error.strerror) from error
        if not os.access(self.path, os.R_OK | os.W_OK | os.X_OK):
            raise self._unusable("Permission denied")

    def secret_key(self) -> str:
        """Django's signing key, generated on first use."""
        file = self.path / "secret-key"
        if not file.exists():
            self.create()
            with tempfile.NamedTemporaryFile("w", dir=self.path) as draft:
                draft.write(secrets.token_urlsafe(50))
                draft.flush()
                os.fsync(draft.fileno())
                # A link appears whole and replaces nothing, so racing processes agree on one key.
                with suppress(FileExistsError):
                    os.link(draft.name, file)
        return file.read_text().strip()

    def _unusable(self, cause: str | None) -> Unavailable:
        return Unavailable(f"Cannot use {self.path}: {cause}. Set {VARIABLE} to a folder of your own.")


def _default(name: str) -> Path:
    if os.geteuid() == 0 and not os.environ.get("XDG_DATA_HOME"):
        return Path("/var/lib", name).resolve()
    return platformdirs.user_data_path(name).resolve()
