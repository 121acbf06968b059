"""Filling inboxes, and reading them."""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime, timedelta, tzinfo
from typing import NamedTuple

from django.conf import settings
from django.db import transaction

from tracker.access import Access
from tracker.common import clock
from tracker.common.actor import Actor
from tracker.models.notifications import Notice, Reason
from tracker.queries.events import Event
from tracker.queries.notifications import notices
from tracker.queries.recipients import Recipients, Users

# More unread notices of one topic than this, within STORM_SPAN, become a digest.
STORM_SIZE = 5
STORM_SPAN = timedelta(minutes=5)
ITEMS_IN_DIGEST = 100
KEEP = timedelta(days=90)

_PRUNED_AT_ONCE = 5000


class _Topic(NamedTuple):
    """What one digest may gather. It is then visible or not as a whole, and no flood buries a mention."""

    reason: str
    audience_id: int
    other_audience_id: int | None


def post(events: list[Event], recipients: Recipients) -> None:
    # Grouped first by all who hear, so that a storm for a large group costs little more than one for a user.
    shared: dict[tuple[Users, _Topic], list[Event]] = defaultdict(list)
    for event in events:
        for reason, users in recipients.of(event).items():
            shared[users, _Topic(reason, event.item.audience_id, event.other_audience_id)].append(event)
    news: dict[tuple[int, _Topic], list[Event]] = defaultdict(list)
    for (users, topic), told in shared.items():
        for user_id in users:
            news[user_id, topic] += told

    now, fresh, folded = clock.now(), [], []
    recent = _recent({user_id for user_id, _ in news}, now)
    for (user_id, topic), told in news.items():
        earlier, zone = recent[user_id, topic], recipients.catalog.zone_of(user_id)
        if len(told) + sum(notice.count for notice in earlier) > STORM_SIZE:
            fresh.append(_notice(user_id, topic, told, earlier, now, zone))
            folded += [notice.pk for notice in earlier]
        else:
            fresh += [_notice(user_id, topic, [event], [], now, zone) for event in told]
    # A digest that grows is a new row, so that marking what was on the page as read leaves its news unread.
    Notice.objects.filter(pk__in=folded).delete()
    Notice.objects.bulk_create(sorted(fresh, key=lambda notice: notice.at), batch_size=1000)


def _recent(user_ids: set[int], now: datetime) -> dict[tuple[int, _Topic], list[Notice]]:
    found = defaultdict(list)
    unread = Notice.objects.filter(user__in=user_ids, read=False, made_at__gt=now - STORM_SPAN)
    # One that is locked is being marked as read.
    for notice in unread.select_for_update(skip_locked=True).order_by("pk"):
        found[notice.user_id, _Topic(notice.reason, notice.audience_id, notice.other_audience_id)].append(notice)
    return found


def _notice(
    user_id: int, topic: _Topic, events: list[Event], earlier: list[Notice], now: datetime, zone: tzinfo
) -> Notice:
    last = events[-1]
    items = [pk for notice in earlier for pk in notice.items] + [event.item.id for event in events[-ITEMS_IN_DIGEST:]]
    return Notice(
        user_id=user_id,
        **topic._asdict(),
        item_id=last.item.id,
        seq=last.seq,
        text=f"{last.actor} mentioned you" if topic.reason == Reason.MENTIONED else last.text_in(zone),
        at=last.at,
        count=len(events) + sum(notice.count for notice in earlier),
        items=list(dict.fromkeys(reversed(items)))[:ITEMS_IN_DIGEST][::-1],
        made_at=now,
        unmailed=len(events) + sum(notice.unmailed for notice in earlier) if settings.SENDS_EMAIL else 0,
        unmailed_since=min((notice.unmailed_since for notice in earlier if notice.unmailed_since), default=now),
    )


@transaction.atomic
def mark_read(actor: Actor, *, ids: Collection[int] | None = None, through: int | None = None) -> None:
    """Those with these ids, those up to an id, or all. What has been read is no longer mailed."""
    access = Access(actor)
    access.require_write()
    unread = notices(access).filter(read=False)
    if ids is not None:
        unread = unread.filter(pk__in=ids)
    if through is not None:
        unread = unread.filter(pk__lte=through)
    Notice.objects.filter(pk__in=unread.select_for_update().order_by("pk")).update(read=True, unmailed=0)


@transaction.atomic
def prune() -> None:
    old = Notice.objects.filter(made_at__lt=clock.now() - KEEP).select_for_update(skip_locked=True)
    Notice.objects.filter(pk__in=list(old.values_list("pk", flat=True)[:_PRUNED_AT_ONCE])).delete()
