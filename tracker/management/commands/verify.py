import sys
import time
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.template.defaultfilters import pluralize

from tracker.queries.evidence.verify import Verification


class Command(BaseCommand):
    help = "Check history, seals, alerts, comments, files and items against each other, and name whatever differs."

    def add_arguments(self, parser: CommandParser) -> None:
        many: dict[str, Any] = {"nargs": "+", "action": "extend", "default": []}
        parser.add_argument("--seals", **many, type=Path, metavar="FILE", help="Seals that were kept elsewhere.")
        parser.add_argument("--key", **many, metavar="HEX", help="A public key to trust beside this installation's.")

    def handle(self, *args: Any, **options: Any) -> None:
        self._due = 0.0
        verification, found = Verification(options["seals"], options["key"], self._progress), 0
        for finding in verification.run():
            found += 1
            self._show("")
            self.stdout.write(str(finding))
        self._show("")
        for note in verification.notes:
            self.stdout.write(note)
        self.stdout.write("Checked " + ", ".join(f"{noun}: {n:,}" for noun, n in verification.counts.items()) + ".")
        if found:
            raise CommandError(f"The record is not as it was written: {found:,} finding{pluralize(found)}.")
        self.stdout.write("The record is whole.")

    def _progress(self, noun: str, total: int, done: int) -> None:
        if (now := time.monotonic()) > self._due:
            self._due = now + 0.2
            self._show(f"Checking {noun}: {done:,} of {total:,}")

    def _show(self, text: str) -> None:
        if sys.stderr.isatty():
            print(f"\r\033[K{text}", end="", file=sys.stderr, flush=True)
