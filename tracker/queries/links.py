"""Links as they read from one of their items. A link to an invisible item is invisible."""

from typing import NamedTuple

from django.db.models import Q

from tracker.access import Access
from tracker.catalog import Catalog
from tracker.common.errors import Invalid
from tracker.models import Item, Link, LinkType


class Reading(NamedTuple):
    """A link type, read from one of its ends."""

    type: LinkType
    from_source: bool

    @property
    def text(self) -> str:
        return self.type.name if self.from_source else self.type.complement

    @property
    def opposite(self) -> "Reading":
        return Reading(self.type, not self.from_source)


class Linked(NamedTuple):
    link_id: int
    reading: Reading
    other: Item


def readings(catalog: Catalog) -> dict[str, Reading]:
    both = (Reading(each, from_source) for each in catalog.link_types.values() for from_source in (True, False))
    return {reading.text: reading for reading in both}


def reading(catalog: Catalog, text: str) -> Reading:
    known = readings(catalog)
    if text not in known:
        raise Invalid(f"There is no link type {text[:100]!r}. There are: {', '.join(known)}.", code="unknown_link_type")
    return known[text]


def versions(found: list[Linked]) -> int:
    """Grows when one of the linked items moves, which changes nothing on the item that shows them."""
    return sum(each.other.version for each in found)


def of_item(access: Access, item: Item, limit: int | None = None, before: int | None = None) -> list[Linked]:
    """Newest first. The item comes from `Access.item`."""
    seen = access.audiences
    outward, inward = Q(source=item, target__audience__among=seen), Q(target=item, source__audience__among=seen)
    links = Link.objects.filter(outward | inward)
    if before is not None:
        links = links.filter(pk__lt=before)
    found = list(links.select_related("type").order_by("-pk")[:limit])
    ends = {link.pk: link.target_id if link.source_id == item.pk else link.source_id for link in found}
    others = access.items().defer("payload", "edits").in_bulk(ends.values())
    return [Linked(link.pk, Reading(link.type, link.source_id == item.pk), others[ends[link.pk]]) for link in found]
