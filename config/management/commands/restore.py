from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand

from config.backup.restoring import restore


class Command(BaseCommand):
    help = "Fill an empty home, or an empty database at DATABASE_URL, from a backup."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        manifest = restore(file)
        self.stdout.write(f"Restored the backup of {manifest.taken_at}. `action-tracker verify` checks its record.")
        if manifest.time_zone != settings.TIME_ZONE:
            self.stdout.write(
                f"Its business time zone was {manifest.time_zone}, and here it is {settings.TIME_ZONE}. "
                "Set ACTION_TRACKER_TIME_ZONE before starting, to keep it."
            )
