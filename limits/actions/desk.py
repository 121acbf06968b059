"""Reaching the items that evaluation keeps."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from django.db.models import Q

from limits.models import Cube
from tracker.public import Actor, Item
from tracker.public.items import MOST_TOGETHER, Work, catalog, holding

EVALUATOR = Actor.system("limits")


class OpenItem(NamedTuple):
    id: int
    role: str
    sym: str
    """Part of its key, so a reissue must repeat it, even if the limit or cube has been renamed."""


def lock_items(cube: Cube, tracker: str, ids: Collection[int], alertkeys: Collection[str]) -> dict[str, OpenItem]:
    """Lock these items, and the open ones with these keys, in the one order. Returns those that are open, by key."""
    if not ids and not alertkeys:
        return {}
    known = catalog.hold()
    roles = {queue.pk: queue.role for queue in known.queues_of[known.builtin[tracker].pk] if not queue.is_final}
    keyed = Q(audience=cube.pk, queue__in=roles, alertkey__in=alertkeys)
    items = Item.objects.filter(Q(pk__in=ids) | keyed).order_by("pk").select_for_update(no_key=True)
    rows = items.values_list("alertkey", "pk", "queue", "sym")
    return {alertkey: OpenItem(pk, roles[queue], sym) for alertkey, pk, queue, sym in rows if queue in roles}


def each(item_ids: Iterable[int]) -> Iterator[Work]:
    """Any number of items, to be changed as they come."""
    ids = sorted(set(item_ids))
    for start in range(0, len(ids), MOST_TOGETHER):
        with holding(EVALUATOR, ids[start : start + MOST_TOGETHER]) as works:
            yield from works.values()
