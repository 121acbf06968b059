from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from config.embedded import up


class Command(BaseCommand):
    """Lists `up` among Django's commands. `action-tracker up` itself goes there without loading Django."""

    help = up.DESCRIPTION

    def add_arguments(self, parser: ArgumentParser) -> None:
        up.add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        up.run(demo=options["demo"], host=options["host"], port=options["port"])
