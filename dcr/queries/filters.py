"""The filters of requests and events, alike for pages, REST, counts and exports."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from django.db.models import Q
from django.utils import timezone

from dcr.hubs.protocol import TYPES
from dcr.models import Decider, Event, Status
from dcr.models.settings import REQUESTS
from dcr.stages import Role
from tracker.common import clock
from tracker.common.errors import Invalid
from tracker.common.exactjson import check_text
from tracker.common.web import whole_number
from tracker.public.api import MAX_ID
from tracker.public.items import Access


class Age(NamedTuple):
    """In whole days since a request was raised."""

    label: str
    least: int
    under: int | None

    def condition(self) -> Q:
        now = clock.now()
        old_enough = Q(requested_at__lte=now - timedelta(self.least)) if self.least else Q()
        return old_enough & (Q(requested_at__gt=now - timedelta(self.under)) if self.under else Q())


AGES = {
    "0d": Age("Under a day", 0, 1),
    "1d": Age("1 to 2 days", 1, 3),
    "3d": Age("3 to 6 days", 3, 7),
    "7d": Age("7 to 13 days", 7, 14),
    "14d": Age("14 days or more", 14, None),
}
FILTERS = (
    *("q", "status", "stage", "age", "overdue", "type", "country", "route", "entity", "requester"),
    *("request_client_id", "reason", "closed_from", "closed_to"),
)
EVENT_FILTERS = ("request", "outcome", "eventId", "clientRequestId")
CHOICES: dict[str, Sequence[str]] = {
    "status": Status.values,
    "stage": [role.value for role in Role],
    "age": list(AGES),
    "overdue": ("true", "false"),
    "type": TYPES,
    "route": Decider.values,
    "outcome": Event.Outcome.values,
}

_FIELDS = {"request_client_id": "client_id", "clientRequestId": "client_id", "eventId": "event_id"}
_DATES = {"closed_from": ("closed_at__gte", time.min), "closed_to": ("closed_at__lte", time.max)}


def matching(access: Access, filters: Mapping[str, str]) -> Q:
    return Q(*(_condition(access, name, value) for name, value in filters.items()))


def _condition(access: Access, name: str, value: str) -> Q:
    check_text(value, name)
    if value not in CHOICES.get(name, [value]):
        raise Invalid(f"{name} is one of {', '.join(CHOICES[name])}.", code="invalid_filter")
    match name:
        case "q":
            number = value.removeprefix("#")
            numbered = Q(pk=int(number)) if number.isdecimal() and len(number) < len(str(MAX_ID)) else Q()
            return numbered | Q(label__icontains=value) | Q(client_id=value) | Q(entity=value)
        case "stage":
            return Q(item__queue=access.catalog.queue_with_role(REQUESTS, value), item__audience__in=access.audiences)
        case "age":
            return AGES[value].condition()
        case "overdue":
            return Q(item__overdue=value == "true")
        case "request":
            return Q(request=whole_number(value, name, 1, MAX_ID))
        case "closed_from" | "closed_to":
            lookup, edge = _DATES[name]
            return Q((lookup, timezone.make_aware(datetime.combine(_date(value, name), edge))))
    return Q((_FIELDS.get(name, name), value.upper() if name == "country" else value))


def _date(text: str, name: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise Invalid(f"{name} is a date, like 2026-03-31.", code="invalid_filter") from None
