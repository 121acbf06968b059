from typing import Any

from django.db import transaction

from tracker import catalog
from tracker.access import Access
from tracker.actions.ingest.alert import Content
from tracker.actions.ingest.rows import NewItem, insert_items
from tracker.actions.journal import Journal
from tracker.common import exactjson, sql
from tracker.common.actor import Actor
from tracker.common.errors import Conflict, Forbidden, Invalid
from tracker.models import Item, Kind


@transaction.atomic
def create_item(
    actor: Actor,
    tracker: str,
    summary: str,
    *,
    sym: str = "",
    severity: str | None = None,
    payload: dict[str, Any] | None = None,
) -> Item:
    """Make an item by hand. It has no alert, and takes no reissues."""
    access = Access(actor, catalog.hold())
    access.require_write()
    target = access.tracker(tracker)
    if not access.may_create(target):
        raise Forbidden(f"You may not create items on {target.name}.")
    if not target.active:
        raise Conflict(f"{target.name} is inactive, and takes no new items.", code="tracker_inactive")
    if not summary.strip():
        raise Invalid("An item needs a summary.")
    content = Content(sym, "", severity, summary, payload or {})
    queue = access.catalog.initial[target.pk]
    item = NewItem(sql.next_ids("tracker_item", 1)[0], target.pk, queue, content, created_by=actor.user_id)

    journal = Journal()
    data = {
        "queue": queue.name,
        "severity": content.severity_name,
        "sym": sym,
        "summary": summary,
        "payload": exactjson.loads(content.payload),
    }
    journal.append(item, Kind.CREATED, actor, data)
    insert_items([item], journal, from_alerts=False)
    journal.write()
    return Item.objects.get(pk=item.id)
