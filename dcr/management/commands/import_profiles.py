from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from dcr.actions.profiles import DEFAULT_SOURCE, import_profiles
from dcr.hubs.profile_file import MAX_BYTES
from tracker.common.actor import Actor


class Command(BaseCommand):
    help = "Loads profiles into the built-in hub from a CSV or XLSX file: all of them, or none."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--source", default=DEFAULT_SOURCE, metavar="NAME", help="for rows that name none")
        parser.add_argument("--sheet", default="", metavar="NAME", help="the sheet to read, where several have data")
        parser.add_argument("--dry-run", action="store_true", help="check and count, and store nothing")

    def handle(self, *, file: Path, source: str, sheet: str, dry_run: bool, **given: Any) -> None:
        try:
            with file.open("rb") as stream:
                data = stream.read(MAX_BYTES + 1)
        except OSError as error:
            raise CommandError(f"{file} cannot be read: {error.strerror}.") from None
        done = import_profiles(Actor.system("import"), data, source=source, sheet=sheet, dry_run=dry_run)
        for sentence in done.skipped:
            self.stderr.write(f"Skipped: {sentence}", style_func=self.style.WARNING)
        self.stdout.write(f"Dry run, nothing stored: {done}" if dry_run else str(done))
