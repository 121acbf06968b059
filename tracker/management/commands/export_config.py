from typing import Any

from django.core.management import BaseCommand

from tracker.common.actor import Actor
from tracker.configfile import export


class Command(BaseCommand):
    help = "Prints the configuration in the format that apply reads."

    def handle(self, **options: Any) -> None:
        self.stdout.write(export(Actor.system("export")))
