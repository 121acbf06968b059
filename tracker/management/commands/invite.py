from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand

from tracker.actions.accounts import mailing, password_link
from tracker.common.actor import Actor
from tracker.queries.accounts import can_mail, user_named


class Command(BaseCommand):
    help = "Mail a user an invitation. Where it cannot be mailed, print the link that sets their password."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("user")
        parser.add_argument("--link", action="store_true", help="print the link, and mail nothing")

    def handle(self, *args: Any, user: str, link: bool, **options: Any) -> None:
        actor, invited = Actor.system("invite"), user_named(user)
        if can_mail() and invited.email and not link:
            mailing.invite(actor, invited)
            self.stdout.write(f"An invitation to {invited.email} is in the outbox.")
            return
        self.stdout.write(settings.PUBLIC_URL + password_link(actor, invited))
        start = "" if settings.PUBLIC_URL else " Put the desk's address in front of it."
        self.stderr.write(f"Nothing was mailed. Pass this link on: it works once, within three days.{start}")
