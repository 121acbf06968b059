from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from tracker.access import Access
from tracker.actions.sealing import seal
from tracker.common import signing
from tracker.common.actor import Actor
from tracker.queries.evidence import seals


class Command(BaseCommand):
    help = "Seal what is not sealed yet, and print the seals as JSON Lines, to be kept elsewhere."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--after", type=int, default=0, metavar="NUMBER", help="Only the seals after this one.")
        parser.add_argument("--public-key", action="store_true", help="Print only the key that checks new seals.")

    def handle(self, *args: Any, **options: Any) -> None:
        if options["public_key"]:
            self.stdout.write(signing.public_key())
            return
        actor = Actor.system("command")
        seal(actor)
        for lines in seals.download(Access(actor), options["after"]):
            self.stdout.write(lines.decode())
