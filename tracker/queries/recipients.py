"""Who hears of an event, and why."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from tracker.access import NOBODY, working_groups, working_users
from tracker.catalog import Catalog
from tracker.common import sql
from tracker.models import Kind
from tracker.models.notifications import Reason
from tracker.queries.events import MESSAGE, MOVES, Event
from tracker.queries.notifications import access_of, may_hear

Users = frozenset[int]

# The characters of a username, after an @ that is not inside an address.
_MENTION = re.compile(r"(?<![\w.+-])@([\w.@+-]+)")


class Recipients:
    """Made for one batch of events. A storm asks the same few questions many times, so their answers are kept."""

    def __init__(self, catalog: Catalog, events: list[Event]) -> None:
        self.catalog = catalog
        self._audiences = {pk: access.audiences for pk in catalog.people if (access := access_of(pk, catalog))}
        self._members: dict[int | None, set[int]] = defaultdict(set)
        for pk, person in catalog.people.items():
            for group_id in person.groups:
                self._members[group_id].add(pk)
        self._named = {
            "group": {name: frozenset(self._members[pk]) for pk, name in catalog.groups.items()},
            "user": {person.name: frozenset([pk]) for pk, person in catalog.people.items()},
        }
        self._mentionable = {
            name.casefold(): users for named in self._named.values() for name, users in named.items()
        } | self._named["user"]
        self._watches: dict[int, list[tuple[int, int]]] = defaultdict(list)
        for item_id, user_id, after in sql.run(
            "SELECT item_id, user_id, after FROM tracker_watch WHERE item_id = ANY(%s::bigint[])",
            sql.array({event.item.id for event in events}),
        ):
            self._watches[item_id].append((user_id, after))
        self._seeing, self._party, self._workers = (
            cache(self._find_seeing),
            cache(self._find),
            cache(self._find_workers),
        )

    def of(self, event: Event) -> dict[Reason, Users]:
        """Each user is under one reason at most."""
        told, left_out = {}, {event.user_id}
        for reason, users in self._candidates(event):
            if users and (users := self._seeing(users, event.item.audience_id, event.other_audience_id)):
                told[reason] = users if users.isdisjoint(left_out) else users - left_out
                left_out |= users
        return told

    def mentioned(self, event: Event) -> Users:
        """A name may end a sentence, and be typed in any case. A user's comes before a group's."""
        found: set[int] = set()
        for name in set(_MENTION.findall(event.comment or "")):
            spellings = (name, name.casefold(), name.rstrip(".-"), name.rstrip(".-").casefold())
            found |= next((self._mentionable[each] for each in spellings if each in self._mentionable), NOBODY)
        return frozenset(found)

    def watching(self, event: Event) -> Users:
        return frozenset(user_id for user_id, after in self._watches.get(event.item.id, ()) if after < (event.seq or 0))

    def _candidates(self, event: Event) -> Iterable[tuple[Reason, Users]]:
        if event.kind == MESSAGE:
            yield Reason.MESSAGE, frozenset(event.users).union(*(self._members[pk] for pk in event.groups))
            return
        if event.comment:
            yield Reason.MENTIONED, self.mentioned(event)
        if name := event.data.get("assignee"):
            yield Reason.ASSIGNED, self._named[event.data["assignee_type"]].get(name, NOBODY)
        if event.kind == Kind.OVERDUE:
            yield Reason.OVERDUE, self._responsible(event)
        if event.kind in MOVES:
            yield Reason.TRANSITIONED, self._party(event.item.assignee_user_id, event.item.assignee_group_id)
        yield Reason.WATCHED, self.watching(event)

    def _responsible(self, event: Event) -> Users:
        """Owning grants nothing, so one who cannot see the item is passed over."""
        item = event.item
        queues = [queue for queue in self.catalog.queues_of[item.tracker_id] if queue.name == event.data["queue"]]
        owners = [
            (each.owner_user_id, each.owner_group_id) for each in (*queues, self.catalog.trackers[item.tracker_id])
        ]
        for user_id, group_id in [(item.assignee_user_id, item.assignee_group_id), *owners]:
            if users := self._seeing(self._party(user_id, group_id), item.audience_id, None):
                return users
        return self._workers(item.audience_id)

    def _find_seeing(self, users: Users, audience_id: int, other_audience_id: int | None) -> Users:
        return frozenset(pk for pk in users if may_hear(self._audiences.get(pk, ()), audience_id, other_audience_id))

    def _find(self, user_id: int | None, group_id: int | None) -> Users:
        return frozenset([user_id] if user_id else self._members[group_id])

    def _find_workers(self, audience_id: int) -> Users:
        """Administrators work everything, and so hear only of what nobody else does."""
        members = NOBODY.union(*(self._members[pk] for pk in working_groups(self.catalog, audience_id).values()))
        return self._seeing(members, audience_id, None) or frozenset(working_users(self.catalog, audience_id).values())
