from typing import Any

from django.core.management.base import BaseCommand
from django.template.defaultfilters import pluralize

from tracker.actions import archive
from tracker.common import storage
from tracker.common.actor import Actor
from tracker.common.errors import Unavailable


class Command(BaseCommand):
    help = "Write closed items, with their alerts and history, to the Parquet archive."

    def handle(self, *args: Any, **options: Any) -> None:
        run = archive.run_now(Actor.system("command"))
        if run.error:
            raise Unavailable(f"End of day failed: {run.error}")
        written = f"{run.written:,} item{pluralize(run.written)}"
        self.stdout.write(f"Wrote {written}. The archive in {storage.archive()} holds {run.held:,}.")
