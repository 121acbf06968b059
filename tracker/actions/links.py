"""Linking needs the right to work one end, and to see the other. Both ends' histories record it."""

from collections.abc import Collection, Sequence

from django.db.models import Q

from tracker.actions.work import Work, holding
from tracker.common.actor import Actor
from tracker.common.errors import Conflict, Invalid, NotFound
from tracker.models import Item, Kind, Link
from tracker.queries import links
from tracker.queries.links import Linked, Reading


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
    item, ids = work.item, {other.item.pk for _, other in wanted}
    if item.pk in ids:
        raise Invalid("An item cannot be linked to itself.")
    stored = Link.objects.filter(Q(source=item, target__in=ids) | Q(target=item, source__in=ids))
    known = {(link.type_id, link.source_id + link.target_id - item.pk): link for link in stored}
    new, answered = [], {}
    for reading, other in wanted:
        key = reading.type.pk, other.item.pk
        if key not in known:
            other.require_unlocked()
            source, target = (item, other.item) if reading.from_source else (other.item, item)
            known[key] = Link(source_id=source.pk, target_id=target.pk, type_id=reading.type.pk)
            new.append(known[key])
            _record(Kind.LINKED, work, reading, other)
        as_stored = Reading(reading.type, known[key].source_id == item.pk)
        if as_stored.text != reading.text:
            raise Conflict(f"The opposite link is there: it {as_stored.text} #{other.item.pk}.", code="opposite_link")
        answered[key] = reading, other.item
    Link.objects.bulk_create(new)
    return [Linked(known[key].pk, reading, other) for key, (reading, other) in answered.items()]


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
