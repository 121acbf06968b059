"""The one definition of a filter on items."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Self

from django.db.models import Q, QuerySet
from django.db.models.functions import Left
from django.db.models.lookups import Exact

from tracker.access import Access
from tracker.common import exactjson
from tracker.common.errors import Invalid
from tracker.models import Item, Queue
from tracker.models.items import INDEXED_KEY_LENGTH
from tracker.queries.search import Search, read
from tracker.queries.search.fields import FLAGS, SEVERITIES, tagged
from tracker.queries.search.syntax import MAX_LENGTH, Words

MAX_VALUE_LENGTH = 4096
CHOICES = {
    "state": ("open", "closed"),
    "severity": tuple(SEVERITIES),
    "assigned": ("me", "nobody"),
    "overdue": ("true", "false"),
    "snoozed": ("true", "false"),
    "approval": ("me",),
}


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
    snoozed: str = ""
    tag: str = ""
    approval: str = ""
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
            if name == "q":
                # One character too many is enough for the search to say so.
                value = value.strip()[: MAX_LENGTH + 1]
            else:
                exactjson.check_text(value, f"The filter {name}", MAX_VALUE_LENGTH)
            if value and name in CHOICES and value not in CHOICES[name]:
                raise Invalid(f"The filter {name} is one of {', '.join(CHOICES[name])}.", code="invalid_filter")
            values[name] = value
        return cls(**values)

    @property
    def is_by_place_only(self) -> bool:
        """Whether it takes in all the items of some queues, or all of those that are not snoozed."""
        return self.snoozed != "true" and replace(self, tracker="", state="", queue="", snoozed="") == ItemFilter()

    @property
    def search(self) -> Search:
        return read(self.q) if self.q else Search()

    @property
    def hints(self) -> list[str]:
        """Where `q` may not mean what its writer thinks."""
        return self.search.hints

    def sight(self, access: Access) -> Hashable:
        """Equal for viewers to whom it gives the same items."""
        is_personal = self.assigned == "me" or self.approval or self.search.is_personal
        person = (access.actor.user_id, access.groups, access.unrestricted, access.read_only) if is_personal else None
        return access.audiences, self, person, access.zone if self.search.named else None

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
            items = items.filter(queue__among={queue.pk for _, queue in self.places(access)})
        if self.sym:
            items = items.filter(sym=self.sym)
        if self.alertkey:
            indexed = Exact(Left("alertkey", INDEXED_KEY_LENGTH), self.alertkey[:INDEXED_KEY_LENGTH])
            items = items.filter(indexed, alertkey=self.alertkey)
        if self.assignee:
            users = [pk for pk, person in access.catalog.people.items() if person.name == self.assignee]
            groups = [pk for pk, name in access.catalog.groups.items() if name == self.assignee]
            items = items.filter(Q(assignee_user__in=users) | Q(assignee_group__in=groups))
        if self.assigned:
            items = items.filter(FLAGS["mine" if self.assigned == "me" else "unassigned"](access))
        if self.approval:
            items = items.filter(FLAGS["awaiting-me"](access))
        if self.severity:
            items = items.filter(severity=SEVERITIES[self.severity])
        if self.overdue:
            items = items.filter(overdue=self.overdue == "true")
        if self.snoozed:
            items = items.filter(snoozed=self.snoozed == "true")
        if self.tag:
            items = items.filter(tagged(access, Words(self.tag, is_quoted=True)))
        if self.q:
            items = items.filter(self.search.condition(access, access.zone))
        return items
