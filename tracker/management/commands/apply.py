from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand

from tracker.common.actor import Actor
from tracker.configfile import apply_files


class Command(BaseCommand):
    help = "Creates or updates what configuration files declare, all or nothing, and prints the difference."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
        parser.add_argument("--dry-run", action="store_true", help="print the difference, and change nothing")

    def handle(self, *, files: list[Path], dry_run: bool, **options: Any) -> None:
        lines = apply_files(Actor.system("apply"), files, dry_run=dry_run)
        self.stdout.write("\n".join(lines) or "No changes.")
        if lines and dry_run:
            self.stdout.write("Dry run: nothing was changed.")
