"""An item as programs get it, and as templates do."""

from typing import Any

import msgspec

from tracker.catalog import Catalog
from tracker.models import Item, Severity
from tracker.models.rules import RoutingRule

_SEVERITY_NAMES = dict(Severity.choices)


def assignee_of(item: Item | RoutingRule, catalog: Catalog) -> tuple[str | None, str | None]:
    """The assignee's name, and whether it is a `user` or a `group`."""
    if item.assignee_user_id:
        return catalog.people[item.assignee_user_id].name, "user"
    if item.assignee_group_id:
        return catalog.groups[item.assignee_group_id], "group"
    return None, None


def locker_of(item: Item, catalog: Catalog) -> str | None:
    return catalog.people[item.locked_by_id].name if item.locked_by_id else None


def item_row(item: Item, catalog: Catalog) -> dict[str, Any]:
    catalog = catalog.knowing(item)
    assignee, assignee_type = assignee_of(item, catalog)
    return {
        "id": item.pk,
        "tracker": catalog.trackers[item.tracker_id].name,
        "queue": catalog.queues[item.queue_id].name,
        "state": "open" if item.is_open else "closed",
        "sym": item.sym,
        "alertkey": item.alertkey,
        "severity": _SEVERITY_NAMES[item.severity],
        "summary": item.summary,
        "payload": item.current_payload if item.edits else msgspec.Raw(item.payload),
        "issue_count": item.issue_count,
        "assignee": assignee,
        "assignee_type": assignee_type,
        "resolution": catalog.resolutions[item.resolution_id].name if item.resolution_id else None,
        "overdue": item.overdue,
        "snoozed": item.snoozed,
        "snoozed_until": item.snoozed_until,
        "wakes_on_alert": item.wakes_on_alert,
        "tags": item.tags,
        "locked_by": locker_of(item, catalog),
        "version": item.version,
        "revision": item.revision,
        "opened_at": item.opened_at,
        "entered_at": item.entered_at,
        "last_alert_at": item.last_alert_at,
        "closed_at": item.closed_at,
    }


def shown_item(item: Item, catalog: Catalog) -> dict[str, Any]:
    catalog = catalog.knowing(item)
    assignee, assignee_type = assignee_of(item, catalog)
    return {
        "item": item,
        "tracker": catalog.trackers[item.tracker_id],
        "queue": catalog.queues[item.queue_id],
        "resolution": catalog.resolutions.get(item.resolution_id or 0),
        "severity": _SEVERITY_NAMES[item.severity],
        "assignee": assignee,
        "assignee_type": assignee_type,
        "locked_by": locker_of(item, catalog),
    }
