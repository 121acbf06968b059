from argparse import ArgumentParser, ArgumentTypeError
from collections import Counter
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError
from tqdm import tqdm

from tracker.common.actor import Actor
from tracker.common.errors import Invalid
from tracker.common.tables import DATE_ORDERS, DECIMAL_MARKS
from tracker.importing.run import raise_alerts, read_file
from tracker.importing.source import FIELDS, Options, Source, field_named

ACTOR = Actor.system("import")
OUTCOMES = ("created", "reissued", "reopened", "resent", "rejected")

_AS_TEXT = "--text COLUMN keeps a payload column as it is written."
_HINTS = {
    "ambiguous_numbers": f"Use --decimal point or --decimal comma; {_AS_TEXT}",
    "ambiguous_dates": f"Use --dates day-first or --dates month-first; {_AS_TEXT}",
    "mixed_numbers": _AS_TEXT,
    "mixed_dates": _AS_TEXT,
    "two_sheets": "Use --sheet NAME.",
}


def _field_and_column(text: str) -> tuple[str, str]:
    name, _, column = text.partition("=")
    field = field_named(name)
    if not field or not column.strip():
        raise ArgumentTypeError(f'"{text}" is not FIELD=COLUMN, where FIELD is one of {", ".join(FIELDS)}')
    return field, column


class Command(BaseCommand):
    help = "Raises alerts from a CSV, XLSX, JSON or JSON Lines file. Importing a file twice adds nothing."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--tracker", metavar="NAME", help="the tracker for alerts that name none")
        parser.add_argument("--dry-run", action="store_true", help="count the outcomes, and store nothing")
        parser.add_argument(
            "--map",
            type=_field_and_column,
            action="append",
            default=[],
            metavar="FIELD=COLUMN",
            help=f"take a field ({', '.join(FIELDS)}) from a column of another name; repeatable",
        )
        parser.add_argument("--sheet", metavar="NAME", help="the sheet to read, where several have data")
        parser.add_argument("--decimal", choices=DECIMAL_MARKS, help="the decimal mark, where no cell settles it")
        parser.add_argument("--dates", choices=DATE_ORDERS, help="the order of dates, where no cell settles it")
        parser.add_argument(
            "--text",
            action="append",
            default=[],
            metavar="COLUMN",
            help="keep a payload column as text, though it looks like numbers or dates; repeatable",
        )

    def handle(self, *, file: Path, dry_run: bool, **given: Any) -> None:
        source = self._read(file, given)
        for sentence in source.skipped:
            self.stderr.write(f"Skipped: {sentence}", style_func=self.style.WARNING)

        counts = Counter(dict.fromkeys(OUTCOMES, 0))
        # `disable=None` shows the bar on a terminal only.
        with tqdm(total=source.count, unit=" alerts", disable=None, leave=False) as bar:
            for outcome in raise_alerts(ACTOR, source, dry_run=dry_run):
                counts[outcome.name] += 1
                bar.update()
                if outcome.cause:
                    bar.clear()
                    self.stderr.write(f"{outcome.place} rejected: {outcome.cause}")

        summary = ", ".join(f"{count} {name}" for name, count in counts.items())
        self.stdout.write(f"Dry run, nothing stored: {summary}" if dry_run else summary)
        if counts["rejected"]:
            raise CommandError(f"{counts['rejected']} of {source.count} alerts rejected.")

    def _read(self, file: Path, given: dict[str, Any]) -> Source:
        mapping = dict(given["map"])
        if len(mapping) < len(given["map"]):
            raise Invalid("--map names a field twice. A field takes one column.")
        options = Options(
            tracker=given["tracker"],
            mapping=mapping,
            text_columns=given["text"],
            sheet=given["sheet"],
            decimal_mark=given["decimal"],
            date_order=given["dates"],
        )
        try:
            return read_file(ACTOR, file, options)
        except Invalid as refusal:
            if hint := _HINTS.get(refusal.code):
                raise Invalid(f"{refusal.detail} {hint}", code=refusal.code) from None
            raise
