from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand

from tracker.actions.accounts.lockout import unlock
from tracker.common.actor import Actor
from tracker.queries.accounts import user_named


class Command(BaseCommand):
    help = "Let a user who is locked out try to sign in again."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("user")

    def handle(self, *args: Any, user: str, **options: Any) -> None:
        was_locked = unlock(Actor.system("unlock"), user_named(user).username)
        self.stdout.write(f"{user} is unlocked." if was_locked else f"{user} was not locked out.")
