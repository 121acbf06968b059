from tracker.access import Access, user_works
from tracker.catalog import Catalog
from tracker.common import clock
from tracker.common.actor import Actor
from tracker.models import Item


def holder(item: Item, catalog: Catalog) -> Actor | None:
    """Whose lock keeps others out. It lapses in time, when locking is turned off, and with its holder's grant."""
    if not item.locked_by_id or not item.locked_until or item.locked_until <= clock.now():
        return None
    holds = catalog.trackers[item.tracker_id].locking and user_works(catalog, item.locked_by_id, item.audience_id)
    return Actor(catalog.people[item.locked_by_id].name, item.locked_by_id) if holds else None


def rival(item: Item, access: Access) -> Actor | None:
    """Whose lock keeps this actor out. None keeps the system out."""
    held_by = None if access.actor.is_system else holder(item, access.catalog)
    return held_by if held_by and held_by.user_id != access.actor.user_id else None
