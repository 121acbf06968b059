from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand

from tracker.actions.accounts import create_token
from tracker.common.actor import Actor
from tracker.models.tokens import DEFAULT_DAYS


class Command(BaseCommand):
    help = "Print a new API token for a user."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("user")
        parser.add_argument("--name", default="Command line", help="what the token is for")
        parser.add_argument("--days", type=int, default=DEFAULT_DAYS, help="how long it lasts (default: %(default)s)")
        parser.add_argument("--read-only", action="store_true")

    def handle(self, *args: Any, user: str, name: str, days: int, read_only: bool, **options: Any) -> None:
        self.stdout.write(create_token(Actor.system("token"), user, name, read_only=read_only, days=days))
