"""The one rule for who sees and works an item: the grants of its audience."""

from collections.abc import Collection
from functools import cached_property
from zoneinfo import ZoneInfo

from django.db.models import Q, QuerySet

from tracker import catalog as catalogs
from tracker.catalog import Catalog, TokenUse
from tracker.common import clock
from tracker.common.actor import Actor
from tracker.common.errors import Forbidden, NotFound, Unauthenticated
from tracker.models import Audience, Entry, Grant, Item, Queue, Token, Tracker, Transition

NOBODY: frozenset[int] = frozenset()


class Access:
    """What one actor may do. Making one fails if the actor's account or token no longer holds."""

    def __init__(self, actor: Actor, catalog: Catalog | None = None) -> None:
        self.actor = actor
        self.catalog = catalog = catalog or catalogs.current()
        self.unrestricted, self.groups, self.read_only = True, NOBODY, False
        if actor.user_id is None:
            return
        person = catalog.people.get(actor.user_id)
        if person is None or not person.is_active:
            raise Unauthenticated("This account is not active.")
        self.unrestricted, self.groups = person.is_superuser, person.groups
        if actor.token is not None:
            if actor.token not in catalog.tokens:
                raise Unauthenticated("This token has been revoked.")
            self.read_only = catalog.tokens[actor.token].read_only
            self.require_unexpired()

    def require_unexpired(self) -> None:
        """Time changes no epoch, so whoever keeps an Access must ask again."""
        if self.actor.token is not None:
            _require_unexpired(self.catalog.tokens[self.actor.token])

    @property
    def zone(self) -> ZoneInfo:
        """That in which the actor reads and types times."""
        return self.catalog.zone_of(self.actor.user_id)

    def holds(self, grant: str, audience_id: int) -> bool:
        granted = self.catalog.grants.get((audience_id, grant), NOBODY)
        return self.unrestricted or not self.groups.isdisjoint(granted)

    def sees(self, audience_id: int) -> bool:
        return self.holds(Grant.VIEW, audience_id) or self.holds(Grant.WORK, audience_id)

    def works(self, audience_id: int) -> bool:
        return not self.read_only and self.holds(Grant.WORK, audience_id)

    def may(self, grant: str, audience_id: int) -> bool:
        """Whether the actor holds a grant, and also the one that it is useless without."""
        if grant in (Grant.OVERRIDE_LOCK, Grant.DELETE) and not self.works(audience_id):
            return False
        return self.holds(grant, audience_id) and (grant != Grant.RULES or self.sees(audience_id))

    @cached_property
    def audiences(self) -> frozenset[int]:
        return frozenset(filter(self.sees, self.catalog.audiences))

    @cached_property
    def places(self) -> list[tuple[int, Queue]]:
        """Each (audience, queue) that may hold a visible item."""
        return [(each, queue) for each in sorted(self.audiences) for queue in self.catalog.queues_for.get(each, ())]

    def visible(self, kind: type[Audience]) -> frozenset[int]:
        """The ids of the cubes, say, that the actor sees."""
        return self.audiences & self.catalog.audiences_of[kind]

    def knows_of(self, audience_id: int) -> bool:
        """Whether the actor holds any grant on it, even one that shows nothing."""
        held = (groups for (each, _), groups in self.catalog.grants.items() if each == audience_id)
        return self.unrestricted or not all(map(self.groups.isdisjoint, held))

    @cached_property
    def trackers(self) -> list[Tracker]:
        """The trackers that may hold a visible item, with the built-in ones last."""
        seen = {queue.tracker_id for _, queue in self.places}
        visible = [tracker for pk, tracker in self.catalog.trackers.items() if pk in seen]
        return sorted(visible, key=lambda tracker: (bool(tracker.builtin), tracker.label.casefold()))

    @cached_property
    def creatable(self) -> list[Tracker]:
        return [tracker for tracker in self.trackers if tracker.active and self.may_create(tracker)]

    def items(self) -> QuerySet[Item]:
        return Item.objects.filter(audience__among=self.audiences)

    def entries(self) -> QuerySet[Entry]:
        """For items that are known to be visible: their history, less what names an invisible item."""
        return Entry.objects.filter(Q(other_audience=None) | Q(other_audience__among=self.audiences))

    def item(self, item_id: int, *, lock: bool = False) -> Item:
        return self.each_item([item_id], lock=lock)[0]

    def each_item(self, item_ids: Collection[int], *, lock: bool = False) -> list[Item]:
        """All of these, in the order of their ids, which is also the order of locking."""
        items = self.items().select_for_update(no_key=True) if lock else self.items()
        found = list(items.filter(pk__in=item_ids).order_by("pk"))
        if missing := set(item_ids) - {item.pk for item in found}:
            raise NotFound(f"There is no item {min(missing)} that you may see.")
        for item in found:
            self.catalog = self.catalog.knowing(item)
        return found

    def tracker(self, name: str) -> Tracker:
        """A tracker on which the actor holds some grant. Any other is as good as absent."""
        tracker = self.catalog.trackers_by_name.get(name)
        if tracker is None or not any(self.holds(grant, tracker.pk) for grant in Grant.values):
            raise NotFound(f"There is no tracker {name!r} that you may use.", code="unknown_tracker")
        return tracker

    def may_create(self, tracker: Tracker) -> bool:
        if tracker.builtin or self.read_only or not self.sees(tracker.pk):
            return False
        return self.holds(Grant.CREATE, tracker.pk) or (self.works(tracker.pk) and not tracker.require_create_role)

    def may_use(self, transition: Transition, source: Queue, target: Queue) -> bool:
        """A move needs the transition and both queues. Each is open unless it names groups."""
        return self._is_among(self.catalog.transition_groups.get(transition.pk)) and self.may_pass(source, target)

    def may_pass(self, source: Queue, target: Queue) -> bool:
        return all(self._is_among(self.catalog.queue_groups.get(queue.pk)) for queue in (source, target))

    def _is_among(self, groups: frozenset[int] | None) -> bool:
        return self.unrestricted or not groups or not self.groups.isdisjoint(groups)

    def require_write(self) -> None:
        if self.read_only:
            raise Forbidden("This token is read-only.", code="read_only_token")

    def require_work(self, item: Item) -> None:
        self.require_write()
        if not self.works(item.audience_id):
            raise Forbidden(f"You may read #{item.pk}, but not work it.")

    def require(self, grant: str, audience_id: int, deed: str) -> None:
        """For a write to something that the actor knows of. `deed` ends the sentence "You may not"."""
        self.require_write()
        if not self.holds(grant, audience_id):
            raise Forbidden(f"You may not {deed}.")

    def require_administrator(self) -> None:
        self.require_write()
        self.require_unrestricted()

    def require_unrestricted(self) -> None:
        """For what only an administrator may read, even with a read-only token."""
        if not self.unrestricted:
            raise Forbidden("Only an administrator may do this.")


