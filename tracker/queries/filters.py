"""The one definition of a filter on items."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Self

from django.db.models import Lookup, Q, QuerySet
from django.db.models.functions import Left
from django.db.models.lookups import Exact

from tracker.access import Access
from tracker.common import exactjson, words
from tracker.common.errors import Invalid
from tracker.models import Item, ItemWords, Queue, Severity
from tracker.models.items import INDEXED_KEY_LENGTH

MAX_VALUE_LENGTH = 4096
SEVERITIES = {str(label): value for value, label in Severity.choices}
CHOICES = {
    "state": ("open", "closed"),
    "severity": tuple(SEVERITIES),
    "assigned": ("me", "nobody"),
    "overdue": ("true", "false"),
}


@ItemWords._meta.get_field("words").register_lookup
class _Matches(Lookup):
    """Against a tsquery literal. Django's own lookup would send it through PostgreSQL's word splitter."""

    lookup_name = "matches"

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        column, params = self.process_lhs(compiler, connection)
        return f"{column} @@ %s::tsquery", (*params, self.rhs)


@dataclass(frozen=True)
class ItemFilter:
    """An empty value filters nothing."""

    tracker: str = ""
    state: str = ""
    queue: str = ""
    sym: str = ""
    alertkey: str = ""
    assignee: str = ""
    assigned: str = ""
    severity: str = ""
    overdue: str = ""
    q: str = ""

    @classmethod
    def names(cls) -> list[str]:
        return [field.name for field in fields(cls)]

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        values = {}
        for name, value in given.items():
            if name not in cls.names():
                known = ", ".join(cls.names())
                raise Invalid(f"There is no filter {name[:40]!r}. There are: {known}.", code="unknown_filter")
            value = str(value).lower() if isinstance(value, bool) else "" if value is None else value
            if not isinstance(value, str):
                raise Invalid(f"The filter {name} takes text.", code="invalid_filter")
            exactjson.check_text(value, f"The filter {name}", MAX_VALUE_LENGTH)
            if value and name in CHOICES and value not in CHOICES[name]:
                raise Invalid(f"The filter {name} is one of {', '.join(CHOICES[name])}.", code="invalid_filter")
            values[name] = value.strip() if name == "q" else value
        return cls(**values)

    @property
    def is_by_place_only(self) -> bool:
        """Whether an item's queue alone decides if it matches."""
        return replace(self, tracker="", state="", queue="") == ItemFilter()

    def places(self, access: Access) -> list[tuple[int, Queue]]:
        return [
            (audience_id, queue)
            for audience_id, queue in access.places
            if self.tracker in ("", access.catalog.trackers[queue.tracker_id].name)
            and self.queue in ("", queue.name)
            and self.state in ("", "closed" if queue.is_final else "open")
        ]

    def matching(self, access: Access) -> QuerySet[Item]:
        items = access.items()
        if self.tracker or self.queue or self.state:
            items = items.filter(queue__in={queue.pk for _, queue in self.places(access)})
        if self.sym:
            items = items.filter(sym=self.sym)
        if self.alertkey:
            indexed = Exact(Left("alertkey", INDEXED_KEY_LENGTH), self.alertkey[:INDEXED_KEY_LENGTH])
            items = items.filter(indexed, alertkey=self.alertkey)
        if self.assignee:
            users = [pk for pk, person in access.catalog.people.items() if person.name == self.assignee]
            groups = [pk for pk, name in access.catalog.groups.items() if name == self.assignee]
            items = items.filter(Q(assignee_user__in=users) | Q(assignee_group__in=groups))
        if self.assigned == "me":
            items = items.filter(Q(assignee_user__in=[access.actor.user_id]) | Q(assignee_group__in=access.groups))
        if self.assigned == "nobody":
            items = items.filter(assignee_user=None, assignee_group=None)
        if self.severity:
            items = items.filter(severity=SEVERITIES[self.severity])
        if self.overdue:
            items = items.filter(overdue=self.overdue == "true")
        if self.q:
            query = words.query(self.q)
            items = items.filter(searchable__words__matches=query) if query else items.none()
        return items
