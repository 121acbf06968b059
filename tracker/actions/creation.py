from collections.abc import Sequence
from typing import Any, NamedTuple

from django.db import transaction

from tracker import catalog
from tracker.access import Access
from tracker.actions import hook_faults, hooking
from tracker.actions.ingest.alert import Content
from tracker.actions.ingest.rows import NewItem, insert_items
from tracker.actions.journal import Journal
from tracker.actions.links import join
from tracker.actions.work import holding
from tracker.common import exactjson, sql
from tracker.common.actor import Actor
from tracker.common.errors import Conflict, Forbidden, Invalid
from tracker.models import Item, Kind, Queue
from tracker.queries.links import reading


class Draft(NamedTuple):
    """An item that is to be made without an alert."""

    audience_id: int
    summary: str
    sym: str = ""
    alertkey: str = ""
    severity: str | None = None
    payload: dict[str, Any] | None = None


@hook_faults.reporting
@transaction.atomic
def create_item(
    actor: Actor,
    tracker: str,
    summary: str,
    *,
    sym: str = "",
    severity: str | None = None,
    payload: dict[str, Any] | None = None,
    links: Sequence[tuple[str, int]] = (),
) -> Item:
    """Make an item by hand. It has no alert, and takes no reissues.

    Each of `links` is a link type, as it reads from the new item, and the other item's id.
    """
    access = Access(actor, catalog.hold())
    access.require_write()
    target = access.tracker(tracker)
    if not access.may_create(target):
        raise Forbidden(f"You may not create items on {target.name}.")
    if not target.active:
        raise Conflict(f"{target.name} is inactive, and takes no new items.", code="tracker_inactive")
    if not summary.strip():
        raise Invalid("An item needs a summary.")
    (item_id,) = insert_drafts(
        actor, access.catalog.initial[target.pk], [Draft(target.pk, summary, sym, "", severity, payload)]
    )
    linked = _link(actor, item_id, links) if links else []
    hooking.item_created(actor, access.catalog, Item.objects.get(pk=item_id), linked)
    return Item.objects.get(pk=item_id)


def insert_drafts(actor: Actor, queue: Queue, drafts: Sequence[Draft]) -> list[int]:
    """The caller has authorised them, and runs their hooks."""
    journal, items = Journal(), []
    for item_id, draft in zip(sql.next_ids("tracker_item", len(drafts)), drafts, strict=True):
        content = Content(draft.sym, draft.alertkey, draft.severity, draft.summary, draft.payload or {})
        items.append(item := NewItem(item_id, draft.audience_id, queue, content, created_by=actor.user_id))
        data = {
            "queue": queue.name,
            "severity": content.severity_name,
            "sym": draft.sym,
            **({"alertkey": draft.alertkey} if draft.alertkey else {}),
            "summary": draft.summary,
            "payload": exactjson.loads(content.payload),
        }
        journal.append(item, Kind.CREATED, actor, data)
    insert_items(items, journal, from_alerts=False)
    journal.write()
    return [item.id for item in items]


def _link(actor: Actor, item_id: int, links: Sequence[tuple[str, int]]) -> list[Item]:
    with holding(actor, {item_id, *(other_id for _, other_id in links)}) as works:
        work = works[item_id]
        known = work.catalog
        others = [other.item for other in works.values() if other is not work]
        if allowed := known.allowed_queues.get(work.item.tracker_id):
            for other in others:
                if other.queue_id not in allowed:
                    raise Invalid(
                        f"#{other.pk} is in {known.queues[other.queue_id].full_name}, from which "
                        f"{known.trackers[work.item.tracker_id].name} takes no linked items.",
                        code="queue_not_allowed",
                    )
        join(work, [(reading(known, text), works[other_id]) for text, other_id in links])
    return others
