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
from tracker.models.workflow import Owned
from tracker.queries.events import MESSAGE, MOVES, Event, unsafe_handovers
from tracker.queries.notifications import access_of, may_hear

Users = frozenset[int]

# The characters of a username, after an @ that is not inside an address.
_MENTION = re.compile(r"(?<![\w.+-])@([\w.@+-]+)")


class Recipients:
    """Made for one batch of events. A storm asks the same few questions many times, so their answers are kept."""

    def __init__(self, catalog: Catalog, events: list[Event]) -> None:
        self.catalog = catalog
        self._audiences, self._seeing = cache(self._find_audiences), cache(self._find_seeing)
        self._caretakers = cache(self._find_caretakers)
        self._load_names()
        self._watches: dict[int, list[tuple[int, int]]] = defaultdict(list)
        for item_id, user_id, after in sql.run(
            "SELECT item_id, user_id, after FROM tracker_watch WHERE item_id = ANY(%s::bigint[])",
            sql.array({event.item.id for event in events}),
        ):
            self._watches[item_id].append((user_id, after))
        self._handovers = unsafe_handovers(events)

    def _load_names(self) -> None:
        members = defaultdict(set)
        for pk, person in self.catalog.people.items():
            for group_id in person.groups:
                members[group_id].add(pk)
        self._members: dict[int | None, Users] = {pk: frozenset(users) for pk, users in members.items()}
        self._users = {person.name: frozenset([pk]) for pk, person in self.catalog.people.items()}
        self._groups = {name: self._party(None, pk) for pk, name in self.catalog.groups.items()}
        named = self._groups | self._users
        self._mentionable = {name.casefold(): users for name, users in named.items()} | self._users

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
        item = event.item
        if event.kind == MESSAGE:
            yield Reason.MESSAGE, frozenset(event.users).union(*(self._party(None, pk) for pk in event.groups))
            return
        if event.comment:
            yield Reason.MENTIONED, self.mentioned(event)
        if name := event.data.get("assignee"):
            named = self._users if event.data["assignee_type"] == "user" else self._groups
            yield Reason.ASSIGNED, named.get(name, NOBODY)
        if event.kind == Kind.OVERDUE:
            holders = self._seeing(self._holders(event), item.audience_id, None)
            yield Reason.OVERDUE, holders or self._caretakers(item.tracker_id, event.data["queue"], item.audience_id)
        if event.kind in MOVES:
            yield Reason.TRANSITIONED, self._holders(event)
        yield Reason.WATCHED, self.watching(event)

    def _holders(self, event: Event) -> Users:
        """Who had the item just before the event. A transition or a TTL's hook may have passed it on at once."""
        for seq, name in self._handovers.get(event.item.id, ()):
            if seq >= (event.seq or 0):
                # History does not say whether it was the user or the group of that name.
                return self._users.get(name, NOBODY) | self._groups.get(name, NOBODY)
        return self._party(event.item.assignee_user_id, event.item.assignee_group_id)

    def _party(self, user_id: int | None, group_id: int | None) -> Users:
        return frozenset([user_id]) if user_id else self._members.get(group_id, NOBODY)

    def _find_audiences(self, user_id: int) -> frozenset[int]:
        access = access_of(user_id, self.catalog)
        return access.audiences if access else NOBODY

    def _find_seeing(self, users: Users, audience_id: int, other_audience_id: int | None) -> Users:
        return frozenset(pk for pk in users if may_hear(self._audiences(pk), audience_id, other_audience_id))

    def _find_caretakers(self, tracker_id: int, queue: str, audience_id: int) -> Users:
        """Owning grants nothing, so an owner who cannot see the item is passed over."""
        owned: list[Owned] = [each for each in self.catalog.queues_of[tracker_id] if each.name == queue]
        owned.append(self.catalog.trackers[tracker_id])
        owners = [self._party(each.owner_user_id, each.owner_group_id) for each in owned]
        workers = NOBODY.union(*(self._party(None, pk) for pk in working_groups(self.catalog, audience_id).values()))
        for users in (*owners, workers):
            if seeing := self._seeing(users, audience_id, None):
                return seeing
        # Administrators work everything, and so hear only of what nobody else does.
        return frozenset(working_users(self.catalog, audience_id).values())
