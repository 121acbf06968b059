from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand

from config.backup import progress
from config.backup.taking import back_up
from tracker.common.errors import Unavailable


class Command(BaseCommand):
    help = "Write the database, the files and the secret key to one file. The system may be running."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="replaced, if it is there, once the new backup is whole")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        if lost := back_up(file):
            raise Unavailable(f"{file} was written and can be restored, but lacks missing files: {lost:,}.")
        self.stdout.write(f"Wrote {file}, {progress.size(file.stat().st_size)}. It holds secrets: keep it private.")
