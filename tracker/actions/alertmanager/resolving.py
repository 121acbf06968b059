"""Recording that alerts have stopped firing."""

from collections.abc import Collection
from datetime import datetime

from tracker.actions.alertmanager import episodes
from tracker.actions.alertmanager.episodes import End, Known
from tracker.actions.alertmanager.moving import move_resolved
from tracker.actions.alertmanager.notices import Notice
from tracker.actions.ingest import Outcome, Result
from tracker.actions.journal import Journal
from tracker.common import sql
from tracker.common.actor import Actor
from tracker.models import Item, Kind, Tracker


def resolve(actor: Actor, tracker: Tracker, notices: list[Notice], now: datetime) -> tuple[list[Result], list[Known]]:
    """The notices are of different episodes. Returns their results, and the episodes to save."""
    results, ended, entries, finished = [], [], [], set()
    for notice, last in zip(notices, episodes.up_to(tracker, notices), strict=True):
        if last and last.resolved_at and last.started_at == notice.startsAt:
            results.append(Result(Outcome.RESENT, last.item))
            continue
        item_id = None
        suppressed = last.suppressed if last and last.started_at == notice.startsAt else None
        # The start need not be the one that fired: some Grafanas put the end in its place, and Alertmanager does
        # not tell of an alert that stops and starts again between two deliveries.
        if last and last.suppressed and not last.resolved_at:
            # It came and went while it was suppressed, so it will not surface by itself.
            ended.append(last._replace(resolved_at=now, held_by=None))
        elif last and last.item and not last.resolved_at:
            item_id = last.item
            ended.append(last._replace(resolved_at=now))
            entries.append(End(item_id, notice.startsAt, notice.endsAt))
            if not last.superseded:
                finished.add(item_id)
        # Kept even without an item, in case its firing is still on the way.
        ended.append(Known(*notice.episode, item_id, now, suppressed))
        results.append(Result(Outcome.RESOLVED, item_id))
    if entries:
        items = record_ends(actor, entries)
        move_resolved(tracker, [item for item in items if item.pk in finished])
    return results, ended


def record_ends(actor: Actor, ends: list[End]) -> Collection[Item]:
    if not ends:
        return []
    wanted = Item.objects.filter(pk__in=[end.item for end in ends]).order_by("pk")
    items = {
        item.pk: item for item in wanted.select_for_update(no_key=True).only("queue", "revision", "version", "head")
    }
    journal = Journal()
    for end in ends:
        journal.append(items[end.item], Kind.RESOLVED, actor, {"started_at": end.started_at, "ended_at": end.ended_at})
    sql.run(
        """
        UPDATE tracker_item SET revision = new.revision, head = decode(new.head, 'hex')
        FROM unnest(%s::bigint[], %s::bigint[], %s::text[]) new (id, revision, head) WHERE tracker_item.id = new.id
        """,
        sql.array(items),
        sql.array(item.revision for item in items.values()),
        sql.array(item.head.hex() for item in items.values()),
    )
    journal.write()
    return items.values()