def _require_unexpired(use: TokenUse) -> None:
    if clock.now() >= use.expires_at:
        raise Unauthenticated(f"This token expired at {use.expires_at:%Y-%m-%d %H:%M} UTC.", code="token_expired")


def token_actor(secret: str, catalog: Catalog) -> Actor:
    digest = Token.digest_of(secret)
    use = catalog.tokens.get(digest)
    if use is None or not (person := catalog.people[use.user_id]).is_active:
        raise Unauthenticated("This token is unknown or revoked, or its account is not active.")
    _require_unexpired(use)
    return Actor(person.name, use.user_id, digest)


def working_groups(catalog: Catalog, audience_id: int) -> dict[str, int]:
    """The groups that may work an audience's items, by name."""
    return dict(sorted((catalog.groups[pk], pk) for pk in catalog.grants.get((audience_id, Grant.WORK), NOBODY)))


def user_works(catalog: Catalog, user_id: int, audience_id: int) -> bool:
    person = catalog.people[user_id]
    return person.is_active and Access(Actor(person.name, user_id), catalog).works(audience_id)


def assignable(catalog: Catalog, user_id: int, audience_id: int) -> bool:
    return catalog.people[user_id].takes_items and user_works(catalog, user_id, audience_id)


def working_users(catalog: Catalog, audience_id: int) -> dict[str, int]:
    """The users who may work an audience's items, by name."""
    return users_holding(catalog, Grant.WORK, audience_id)


def users_holding(catalog: Catalog, grant: str, audience_id: int) -> dict[str, int]:
    """The active people who hold a grant, by name: administrators too, but no service account."""
    return {
        person.name: pk
        for pk, person in sorted(catalog.people.items(), key=lambda pair: pair[1].name)
        if person.takes_items and Access(Actor(person.name, pk), catalog).holds(grant, audience_id)
    }
