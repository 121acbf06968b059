"""The fields and flags that a search can name."""

import re
from collections.abc import Callable, Iterable
from datetime import UTC, datetime, tzinfo
from difflib import get_close_matches
from typing import NamedTuple

from django.db.models import F, Q

from tracker.access import Access
from tracker.common import clock, words
from tracker.common.errors import Invalid
from tracker.models import Severity
from tracker.queries.approvals import awaiting
from tracker.queries.search import milestones, text, times
from tracker.queries.search.syntax import Words

SEVERITIES = {str(label): value for value, label in Severity.choices}
_LOOKUPS = {":": "exact", ">": "gt", ">=": "gte", "<": "lt", "<=": "lte"}
_ANY = Words("*")


class Asker(NamedTuple):
    access: Access
    now: datetime
    zone: tzinfo


Meaning = Callable[[Asker], Q]
Field = Callable[[str, str, Words], Meaning]
"""Takes its name, an operator and a value. It refuses those at once, or else its meaning never fails."""


def suggestion(given: str, known: Iterable[str]) -> str:
    """The end of a sentence that says that `given` is unknown."""
    close = get_close_matches(given.lower(), list(known), 1, 0.75)
    return f"; did you mean {close[0]}?" if close else "."


def _in_queues(access: Access, *, final: bool) -> Q:
    return Q(queue__in=[pk for pk, queue in access.catalog.queues.items() if queue.is_final == final])


FLAGS: dict[str, Callable[[Access], Q]] = {
    "open": lambda access: _in_queues(access, final=False),
    "closed": lambda access: _in_queues(access, final=True),
    "overdue": lambda access: Q(overdue=True),
    "snoozed": lambda access: Q(snoozed=True),
    "false-alarm": lambda access: Q(
        resolution__in=[pk for pk, each in access.catalog.resolutions.items() if each.false_alarm]
    ),
    "mine": lambda access: Q(assignee_user__in=[access.actor.user_id or 0]) | Q(assignee_group__in=access.groups),
    "unassigned": lambda access: Q(assignee_user=None, assignee_group=None),
    "awaiting-me": awaiting,
    "workable": lambda access: Q(audience__among=set(filter(access.works, access.audiences))),
}
PERSONAL = {("is", "mine"), ("is", "awaiting-me"), ("is", "workable"), ("assignee", "me")}
# The desk's headings, where they differ from the field's name.
MISTAKEN = {"status": "queue", "age": "opened", "item": "id", "sev": "severity"}
TIMES = {"opened": "opened_at", "closed": "closed_at", "entered": "entered_at", "last_alert": "last_alert_at"}


def _unordered(name: str, operator: str) -> None:
    if operator != ":":
        raise Invalid(f"{name} takes : or !=, and not {operator}.")


def _choice(name: str, value: Words, known: Iterable[str]) -> str:
    if (chosen := value.text.lower()) not in known:
        raise Invalid(f"{name} is one of {', '.join(known)}, and not {value.text[:40]}{suggestion(chosen, known)}")
    return chosen


def _flag(name: str, operator: str, value: Words) -> Meaning:
    _unordered(name, operator)
    flag = FLAGS[_choice(name, value, FLAGS if name == "is" else ("open", "closed"))]
    return lambda asker: flag(asker.access)


def _severity(name: str, operator: str, value: Words) -> Meaning:
    level = SEVERITIES[_choice(name, value, SEVERITIES)]
    return lambda asker: Q(**{f"severity__{_LOOKUPS[operator]}": level})


def _number(column: str) -> Field:
    def field(name: str, operator: str, value: Words) -> Meaning:
        if not re.fullmatch(r"#?[0-9]{1,18}", value.text):
            raise Invalid(f"{name} takes a whole number, and not {value.text[:40]}.")
        return lambda asker: Q(**{f"{column}__{_LOOKUPS[operator]}": int(value.text.lstrip("#"))})

    return field


def _time(name: str, operator: str, value: Words) -> Meaning:
    if (operator, value) == (":", _ANY):
        return lambda asker: Q(**{f"{TIMES[name]}__isnull": False})
    if not 1900 < times.span(value.text, clock.now(), UTC).start.year < 9000:
        raise Invalid(f"{name} takes a time between the years 1900 and 9000.")
    return lambda asker: times.condition(TIMES[name], operator, times.span(value.text, asker.now, asker.zone))


def _happened(name: str, operator: str, value: Words) -> Meaning:
    _unordered(name, operator)
    condition = milestones.read(name, value.text, clock.now())
    return lambda asker: condition(*asker)


def _whole(column: str) -> Field:
    def field(name: str, operator: str, value: Words) -> Meaning:
        _unordered(name, operator)
        return lambda asker: ~Q(**{column: ""}) if value == _ANY else text.equals(column, value)

    return field


def _prose(line: str) -> Field:
    def field(name: str, operator: str, value: Words) -> Meaning:
        _unordered(name, operator)
        if value == _ANY:
            return lambda asker: ~Q(**{f"searchable__{line}": ""})
        if not (found := words.split(value.text)):
            raise Invalid(f"{name} takes words, and {value.text[:40] or 'this'} has no letters or digits.")
        unfinished = text.has_wildcard(value) and value.text.endswith("*")
        return lambda asker: text.phrase(found, unfinished=unfinished, lines=(line,))

    return field


def _named(find: Callable[[Access, Words], Q]) -> Field:
    def field(name: str, operator: str, value: Words) -> Meaning:
        _unordered(name, operator)
        return lambda asker: find(asker.access, value)

    return field


def _tracker(access: Access, value: Words) -> Q:
    named = [pk for pk, each in access.catalog.trackers.items() if text.names_match(value, each.name, each.label)]
    return Q(queue__in=[queue.pk for pk in named for queue in access.catalog.queues_of[pk]])


def _queue(access: Access, value: Words) -> Q:
    queues = access.catalog.queues
    return Q(queue__in=[pk for pk, each in queues.items() if text.names_match(value, each.name, each.label)])


def _resolution(access: Access, value: Words) -> Q:
    resolutions = access.catalog.resolutions
    return Q(resolution__in=[pk for pk, each in resolutions.items() if text.names_match(value, each.name)])


def _assignee(access: Access, value: Words) -> Q:
    if not value.is_quoted and (flag := {"me": "mine", "nobody": "unassigned"}.get(value.text.lower())):
        return FLAGS[flag](access)
    users = [pk for pk, person in access.catalog.people.items() if text.names_match(value, person.name)]
    groups = [pk for pk, name in access.catalog.groups.items() if text.names_match(value, name)]
    return Q(assignee_user__in=users) | Q(assignee_group__in=groups)


def tagged(access: Access, value: Words) -> Q:
    test = "{0} <> '{{}}' AND EXISTS (SELECT FROM unnest({0}) tag WHERE tracker_fold(tag) LIKE {1})"
    return Q(text.Sql(test, F("tags"), text.pattern(value)))


FIELDS: dict[str, Field] = {
    "is": _flag,
    "state": _flag,
    "id": _number("id"),
    "tracker": _named(_tracker),
    "queue": _named(_queue),
    "sym": _whole("sym"),
    "key": _whole("alertkey"),
    "alertkey": _whole("alertkey"),
    "summary": _prose("summary"),
    "comment": _prose("comments"),
    "severity": _severity,
    "assignee": _named(_assignee),
    "resolution": _named(_resolution),
    "tag": _named(tagged),
    "alerts": _number("issue_count"),
    **dict.fromkeys(TIMES, _time),
    **dict.fromkeys(milestones.HAPPENINGS, _happened),
}
