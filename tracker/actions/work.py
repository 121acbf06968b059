"""The frame around every action on items: transaction, row locks, authorisation, staleness, history."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import Any

from django.db import transaction

from tracker import catalog
from tracker.access import Access
from tracker.actions import memory
from tracker.actions.journal import Journal
from tracker.common.actor import Actor
from tracker.common.errors import Conflict, Invalid, TooLarge
from tracker.common.saving import save_changed
from tracker.models import Item
from tracker.queries import history, locks

MOST_TOGETHER = 1000


class Work:
    """One actor's changes to one item whose row is locked. Those made together may share a journal.

    A `terse` one leaves history out of its refusals, since reading it costs more than the action would have.
    """

    def __init__(self, access: Access, item: Item, journal: Journal | None = None, *, terse: bool = False) -> None:
        self.access, self.actor, self.catalog = access, access.actor, access.catalog
        self.item = item
        self.journal = journal or Journal()
        self._stored, self._terse = dict(vars(item)), terse
        self._gathered: list[tuple[Callable[[list[Any]], object], Any]] = []
        self._afterwards: list[Callable[[], None]] = []

    def record(
        self, kind: str, data: dict[str, Any], *, decisive: bool = False, other_audience: int | None = None
    ) -> None:
        """`decisive` marks a change to what others' decisions rest on."""
        self.item.version += decisive
        self.journal.append(self.item, kind, self.actor, data, other_audience)

    def gather(self, write: Callable[[list[Any]], object], value: Any) -> None:
        """Once the items are written, `write` is called with the values of all that were saved together."""
        self._gathered.append((write, value))

    def then(self, callback: Callable[[], None]) -> None:
        """Call it once the changes are written, in the same transaction. It may run other actions on the item."""
        self._afterwards.append(callback)

    @contextmanager
    def undoing(self) -> Iterator[None]:
        """A savepoint in memory, for a block that changes only this item."""
        values, mark = dict(vars(self.item)), self.journal.mark()
        gathered, afterwards = len(self._gathered), len(self._afterwards)
        try:
            yield
        except BaseException:
            vars(self.item).update(values)
            self.journal.rewind(mark)
            del self._gathered[gathered:], self._afterwards[afterwards:]
            raise

    def settle(self) -> None:
        """Run what would follow its saving now, in memory. This raises `sql.NeedsDatabase` if that cannot be done."""
        self._unlock_if_closed()
        if self._afterwards:
            with memory.confined_to(self):
                while self._afterwards:
                    self._afterwards.pop(0)()

    def news_since(self, version: int) -> str:
        return "" if self._terse else history.news_since(self.item, version)

    def require_version(self, version: int | None) -> None:
        """`version` is the one that the actor was looking at, where they say."""
        if version is None or version == self.item.version:
            return
        if self._terse:
            raise Conflict("It has changed since you confirmed.", code="stale")
        news = self.news_since(version) or f"It is at version {self.item.version}, not {version}."
        raise Conflict(f"This item has changed since you loaded it. {news}", code="stale")

    def require_open(self) -> None:
        if not self.item.is_open:
            raise Conflict(f"#{self.item.pk} is closed. Reopen it first.", code="item_closed")

    def require_unlocked(self) -> None:
        if rival := locks.rival(self.item, self.access):
            raise Conflict(f"{rival.name} is editing #{self.item.pk}, and has locked it.", code="locked")

    def require_right(self) -> None:
        self.access.require_work(self.item)
        self.require_unlocked()

    def save(self) -> None:
        save_together([self])

    def _unlock_if_closed(self) -> None:
        if not self.item.is_open:
            self.item.locked_by_id = self.item.locked_until = None

    def _call_back(self) -> None:
        if self._afterwards:
            self.item.refresh_from_db()
        while self._afterwards:
            self._afterwards.pop(0)()
            self.item.refresh_from_db()


Deed = Callable[[Work], object]
"""An action's own part, on an item that is held and authorised. A single action and a bulk job call the same one."""


def save_together(works: Collection[Work]) -> None:
    for work in works:
        work._unlock_if_closed()
    save_changed((work.item, work._stored) for work in works)
    gathered = defaultdict(list)
    for work in works:
        for write, value in work._gathered:
            gathered[write].append(value)
    for write, values in gathered.items():
        write(values)
    for journal in dict.fromkeys(work.journal for work in works):
        journal.write()
    for work in works:
        work._call_back()


def require_few(count: int) -> None:
    if count > MOST_TOGETHER:
        raise TooLarge(f"At most {MOST_TOGETHER:,} items are worked together.", code="too_many_items")


@contextmanager
def holding(actor: Actor, item_ids: Collection[int]) -> Iterator[dict[int, Work]]:
    """Visible items, by id. The caller checks the actor's right to each, and nothing is kept unless all is."""
    if not item_ids:
        raise Invalid("Choose at least one item.")
    # One more is the item that the others are linked to.
    require_few(len(item_ids) - 1)
    if (outer := memory.held()) and set(item_ids) == {outer.item.pk}:
        access = Access(actor, outer.catalog)
        if access.sees(outer.item.audience_id):
            yield from _holding_again(access, outer)
            return
    with transaction.atomic():
        access = Access(actor, catalog.hold())
        items = access.each_item(item_ids, lock=True)
        journal = Journal()
        works = {item.pk: Work(access, item, journal) for item in items}
        yield works
        save_together(works.values())


def _holding_again(access: Access, outer: Work) -> Iterator[dict[int, Work]]:
    """For a hook's action on the item that is in memory, whose changes are saved with those of `outer`."""
    with outer.undoing():
        work = Work(access, outer.item, outer.journal, terse=True)
        work._gathered = outer._gathered
        yield {work.item.pk: work}
        work.settle()
    work.item = memory.copy_of(work)


@contextmanager
def working_together(actor: Actor, item_ids: Collection[int]) -> Iterator[list[Work]]:
    with holding(actor, item_ids) as works:
        for work in works.values():
            work.require_right()
        yield list(works.values())


@contextmanager
def working(actor: Actor, item_id: int, version: int | None = None) -> Iterator[Work]:
    with working_together(actor, [item_id]) as (work,):
        work.require_version(version)
        yield work
