"""What goes into an evidence pack: an item, and for a case its linked items, as far as one user may see them."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from django.db.models import F, QuerySet
from django.utils import timezone

from tracker.access import Access
from tracker.common import clock, signing, sql
from tracker.common.merkle import Tree
from tracker.models import Item
from tracker.models.attachments import Attachment, StoredFile
from tracker.models.seals import Seal
from tracker.queries import links
from tracker.queries.evidence import sealed
from tracker.queries.evidence.chains import Chains
from tracker.queries.evidence.files import Reading
from tracker.queries.evidence.names import Names
from tracker.queries.evidence.seals import Signed

# An alert may take a megabyte.
ROWS_AT_ONCE = 20


class Cover(NamedTuple):
    """The last seal that holds an item, with the path from the item's head to the seal's root."""

    seal: Signed
    head: str
    path: list[tuple[str, str]]

    @property
    def seq(self) -> int:
        return int(self.head.split()[1])

    @property
    def digest(self) -> str:
        return self.head.split()[2]


class Pack:
    """It is read bit by bit, with no transaction held while a slow client downloads it."""

    def __init__(self, access: Access, item_id: int) -> None:
        self.access, self.item = access, access.item(item_id)
        self.made_at, self.zone = clock.now(), timezone.get_current_timezone()
        self.is_case = access.catalog.trackers[self.item.tracker_id].case
        linked = {each.other.pk for each in links.of_item(access, self.item)} if self.is_case else set()
        self.ids = [item_id, *sorted(linked)]
        self._names = Names()
        self._read: dict[int, Reading] = {}
        self._seal = lru_cache(2)(_opened)
        self._falsely_sealed: set[int] = set()

    def cover(self, item_id: int) -> Cover | None:
        """Ask before reading the item, whose history then reaches at least as far."""
        # Without the sum, the planner may walk back through every seal instead of using the index.
        holding = Seal.objects.filter(items__contains=[item_id]).order_by((F("number") + 0).desc())
        if (number := holding.values_list("number", flat=True).first()) is None:
            return None
        if (opened := self._seal(number)) is None:
            self._falsely_sealed.add(item_id)
            return None
        seal, heads, tree = opened
        start = f"{item_id} "
        places = (place for place, head in enumerate(heads) if head.startswith(start))
        return next((Cover(seal, heads[place], list(tree.path(place))) for place in places), None)

    def agrees(self, item: Item) -> bool:
        """Whether the item, its rows and its seals agree with its chain. The reasons may name hidden items."""
        if item.pk in self._falsely_sealed or sealed.is_contradicted(item.pk):
            return False
        for is_fresh in False, True:
            with sql.snapshot():
                # A queue or a person may be newer than the names that were read for the pack's first item.
                self._names = Names() if is_fresh else self._names
                if not list(Chains(self._names).check(item.pk)):
                    return True
        return False

    def files(self, item_id: int, revision: int) -> Iterator[tuple[Attachment, Reading | None]]:
        """A file that the virus scan has not passed is not read."""
        for some in in_order(Attachment.objects.select_related("file"), item_id, revision):
            for each in some:
                if each.file.state == StoredFile.State.AVAILABLE and each.file_id not in self._read:
                    self._read[each.file_id] = Reading(each.file)
                yield each, self._read.get(each.file_id)


def _opened(number: int) -> tuple[Signed, list[str], Tree] | None:
    """None, unless this installation signed it as it stands."""
    statement, signature, lines = Seal.objects.values_list("statement", "signature", "heads").get(number=number)
    heads = lines.splitlines()
    said = sealed.authentic(Signed(statement, signature, heads))
    if said is None or said.key not in signing.trusted_keys():
        return None
    return Signed(statement, signature), heads, Tree(heads)


def in_order(rows: QuerySet[Any], item_id: int, revision: int) -> Iterator[list[Any]]:
    """An item's rows up to that entry, oldest first, a few at a time."""
    rows, seq = rows.filter(item=item_id, seq__lte=revision).order_by("seq"), 0
    while some := list(rows.filter(seq__gt=seq)[:ROWS_AT_ONCE]):
        yield some
        if len(some) < ROWS_AT_ONCE:
            return
        seq = some[-1].seq
