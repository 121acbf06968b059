"""The frame around every action on one item: transaction, lock, authorisation, staleness, history."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import transaction

from tracker import catalog
from tracker.access import Access
from tracker.actions.journal import Journal
from tracker.common.actor import Actor
from tracker.common.errors import Conflict
from tracker.models import Item
from tracker.queries import history


class Work:
    """One actor's changes to one locked item."""

    def __init__(self, access: Access, item: Item) -> None:
        self.access, self.actor, self.catalog = access, access.actor, access.catalog
        self.item = item
        self.journal = Journal()
        self._stored = dict(vars(item))

    def record(self, kind: str, data: dict[str, Any], *, decisive: bool = False) -> None:
        """`decisive` marks a change to what others' decisions rest on."""
        self.item.version += decisive
        self.journal.append(self.item, kind, self.actor, data)

    def require_open(self) -> None:
        if not self.item.is_open:
            raise Conflict("This item is closed. Reopen it first.", code="item_closed")

    def save(self) -> None:
        changed = [name for name, stored in self._stored.items() if getattr(self.item, name) != stored]
        self.item.save(update_fields=changed)
        self.journal.write()


@contextmanager
def working(actor: Actor, item_id: int, version: int | None = None) -> Iterator[Work]:
    """`version` is the one that the actor was looking at, where they say."""
    with transaction.atomic():
        access = Access(actor, catalog.hold())
        item = access.item(item_id, lock=True)
        access.require_work(item)
        if version is not None and version != item.version:
            news = history.news_since(item, version) or f"It is at version {item.version}, not {version}."
            raise Conflict(f"This item has changed since you loaded it. {news}", code="stale")
        work = Work(access, item)
        yield work
        work.save()
