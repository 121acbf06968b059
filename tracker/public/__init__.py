"""All that plug-ins and other apps import from the engine, apart from `tracker.common`.

This module has what hooks need. Those beside it have what an app needs.
"""

from collections.abc import Iterable
from typing import Any

from tracker.access import Access
from tracker.actions import memory, notifying
from tracker.actions.assignment import assign
from tracker.actions.comments import add_comment
from tracker.actions.creation import create_item
from tracker.actions.editing import edit_payload
from tracker.actions.ingest import Outcome, Result, ingest
from tracker.actions.links import add_links, remove_link
from tracker.actions.progress import progress_links
from tracker.actions.transitions import make_transition
from tracker.common import exactjson
from tracker.common.actor import Actor
from tracker.common.errors import Invalid, Refusal
from tracker.hooks import CASE, NEW_ITEM, NOTIFICATION, TRANSITION, TTL, Event, Named, Veto, hook
from tracker.models import Item
from tracker.queries import links

__all__ = [
    "CASE",
    "NEW_ITEM",
    "NOTIFICATION",
    "TRANSITION",
    "TTL",
    "Actor",
    "Event",
    "Item",
    "Named",
    "Outcome",
    "Refusal",
    "Result",
    "Veto",
    "add_comment",
    "add_links",
    "assign",
    "create_item",
    "edit_payload",
    "get_item",
    "get_links",
    "hook",
    "make_transition",
    "notify",
    "progress_links",
    "raise_alert",
    "remove_link",
]


def get_item(actor: Actor, item_id: int) -> Item:
    return Access(actor).item(item_id)


def get_links(actor: Actor, item_id: int) -> list[tuple[str, Item]]:
    """Each link's type as it reads from this item, and the item at its other end."""
    access = Access(actor)
    return [(each.reading.text, each.other) for each in links.of_item(access, access.item(item_id))]


def raise_alert(actor: Actor, alert: dict[str, Any]) -> Result:
    """Take in an alert as REST would, but raise its refusal if it is rejected."""
    (result,) = ingest(actor, [exactjson.encode(alert)])
    if result.refusal:
        raise result.refusal
    return result


def notify(item: Item, text: str, *, users: Iterable[str] = (), groups: Iterable[str] = ()) -> None:
    """Tell those of the named users, and of the named groups' members, who may see the item."""
    known = memory.current_catalog()
    user_ids, group_ids = _ids("user", users, known.user_ids), _ids("group", groups, known.group_ids)
    notifying.notify(item, text, users=user_ids, groups=group_ids)


def _ids(kind: str, names: Iterable[str], known: dict[str, int]) -> list[int]:
    try:
        return [known[name] for name in names]
    except KeyError as error:
        raise Invalid(f"There is no {kind} {error}.") from None
