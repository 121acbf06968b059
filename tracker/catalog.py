"""Workflows, people and grants, held in memory.

Asking for the catalog costs one tiny query, for the epoch. Triggers change the epoch in the same transaction as
any catalog row, so no process acts on a revoked token or grant, even for a moment.

The objects here are shared between threads: read them, and never change or save them.
"""

import threading
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from datetime import datetime
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple, TypeVar
from zoneinfo import ZoneInfo

from django.contrib.auth.models import Group, User
from django.db.models import Model

from tracker.common import clock, sql
from tracker.common.schedules import zone_named
from tracker.models import (
    Account,
    AllowedQueue,
    Audience,
    AudienceGrant,
    Calendar,
    Grant,
    Item,
    LinkType,
    Queue,
    QueueGrant,
    Resolution,
    Token,
    Tracker,
    Transition,
    TransitionGrant,
)
from tracker.models.preferences import Preference
from tracker.models.rules import RoutingRule, Suppression

Part = TypeVar("Part", bound=Model)


class Person(NamedTuple):
    name: str
    is_active: bool
    is_superuser: bool
    password_hash: str
    groups: frozenset[int]
    is_service: bool

    @property
    def takes_items(self) -> bool:
        return self.is_active and not self.is_service


class TokenUse(NamedTuple):
    user_id: int
    read_only: bool
    expires_at: datetime
    warns_from: datetime


def _sets(pairs: Iterable[tuple[Any, int]]) -> dict[Any, frozenset[int]]:
    grouped = defaultdict(set)
    for key, member in pairs:
        grouped[key].add(member)
    return {key: frozenset(members) for key, members in grouped.items()}


def _join(row: Model, field: str, known: Mapping[int, Model]) -> None:
    # It is missing only from a load that a change overtook, and that one is thrown away.
    setattr(row, field, known.get(getattr(row, f"{field}_id")))


def _parts(model: type[Part], field: str, wholes: Mapping[int, Model]) -> dict[int, list[Part]]:
    """The rows that belong to each whole, in order and joined to it. Prefetching is slower."""
    parts: dict[int, list[Part]] = {pk: [] for pk in wholes}
    for row in model._default_manager.all():
        if (pk := getattr(row, f"{field}_id")) in wholes:
            _join(row, field, wholes)
            parts[pk].append(row)
    return parts


