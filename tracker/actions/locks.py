"""A person's lock on an item. `Work` enforces it."""

from collections.abc import Collection
from datetime import timedelta

from django.db import transaction

from tracker import catalog
from tracker.access import Access
from tracker.actions.work import Work, holding
from tracker.common.actor import Actor
from tracker.common.errors import Conflict, Forbidden
from tracker.models import Grant, Item, Kind
from tracker.queries import locks

LIFETIME = timedelta(minutes=5)


def lock(actor: Actor, item_id: int, *, override: bool = False) -> Item:
    """Take the lock, or make one's own last longer. Only `override` takes another's."""
    with holding(actor, [item_id]) as works:
        work = works[item_id]
        item, access = work.item, work.access
        access.require_work(item)
        if actor.is_system:
            raise Forbidden("Only a person locks an item.")
        if not (tracker := work.catalog.trackers[item.tracker_id]).locking:
            raise Conflict(f"{tracker.name} does not lock its items.", code="locking_off")
        work.require_open()
        if override and (rival := locks.rival(item, access)):
            if not access.may(Grant.OVERRIDE_LOCK, item.audience_id):
                raise Forbidden(f"You may not take over {rival.name}'s lock.")
            work.record(Kind.LOCK_OVERRIDDEN, {"holder": rival.name})
        else:
            work.require_unlocked()
            if item.locked_by_id != actor.user_id:
                work.record(Kind.LOCKED, {})
        item.locked_by_id, item.locked_until = actor.user_id, work.journal.at + LIFETIME
    return item


def unlock(actor: Actor, item_id: int) -> Item:
    """Give up one's own lock. Where one holds none, nothing changes."""
    with holding(actor, [item_id]) as works:
        work = works[item_id]
        work.access.require_work(work.item)
        if work.item.locked_by_id and work.item.locked_by_id == actor.user_id:
            _release(work)
    return work.item


@transaction.atomic
def release_lapsed(actor: Actor) -> None:
    """A lapsed lock already keeps nobody out. This stops it showing."""
    access = Access(actor, catalog.hold())
    access.require_administrator()
    locked = Item.objects.exclude(locked_until=None)
    lapsed = [item.pk for item in locked if not locks.holder(item, access.catalog.knowing(item))]
    for item in locked.filter(pk__in=lapsed).select_for_update(no_key=True, skip_locked=True):
        if not locks.holder(item, access.catalog.knowing(item)):
            work = Work(access, item)
            _release(work)
            work.save()


@transaction.atomic
def release_held(actor: Actor, user_ids: Collection[int]) -> None:
    """Free all the locks of these users, who have signed out or been deactivated."""
    access = Access(actor, catalog.hold())
    if set(user_ids) != {actor.user_id}:
        access.require_administrator()
    held = Item.objects.exclude(locked_until=None).filter(locked_by__in=user_ids)
    for item in held.select_for_update(no_key=True).order_by("pk"):
        work = Work(access, item)
        _release(work)
        work.save()


def _release(work: Work) -> None:
    work.item.locked_by_id = work.item.locked_until = None
    work.record(Kind.UNLOCKED, {})
