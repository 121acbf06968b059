from tracker.catalog import Catalog
from tracker.models import Item


def why_not_snoozed(item: Item, catalog: Catalog) -> str:
    """The reason why this item must stay in sight, if there is one."""
    tracker = catalog.trackers[item.tracker_id]
    if tracker.builtin:
        return f"{tracker.label} is built in, and its items are never snoozed."
    if item.queue_id in catalog.approval_queues:
        return f"#{item.pk} waits for an approval, so it cannot be snoozed."
    return ""
