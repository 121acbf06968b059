"""Moving an item's linked items straight to a queue."""

from collections.abc import Collection
from typing import NamedTuple

from django.db import transaction

from tracker import catalog
from tracker.access import Access
from tracker.actions.hooking import inside_hook
from tracker.actions.moves import move
from tracker.actions.work import MOST_TOGETHER, Work, holding
from tracker.common.actor import Actor
from tracker.common.errors import Conflict, Invalid, Refusal
from tracker.models import Kind
from tracker.queries import links
from tracker.queries.resolutions import resolution_named
from tracker.queries.shortcuts import shortcut_refusal


class Progress(NamedTuple):
    item: int
    skipped: Refusal | None


def progress_case(
    actor: Actor, case_id: int, queue: str, *, resolution: str | None = None, items: Collection[int] | None = None
) -> list[Progress]:
    """By hand. It leaves out transitions' comments, forms and hooks, so only a case tracker offers it."""
    access = Access(actor)
    case = access.item(case_id)
    access.require_work(case)
    if not access.catalog.trackers[case.tracker_id].case:
        raise Conflict("Only a case progresses its linked items by hand.", code="not_a_case")
    if not any(each.name == queue for _, each in access.places):
        raise Invalid(f"There is no queue {queue[:100]!r}.", code="unknown_queue")
    return progress_links(actor, case_id, queue, resolution=resolution, items=items)


@transaction.atomic
def progress_links(
    actor: Actor,
    item_id: int,
    queue: str,
    *,
    resolution: str | None = None,
    link: str | None = None,
    tracker: str | None = None,
    items: Collection[int] | None = None,
) -> list[Progress]:
    """Each linked item that the actor sees either moves or is skipped, and the item's history says which.

    `link`, `tracker` and `items` narrow them down.
    """
    access = Access(actor, catalog.hold())
    trackers = access.catalog.trackers
    chosen = {
        each.other.pk
        for each in links.of_item(access, access.item(item_id))
        if link in (None, each.reading.text) and tracker in (None, trackers[each.other.tracker_id].name)
    }
    if items is not None and (strangers := set(items) - chosen):
        raise Invalid(f"#{item_id} has no link to an item {min(strangers)} that you may see.", code="not_linked")
    ids = sorted(chosen if items is None else set(items))
    done = []
    for start in range(0, len(ids), MOST_TOGETHER):
        some = ids[start : start + MOST_TOGETHER]
        with holding(actor, [item_id, *some]) as works:
            parent = works[item_id]
            parent.require_right()
            results = [_progress(parent, works[pk], queue, resolution) for pk in some]
            # The skipped ones last, which puts them on top of the history.
            for pk, why in sorted(results, key=lambda result: bool(result.skipped)):
                outcome = {"skipped": why.detail} if why else {"to": queue}
                parent.record(Kind.PROGRESSED, {"item": pk, **outcome}, other_audience=works[pk].item.audience_id)
            done += results
    return done


def _progress(parent: Work, work: Work, queue: str, resolution: str | None) -> Progress:
    item = work.item
    try:
        _move(work, queue, resolution)
    except Refusal as refusal:
        return Progress(item.pk, refusal)
    # Apart from the move's own entry, which all of the item's readers see.
    work.record(Kind.PROGRESSED, {"item": parent.item.pk}, other_audience=parent.item.audience_id)
    return Progress(item.pk, None)


def _move(work: Work, queue: str, resolution: str | None) -> None:
    item = work.item
    if not item.is_open:
        raise Conflict("It is closed.", code="item_closed")
    work.require_right()
    target = {each.name: each for each in work.catalog.queues_of[item.tracker_id]}.get(queue)
    if target is None:
        raise Invalid(f"{work.catalog.trackers[item.tracker_id].name} has no queue {queue}.", code="unknown_queue")
    if target.pk == item.queue_id:
        raise Conflict(f"It is in {queue} already.", code="same_queue")
    if refusal := shortcut_refusal(item, work.access, target, by_hook=inside_hook()):
        raise refusal
    # One resolution is given for items of several trackers, and some of their queues take none.
    listed = work.catalog.resolutions_of[target.pk]
    move(work, target, resolution=resolution_named(target, listed, resolution) if listed else None)
