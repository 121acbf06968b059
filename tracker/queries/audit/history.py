"""The configuration history, in words."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime
from functools import cache
from typing import Any

from django.apps import apps
from django.db.models import BooleanField, DateTimeField, Exists, Field, OuterRef, QuerySet
from django.db.models.expressions import RawSQL
from django.http import FileResponse
from django.utils import timezone
from django.utils.text import capfirst

from tracker.access import Access
from tracker.common import exactjson
from tracker.common.errors import Invalid, NotFound
from tracker.common.recorded import AREAS, TABLES
from tracker.common.tables.writing import table_download
from tracker.models.audit import ConfigurationChange, ConfigurationEdit

FILTERS = {
    "q": "Text in a name or a value.",
    "area": f"One of: {', '.join(AREAS)}.",
    "actor": "Who made the change.",
    "via": "The way in, such as admin, REST or apply.",
    "since": "The first day, in your zone.",
    "until": "The last day, in your zone.",
}
_HEADER = ("Change", "When", "Who", "Way in", "From", "Area", "Action", "What", "Field", "Before", "After")
_AT_ONCE = 200
_HOLDS = """
    EXISTS (SELECT FROM (SELECT * FROM jsonb_each_text(before) UNION ALL SELECT * FROM jsonb_each_text(after)) pairs
            WHERE strpos(lower(value), lower(%s)) > 0)
"""


class History:
    """The changes that match. Of each, `q` and `area` keep only the edits that match."""

    def __init__(self, access: Access, given: Mapping[str, str]) -> None:
        access.require_unrestricted()
        for name, text in given.items():
            exactjson.check_text(text, name, 200)
        self._edits = ConfigurationEdit.objects.order_by("pk")
        if area := given.get("area"):
            if area not in AREAS:
                raise Invalid(f"There is no area {area[:40]!r}. There are: {', '.join(AREAS)}.", code="invalid_filter")
            self._edits = self._edits.filter(table__in=[name for name, table in TABLES.items() if table.area == area])
        if sought := given.get("q"):
            self._edits = self._edits.alias(holds=RawSQL(_HOLDS, [sought], BooleanField())).filter(holds=True)
        wanted: dict[str, Any] = {name: given[name] for name in ("actor", "via") if given.get(name)}
        for name, lookup in {"since": "at__date__gte", "until": "at__date__lte"}.items():
            if given.get(name):
                wanted[lookup] = _day(given[name], name)
        self.changes: QuerySet[ConfigurationChange] = ConfigurationChange.objects.filter(
            Exists(self._edits.filter(change=OuterRef("pk"))), **wanted
        )

    def change(self, pk: int) -> ConfigurationChange:
        if found := self.changes.filter(pk=pk).first():
            return found
        raise NotFound(f"There is no change {pk}.")

    def describe(self, changes: Sequence[ConfigurationChange], most: int | None = None) -> list[dict[str, Any]]:
        """With the first `most` edits of each, and a count of the rest as `more`."""
        ids = defaultdict(list)
        for change_id, pk in self._edits.filter(change__in=changes).values_list("change", "pk"):
            ids[change_id].append(pk)
        edits = ConfigurationEdit.objects.in_bulk([pk for each in ids.values() for pk in each[:most]])
        return [
            {
                "id": change.pk,
                **{name: getattr(change, name) for name in ("at", "actor", "via", "origin")},
                "edits": [_in_words(edits[pk]) for pk in ids[change.pk][:most]],
                **({"more": len(ids[change.pk][most:])} if most else {}),
            }
            for change in changes
        ]

    def download(self, kind: str) -> FileResponse:
        return table_download("configuration-history", kind, _HEADER, self._lines())

    def _lines(self) -> Iterator[list[Any]]:
        rest = newest = self.changes.order_by("-pk")
        while changes := list(rest[:_AT_ONCE]):
            for change in self.describe(changes):
                heading = [change[name] for name in ("id", "at", "actor", "via", "origin")]
                for edit in change["edits"]:
                    for values in [each.values() for each in edit["fields"]] or [("", "", "")]:
                        yield [*heading, edit["area"], edit["action"], edit["what"], *values]
            rest = newest.filter(pk__lt=changes[-1].pk)

    def choices(self, name: str) -> list[str]:
        """Every actor, or every way in."""
        return list(ConfigurationChange.objects.order_by(name).values_list(name, flat=True).distinct())


def _day(text: str, name: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise Invalid(f"{name} is a date, like 2026-01-31.", code="invalid_filter") from None


def _in_words(edit: ConfigurationEdit) -> dict[str, Any]:
    table, fields = TABLES[edit.table], _fields(edit.table)
    was, becomes = edit.before or {}, edit.after or {}
    row, is_update = becomes or was, bool(was and becomes)
    # A column that has since been dropped has no field.
    columns = [*(name for name in fields if name in row), *sorted(row.keys() - fields.keys())]
    shown = []
    for column in columns if is_update or not table.is_link else ():
        field = fields.get(column)
        before, after = _text(field, was.get(column)), _text(field, becomes.get(column))
        if was.get(column) != becomes.get(column) and (is_update or before or after):
            label = capfirst(str(field.verbose_name) if field else column)
            shown.append({"field": label, "before": before, "after": after})
    what = table.title.format_map(defaultdict(str, {name: _text(fields.get(name), row[name]) for name in row}))
    if source := row.get("from_queue_id"):
        what += f", from {source.removeprefix(row['tracker_id'] + ' / ')}"
    action = "changed" if is_update else "added" if becomes else "removed"
    return {"area": table.area, "action": action, "what": " ".join(what.split()), "fields": shown}


@cache
def _fields(table: str) -> dict[str, Field]:
    model = next(each for each in apps.get_models(include_auto_created=True) if each._meta.db_table == table)
    return {str(field.column): field for field in model._meta.concrete_fields}


def _text(field: Field | None, value: Any) -> str:
    if value in (None, "", [], {}):
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list | dict):
        return exactjson.dumps(value)
    if isinstance(field, DateTimeField):
        with suppress(ValueError, OverflowError):
            return f"{timezone.localtime(datetime.fromisoformat(value)):%Y-%m-%d %H:%M:%S %Z}"
    return str(dict(field.flatchoices).get(value, value) if field else value)
