from tracker.access import Access
from tracker.common.actor import Actor
from tracker.models.notifications import Watch
from tracker.queries.notifications import reader


def watch(actor: Actor, item_id: int, on: bool) -> None:
    """Whoever may see an item may watch it. That changes nothing about the item, so it is not in its history."""
    access = Access(actor)
    item, user_id = access.item(item_id), reader(access)
    access.require_write()
    if on:
        Watch.objects.get_or_create(item=item, user_id=user_id, defaults={"after": item.revision})
    else:
        Watch.objects.filter(item=item, user=user_id).delete()
