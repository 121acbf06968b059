from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand

from tracker.actions.accounts.second_factor import reset
from tracker.common.actor import Actor
from tracker.queries.accounts import user_named


class Command(BaseCommand):
    help = "Remove a user's second factor, and end their sessions."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("user")

    def handle(self, *args: Any, user: str, **options: Any) -> None:
        had_one = reset(Actor.system("reset_second_factor"), user_named(user))
        self.stdout.write(f"The second factor of {user} is removed." if had_one else f"{user} has no second factor.")