class Catalog:
    def __init__(self, epoch: str | None) -> None:
        self.epoch = epoch
        self._load_workflows()
        self._load_rules()
        self._load_people()
        self._load_audiences()
        self._load_grants()

    def _load_workflows(self) -> None:
        self.trackers = Tracker.objects.in_bulk()
        self.trackers_by_name = {tracker.name: tracker for tracker in self.trackers.values()}
        self.builtin = {tracker.builtin: tracker for tracker in self.trackers.values() if tracker.builtin}
        self.queues_of = _parts(Queue, "tracker", self.trackers)
        self.queues = {queue.pk: queue for queues in self.queues_of.values() for queue in queues}
        self.initial = {q.tracker_id: q for q in self.queues.values() if q.state == Queue.State.INITIAL}
        self.resolutions_of = _parts(Resolution, "queue", self.queues)
        self.resolutions = {each.pk: each for listed in self.resolutions_of.values() for each in listed}
        self.transitions_of = _parts(Transition, "tracker", self.trackers)
        self._join_workflows()
        paths = chain.from_iterable(self.transitions_of.values())
        self.approval_queues = frozenset(path.from_queue_id for path in paths if path.four_eyes and path.from_queue_id)
        self.allowed_queues = _sets(AllowedQueue.objects.values_list("tracker", "queue"))
        self.calendars = Calendar.objects.in_bulk()
        self.link_types = LinkType.objects.in_bulk()

    def _join_workflows(self) -> None:
        """Lets a reader follow these relations without a query, which would also write to a shared object."""
        for queue in self.queues.values():
            _join(queue, "reopen_queue", self.queues)
        for transition in chain.from_iterable(self.transitions_of.values()):
            _join(transition, "from_queue", self.queues)
            _join(transition, "to_queue", self.queues)

    def _load_rules(self) -> None:
        """Only a tracker that has rules is listed."""
        self.suppressions_of: dict[int, list[Suppression]] = {}
        for suppression in Suppression.objects.filter(ended_at=None, ends_at__gt=clock.now()):
            self.suppressions_of.setdefault(suppression.tracker_id, []).append(suppression)
        self.routing_of: dict[int, list[RoutingRule]] = {}
        for rule in RoutingRule.objects.filter(active=True):
            self.routing_of.setdefault(rule.tracker_id, []).append(rule)

    def _load_people(self) -> None:
        memberships = _sets(User.groups.through.objects.values_list("user_id", "group_id"))
        services = set(Account.objects.filter(service=True).values_list("pk", flat=True))
        users = User.objects.values_list("pk", "username", "is_active", "is_superuser", "password")
        self.people = {
            row[0]: Person(*row[1:], memberships.get(row[0], frozenset()), row[0] in services) for row in users
        }
        self.zones: dict[int, str] = dict(Preference.objects.values_list("user", "time_zone"))
        self.groups = dict(Group.objects.values_list("pk", "name"))
        self.tokens = {
            each.digest: TokenUse(each.user_id, each.read_only, each.expires_at, each.warns_from)
            for each in Token.objects.all()
        }

    def _load_audiences(self) -> None:
        self.audiences = frozenset(Audience.objects.values_list("pk", flat=True))
        kinds: list[Any] = [kind for kind in Audience.__subclasses__() if kind is not Tracker]
        lent = frozenset(self.builtin[key].pk for kind in kinds for key in kind.uses if key in self.builtin)
        self.queues_for = {pk: queues for pk, queues in self.queues_of.items() if pk not in lent}
        self.audiences_of: dict[type[Audience], frozenset[int]] = {}
        self._seen_with: dict[int, int] = {}
        for kind in kinds:
            found = dict(kind.objects.values_list("pk", kind.seen_with or "pk"))
            used = [queue for key in kind.uses if key in self.builtin for queue in self.queues_of[self.builtin[key].pk]]
            self.audiences_of[kind] = frozenset(found)
            self.queues_for |= dict.fromkeys(found, used)
            self._seen_with |= {pk: other for pk, other in found.items() if other not in (None, pk)}

    def _load_grants(self) -> None:
        models: list[Any] = AudienceGrant.__subclasses__()
        rows = [
            (audience, codename, model.implies.get(codename, codename), group)
            for model in models
            for audience, codename, group in model.objects.values_list(
                "content_object", "permission__codename", "group"
            )
        ]
        self.given: dict[tuple[int, str], frozenset[int]] = _sets(((row[0], row[1]), row[3]) for row in rows)
        self.grants: dict[tuple[int, str], frozenset[int]] = _sets(
            ((audience, codename), group) for audience, *codenames, group in rows for codename in codenames
        )
        for audience, other in self._seen_with.items():
            seeing = [(audience, Grant.VIEW), (other, Grant.VIEW), (other, Grant.WORK)]
            self.grants[audience, Grant.VIEW] = frozenset(chain(*(self.grants.get(each, ()) for each in seeing)))
        self.queue_groups = _sets(QueueGrant.objects.values_list("content_object", "group"))
        self.transition_groups = _sets(TransitionGrant.objects.values_list("content_object", "group"))

    @cached_property
    def names(self) -> frozenset[Hashable]:
        """Every name that an item's row or a filter can hold, with what it stands for."""
        named: list[Mapping[int, Any]] = [self.trackers, self.queues, self.resolutions, self.people]
        names = {(kind, pk, row.name) for kind, rows in enumerate(named) for pk, row in rows.items()}
        return frozenset({*names, *self.groups.items()})

    @cached_property
    def user_ids(self) -> dict[str, int]:
        return {person.name: pk for pk, person in self.people.items()}

    @cached_property
    def group_ids(self) -> dict[str, int]:
        return {name: pk for pk, name in self.groups.items()}

    def knowing(self, item: Item) -> "Catalog":
        """This catalog, or a newer one if the item, read a moment later, names something made in between."""
        named: list[tuple[int | None, dict[int, Any]]] = [
            (item.queue_id, self.queues),
            (item.resolution_id, self.resolutions),
            (item.assignee_user_id, self.people),
            (item.locked_by_id, self.people),
            (item.assignee_group_id, self.groups),
        ]
        return self if all(pk is None or pk in known for pk, known in named) else current()

    def zone_of(self, user_id: int | None) -> ZoneInfo:
        return zone_named(self.zones.get(user_id or 0, ""))

    def queue_with_role(self, builtin: str, role: str) -> Queue:
        return {queue.role: queue for queue in self.queues_of[self.builtin[builtin].pk]}[role]


_latest: Catalog | None = None
_loading = threading.Lock()


def _epoch() -> str | None:
    rows = sql.run("SELECT value FROM tracker_epoch", prepare=True)
    return rows[0][0] if rows else None


def current() -> Catalog:
    global _latest
    epoch = _epoch()
    if (known := _latest) is not None and known.epoch == epoch:
        return known
    with _loading:
        # A load takes several queries, and counts only if nothing changed while they ran.
        loaded = _latest
        while loaded is None or loaded.epoch != (epoch := _epoch()):
            loaded = Catalog(epoch)
        _latest = loaded
        return loaded


def unsafe_last_seen() -> Catalog:
    """The catalog without a query. It may be out of date, so whatever it allows must be checked again."""
    return _latest or current()


def hold() -> Catalog:
    """The catalog, with workflows kept as they are until this transaction ends."""
    sql.lock(sql.Lock.WORKFLOWS, shared=True)
    return current()


def lock_for_change() -> None:
    """Wait for actions under way, and hold back new ones until this transaction ends."""
    sql.lock(sql.Lock.WORKFLOWS)
