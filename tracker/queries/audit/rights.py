"""The access report. Every answer is `Access`'s own, so the report cannot differ from what is enforced."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import product
from typing import Any, NamedTuple

from django.contrib.auth.models import User
from django.http import FileResponse
from django.utils.text import capfirst

from tracker.access import Access
from tracker.common.actor import Actor
from tracker.common.errors import NotFound
from tracker.common.tables.writing import table_download
from tracker.models import Account, Audience, AudienceGrant, Grant, Queue, Token, Tracker, Transition
from tracker.queries.accounts import second_factors, ways_in

Row = dict[str, Any]

FILTERS = {"user": "Only this user.", "on": "Only this tracker, cube or entity, as the report names it."}


class Report:
    def __init__(self, access: Access, given: Mapping[str, str]) -> None:
        access.require_unrestricted()
        self._catalog = catalog = access.catalog
        self.usernames = sorted(person.name for person in catalog.people.values())
        self._people = {
            pk: person
            for pk, person in sorted(catalog.people.items(), key=lambda pair: pair[1].name)
            if given.get("user", "") in ("", person.name)
        }
        self._active = [
            Access(Actor(person.name, pk), catalog) for pk, person in self._people.items() if person.is_active
        ]
        audiences = [tracker for pk, tracker in catalog.trackers.items() if pk in catalog.queues_for]
        audiences += [each for kind in catalog.audiences_of for each in kind._default_manager.all()]  # type: ignore[misc]
        self.titles = sorted(map(_title, audiences))
        self._is_narrowed = bool(given.get("on"))
        self._audiences = [each for each in sorted(audiences, key=_title) if given.get("on", "") in ("", _title(each))]

    def grants(self) -> Iterator[Row]:
        known: dict[tuple[bool, frozenset[int]], list[Row]] = {}
        for access in self._active:
            if (alike := (access.unrestricted, access.groups)) not in known:
                known[alike] = [
                    {"on": _title(audience), "may": may, "through": self._through(access, audience)}
                    for audience in self._audiences
                    if (may := _rights(access, audience))
                ]
            yield from ({"user": access.actor.name, **row} for row in known[alike])

    def _through(self, access: Access, audience: Audience) -> list[str]:
        if access.unrestricted:
            return ["(administrator)"]
        codenames = [Grant.VIEW, *dict(audience._meta.permissions)]
        return self._groups(
            {pk for each in codenames for pk in access.groups & self._catalog.grants.get((audience.pk, each), set())}
        )

    def restrictions(self) -> Iterator[Row]:
        catalog, workplaces = self._catalog, defaultdict(set)
        for audience in self._audiences:
            for queue in catalog.queues_for.get(audience.pk, ()):
                workplaces[queue.tracker_id].add(audience.pk)
        for pk in sorted(workplaces, key=lambda pk: catalog.trackers[pk].name):
            tracker, queues = catalog.trackers[pk], catalog.queues_of[pk]
            workers = [access for access in self._active if any(map(access.works, workplaces[pk]))]
            for queue in queues:
                if groups := catalog.queue_groups.get(queue.pk):
                    passing = [access for access in workers if access.may_pass(queue, queue)]
                    yield self._restriction(tracker, f"Queue {queue.name}", groups, passing)
            for transition in catalog.transitions_of[pk]:
                ends = {transition.from_queue_id, transition.to_queue_id}
                groups = catalog.transition_groups.get(transition.pk, frozenset())
                if groups or ends & catalog.queue_groups.keys():
                    passing = [access for access in workers if _may_make(access, transition, queues)]
                    source = f", from {transition.from_queue.name}" if transition.from_queue else ""
                    yield self._restriction(tracker, f"Transition {transition.name}{source}", groups, passing)

    def _restriction(self, tracker: Tracker, what: str, groups: Iterable[int], passing: list[Access]) -> Row:
        users = [access.actor.name for access in passing]
        return {"tracker": tracker.name, "restricted": what, "groups": self._groups(groups), "users": users}

    def people(self) -> Iterator[Row]:
        enrolled = set(second_factors().values_list("user", flat=True))
        for user in User.objects.filter(pk__in=self._concerned()).select_related("account").order_by("username"):
            account = Account.of(user)
            yield {
                "user": user.username,
                "name": user.get_full_name(),
                "kind": "service account" if account.service else "administrator" if user.is_superuser else "person",
                "active": user.is_active,
                "signs_in_by": ways_in(user),
                "second_factor": user.pk in enrolled,
                "groups": self._groups(self._people[user.pk].groups),
                "last_sign_in": user.last_login,
            }

    def tokens(self) -> Iterator[Row]:
        for token in Token.objects.filter(user__in=self._concerned()).order_by("user__username", "pk"):
            yield {
                "user": self._people[token.user_id].name,
                "token": token.name,
                "read_only": token.read_only,
                "state": token.state,
                "made": token.created_at,
                "expires": token.expires_at,
                "last_used": token.last_used_at,
            }

    def _concerned(self) -> list[int]:
        if not self._is_narrowed:
            return list(self._people)
        holders = {row["user"] for row in self.grants()}
        return [pk for pk, person in self._people.items() if person.name in holders]

    def _groups(self, ids: Iterable[int]) -> list[str]:
        return sorted(self._catalog.groups[pk] for pk in ids)


class Part(NamedTuple):
    name: str
    rows: Callable[[Report], Iterator[Row]]
    columns: str
    about: str

    @property
    def header(self) -> list[str]:
        return [capfirst(name.replace("_", " ")) for name in self.columns.split()]

    def cells(self, row: Row) -> list[Any]:
        return [_cell(row[name]) for name in self.columns.split()]

    def download(self, report: Report, kind: str) -> FileResponse:
        return table_download(f"access-{self.name}", kind, self.header, map(self.cells, self.rows(report)))


PARTS = (
    Part("grants", Report.grants, "user on may through", "What each active user may do, and through which groups."),
    Part(
        "restrictions",
        Report.restrictions,
        "tracker restricted groups users",
        "Queues and transitions that are kept to some groups, and who gets through. A move needs both its queues.",
    ),
    Part(
        "people",
        Report.people,
        "user name kind active signs_in_by second_factor groups last_sign_in",
        "Users, administrators and service accounts.",
    ),
    Part(
        "tokens",
        Report.tokens,
        "user token read_only state made expires last_used",
        "A token may do what its user may, or only read.",
    ),
)


def part_named(name: str) -> Part:
    if found := next((part for part in PARTS if part.name == name), None):
        return found
    raise NotFound(f"The access report has these parts: {', '.join(part.name for part in PARTS)}.")


def _cell(value: Any) -> Any:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "; ".join(value) if isinstance(value, list) else value


def _title(audience: Audience) -> str:
    kind = str(audience._meta.verbose_name)
    # There is only one of a kind that has no name.
    return f"{capfirst(kind)} {audience}" if hasattr(audience, "name") else str(audience)


def _rights(access: Access, audience: Audience) -> list[str]:
    grants: type[AudienceGrant] = audience._meta.get_field("grants").related_model  # type: ignore[misc]

    def has(codename: str) -> bool:
        if grants.implies.get(codename, codename) == Grant.VIEW:
            return access.sees(audience.pk)
        if codename == Grant.CREATE and isinstance(audience, Tracker):
            return access.may_create(audience)
        # Only the product raises alerts on a built-in tracker, and no rule touches them.
        if codename in (Grant.RAISE, Grant.RULES) and isinstance(audience, Tracker) and audience.builtin:
            return False
        return access.may(codename, audience.pk)

    return [str(label) for codename, label in audience._meta.permissions if has(codename)]


def _may_make(access: Access, transition: Transition, queues: list[Queue]) -> bool:
    """Reopening has no ends of its own."""
    sources = [transition.from_queue] if transition.from_queue else [each for each in queues if each.is_final]
    targets = [transition.to_queue] if transition.to_queue else [each for each in queues if not each.is_final]
    return any(access.may_use(transition, *ends) for ends in product(sources, targets))
