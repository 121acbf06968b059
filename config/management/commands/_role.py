from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from config.embedded import alone


class RoleCommand(BaseCommand):
    """Lists a role among Django's commands. `action-tracker` itself goes there without loading Django."""

    role: str

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.description = alone.ROLES[self.role]
        alone.add_arguments(self.role, parser)

    def handle(self, *args: Any, **options: Any) -> None:
        alone.run(self.role, **{name: options[name] for name in {"host", "port", "processes"} & options.keys()})
