from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand

from extracts.actions import loading
from extracts.source import files
from tracker.common.actor import Actor
from tracker.common.errors import Refusal
from tracker.common.tables import DATE_ORDERS, DECIMAL_MARKS

ACTOR = Actor.system("import")

_HINTS = {
    loading.NEEDS_CONFIRMATION: "If that is right, repeat it with --confirm.",
    "ambiguous_numbers": "Use --decimal point or --decimal comma.",
    "ambiguous_dates": "Use --dates day-first or --dates month-first.",
}


class Command(BaseCommand):
    help = "Loads contracts, lots and movements, each a CSV or XLSX file. It replaces every entity that they name."

    def add_arguments(self, parser: ArgumentParser) -> None:
        source = parser.add_mutually_exclusive_group(required=True)
        source.add_argument("folder", type=Path, nargs="?", metavar="FOLDER")
        source.add_argument("--views-of", metavar="ENTITY", help="read an entity's views in its database instead")
        parser.add_argument("--confirm", action="store_true", help="load it even if it halves a table")
        parser.add_argument("--decimal", choices=DECIMAL_MARKS, help="the decimal mark, where no cell settles it")
        parser.add_argument("--dates", choices=DATE_ORDERS, help="the order of dates, where no cell settles it")

    def handle(self, *, folder: Path, views_of: str | None, confirm: bool, **given: Any) -> None:
        try:
            if views_of is not None:
                loaded = loading.load_views(ACTOR, views_of, confirm=confirm)
            else:
                source = files.Files(files.in_folder(folder), given["decimal"], given["dates"])
                loaded = loading.load_files(ACTOR, source, confirm=confirm)
        except Refusal as refusal:
            if hint := _HINTS.get(refusal.code):
                raise type(refusal)(f"{refusal.detail} {hint}", code=refusal.code) from None
            raise
        for sentence in loaded.skipped:
            self.stderr.write(f"Skipped: {sentence}", style_func=self.style.WARNING)
        if not loaded.books:
            self.stderr.write(loading.NO_ENTITY, style_func=self.style.WARNING)
        for book in loaded.books:
            self.stdout.write(
                f"{book.entity}: {book.contracts:,} contracts, {book.lots:,} lots, {book.movements:,} movements"
            )
