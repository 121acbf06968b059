"""Fields for what happened to an item in a period. They read what the reports count, and so are as fresh as those.

A value is `FROM..TO`, and then perhaps `after 1h..4h`, and then perhaps `in QUEUE` or `by USER`.
"""

import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta, tzinfo
from typing import NamedTuple

from django.db.models import Q

from tracker.access import Access
from tracker.common.errors import Invalid
from tracker.models.reports import Milestone
from tracker.queries.search import text, times
from tracker.queries.search.syntax import Words

SYSTEM = "the system"

_LENGTH = r"[0-9]{1,5}[mhd]"
_UNITS = {"m": "minutes", "h": "hours", "d": "days"}
_VALUE = re.compile(
    rf"(?P<period>\S+)(?: after (?P<least>{_LENGTH})?\.\.(?P<most>{_LENGTH})?)?(?: (?P<word>in|by) (?P<name>.+))?",
    re.DOTALL,
)


class Happening(NamedTuple):
    condition: Q
    example: str
    duration: str = ""
    word: str = ""


HAPPENINGS = {
    "reopened": Happening(Q(reopened=True), "2026-01-05..2026-01-11"),
    "was_closed": Happening(Q(took__isnull=False), "2026-01-05..2026-01-11 after 1h..4h by analyst", "took", "by"),
    "left": Happening(Q(stayed__isnull=False), "2026-01-05..2026-01-11 after 1h..4h in Open", "stayed", "in"),
    "missed": Happening(Q(missed=True), "2026-01-05..2026-01-11 in Open", word="in"),
}


def read(field: str, value: str, now: datetime) -> Callable[[Access, datetime, tzinfo], Q]:
    """Refuses the value at once, or else what it returns never fails."""
    happening, found = HAPPENINGS[field], _VALUE.fullmatch(value)
    lengths = {} if not found else {key: found[part] for key, part in (("gte", "least"), ("lt", "most")) if found[part]}
    if not found or (lengths and not happening.duration) or found["word"] not in (None, happening.word):
        raise Invalid(f'{field} takes a period, as in {field}:"{happening.example}".')
    if not all(1900 < edge.year < 9000 for edge in _period(found["period"], now, UTC)):
        raise Invalid(f"{field} takes times between the years 1900 and 9000.")
    lasting = {
        f"{happening.duration}__{lookup}": timedelta(**{_UNITS[length[-1]]: int(length[:-1])})
        for lookup, length in lengths.items()
    }

    def condition(access: Access, now: datetime, zone: tzinfo) -> Q:
        start, end = _period(found["period"], now, zone)
        milestones = Milestone.objects.filter(happening.condition, at__gte=start, at__lt=end, **lasting)
        if found["word"] == "in":
            queues = {pk: queue.name for pk, queue in access.catalog.queues.items()}
            milestones = milestones.filter(queue__in=_named(found["name"], queues))
        elif found["word"] == "by":
            users = {0: SYSTEM} | {pk: person.name for pk, person in access.catalog.people.items()}
            milestones = milestones.filter(user__in=_named(found["name"], users))
        return Q(pk__in=milestones.values("item"))

    return condition


def edges(value: str) -> list[str]:
    """The times that bound a value's period."""
    return value.split()[0].split("..")


def between(start: datetime, end: datetime) -> Q:
    """The items to which anything happened then."""
    return Q(pk__in=Milestone.objects.filter(at__range=(start, end)).values("item"))


def _period(given: str, now: datetime, zone: tzinfo) -> tuple[datetime, datetime]:
    """It takes in a last day, and stops short of a last instant."""
    first, dots, last = given.partition("..")
    start = times.span(first, now, zone)
    if not dots:
        return start.equal[0], start.equal[1] or now
    end = times.span(last, now, zone)
    return start.start, end.end if end.equal == (end.start, end.end) else end.start


def _named(name: str, known: dict[int, str]) -> list[int]:
    exact = [pk for pk, each in known.items() if each == name]
    return exact or [pk for pk, each in known.items() if text.names_match(Words(name, is_quoted=True), each)]
