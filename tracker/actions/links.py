"""Linking needs the right to work one end, and to see the other. Both ends' histories record it."""

from collections.abc import Collection, Sequence

from django.db.models import Q

from tracker.actions.work import Deed, Work, holding
from tracker.common.actor import Actor
from tracker.common.errors import Conflict, Invalid, NotFound
from tracker.models import Item, Kind, Link
from tracker.queries import links
from tracker.queries.links import Linked, Reading

# By their type and their two ends.
_Known = dict[tuple[int, frozenset[int]], Link]


def add_links(actor: Actor, item_id: int, link_type: str, other_ids: Collection[int]) -> list[Linked]:
    """`link_type` reads from the item. A link that is there already stays as it is."""
    if not other_ids:
        raise Invalid("Name at least one item to link to.")
    with holding(actor, {item_id, *other_ids}) as works:
        work = works[item_id]
        work.require_right()
        reading = links.reading(work.catalog, link_type)
        return join(work, [(reading, works[other_id]) for other_id in other_ids])


def join(work: Work, wanted: Sequence[tuple[Reading, Work]]) -> list[Linked]:
    """The caller has authorised `work`, and saves it and the others."""
    known = _stored(work.item, [other.item.pk for _, other in wanted])
    answered = [(_link(work, reading, other, known), reading, other.item) for reading, other in wanted]
    _insert([link for link in known.values() if link.pk is None])
    return list({link.pk: Linked(link.pk, reading, other) for link, reading, other in answered}.values())


def linking(link_type: str, other: Work, item_ids: Collection[int]) -> Deed:
    """Links each of these held items to the other, which the caller saves along with them."""
    known = _stored(other.item, item_ids)

    def deed(work: Work) -> None:
        if (link := _link(work, links.reading(work.catalog, link_type), other, known)).pk is None:
            work.gather(_insert, link)

    return deed


def _stored(item: Item, other_ids: Collection[int]) -> _Known:
    stored = Link.objects.filter(Q(source=item, target__in=other_ids) | Q(target=item, source__in=other_ids))
    return {(link.type_id, frozenset([link.source_id, link.target_id])): link for link in stored}


def _link(work: Work, reading: Reading, other: Work, known: _Known) -> Link:
    """A new link is recorded and added to `known`, but not yet stored."""
    item = work.item
    if item.pk == other.item.pk:
        raise Invalid("An item cannot be linked to itself.")
    key = reading.type.pk, frozenset([item.pk, other.item.pk])
    if key not in known:
        other.require_unlocked()
        source, target = (item, other.item) if reading.from_source else (other.item, item)
        known[key] = Link(source_id=source.pk, target_id=target.pk, type_id=reading.type.pk)
        _record(Kind.LINKED, work, reading, other)
    as_stored = Reading(reading.type, known[key].source_id == item.pk)
    if as_stored.text != reading.text:
        raise Conflict(f"The opposite link is there: it {as_stored.text} #{other.item.pk}.", code="opposite_link")
    return known[key]


def _insert(new: list[Link]) -> None:
    Link.objects.bulk_create(new)


def remove_link(actor: Actor, item_id: int, other_id: int, link_type: str | None = None) -> Item:
    """Remove the link of that type between two items, or else all of theirs."""
    with holding(actor, {item_id, other_id}) as works:
        work, other = works[item_id], works[other_id]
        work.require_right()
        other.require_unlocked()
        wanted = None if link_type is None else links.reading(work.catalog, link_type).text
        stored = Link.objects.filter(Q(source=item_id, target=other_id) | Q(source=other_id, target=item_id))
        readings = {
            link.pk: Reading(work.catalog.link_types[link.type_id], link.source_id == item_id) for link in stored
        }
        removed = {pk: reading for pk, reading in readings.items() if wanted in (None, reading.text)}
        if not removed:
            raise NotFound(f"#{item_id} has no such link to #{other_id}.")
        stored.filter(pk__in=removed).delete()
        for reading in removed.values():
            _record(Kind.UNLINKED, work, reading, other)
    return work.item


def _record(kind: str, work: Work, reading: Reading, other: Work) -> None:
    for near, text, far in ((work, reading.text, other.item), (other, reading.opposite.text, work.item)):
        near.record(kind, {"link": text, "item": far.pk}, other_audience=far.audience_id)
