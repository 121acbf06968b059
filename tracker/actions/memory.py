"""Running one held item's hooks without the database, so that the writes of many items can be gathered.

Most hooks read and act on their own item alone. One that asks for more raises `sql.NeedsDatabase`, and the caller
undoes its whole batch and works each item by itself.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

from django.db import DataError, transaction
from django.db.models import Model
from django.db.models.base import ModelState

from tracker import catalog
from tracker.common import sql
from tracker.models import Item

if TYPE_CHECKING:
    from tracker.actions.work import Work

# Only for an item that is worked alone can a value which the database refuses be blamed on its hook.
NOT_POSSIBLE = (sql.NeedsDatabase, DataError)

_held: ContextVar["Work | None"] = ContextVar("held_in_memory", default=None)


@contextmanager
def confined_to(work: "Work") -> Iterator[None]:
    """Actions on this item add to `work`, which the caller saves. Nothing else can be read or written."""
    outer = _held.set(work)
    try:
        with sql.offline():
            yield
    finally:
        _held.reset(outer)


def held() -> "Work | None":
    return _held.get()


def current_catalog() -> catalog.Catalog:
    return work.catalog if (work := held()) else catalog.current()


def savepoint() -> AbstractContextManager[object]:
    return work.undoing() if (work := held()) else transaction.atomic()


def insert(row: Model) -> None:
    """Store a row whose id nobody needs."""
    if work := held():
        work.gather(_insert_all, row)
    else:
        row.save(force_insert=True)


def _insert_all(rows: list[Model]) -> None:
    by_model = defaultdict(list)
    for row in rows:
        by_model[type(row)].append(row)
    for model, alike in by_model.items():
        model._base_manager.bulk_create(alike)


def copy_of(work: "Work") -> Item:
    """The item as it is now, for a hook to keep. It reaches its workflow without a query."""
    item, known = Item.__new__(Item), work.catalog
    vars(item).update(vars(work.item), _state=ModelState())
    item._state.adding, item._state.db = False, work.item._state.db
    item._state.fields_cache = {
        "tracker": known.trackers[item.tracker_id],
        "queue": known.queues[item.queue_id],
        "resolution": known.resolutions.get(item.resolution_id or 0),
    }
    return item
