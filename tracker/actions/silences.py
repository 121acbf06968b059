"""Raising an item when a feed falls silent, and closing it when alerts return."""

from datetime import datetime

from django.db import transaction

from tracker import catalog
from tracker.access import Access
from tracker.actions import hook_faults
from tracker.actions.app_items import advance, note, raise_items
from tracker.actions.builtin import SYSTEM
from tracker.actions.work import holding
from tracker.common import schedules, sql
from tracker.common.actor import Actor
from tracker.models import Tracker
from tracker.models.ledger import Silence
from tracker.queries import feeds


def watch_feeds(actor: Actor) -> None:
    access = Access(actor)
    access.require_administrator()
    reported = set(Silence.objects.values_list("pk", flat=True))
    for tracker_id in sorted(reported | {tracker.pk for tracker, _ in feeds.silent(access)}):
        _watch(actor, tracker_id)


@hook_faults.reporting
@transaction.atomic
def _watch(actor: Actor, tracker_id: int) -> None:
    known = catalog.hold()
    sql.lock(sql.Lock.SILENCES)
    if (tracker := known.trackers.get(tracker_id)) is None:
        return
    heard_at = feeds.unsafe_last_heard([tracker_id])[tracker_id]
    silence = Silence.objects.filter(pk=tracker_id).first()
    if silence is None:
        if feeds.is_silent(tracker, heard_at, known):
            _begin(tracker, heard_at)
    elif heard_at and heard_at != silence.heard_at:
        _end(actor, silence, f"heard from the feed of {tracker.name} again at {_said(heard_at)}")
    elif not feeds.is_watched(tracker):
        _end(actor, silence, f"no longer watches the feed of {tracker.name}")


def _begin(tracker: Tracker, heard_at: datetime | None) -> None:
    since = f"no alert since {_said(heard_at)}" if heard_at else "no alert yet"
    alert = {
        "sym": tracker.name,
        "alertkey": "silent",
        "severity": "high",
        "summary": f"The feed of {tracker.name} is silent: {since}.",
        "payload": {"tracker": tracker.name, "last_alert_at": heard_at},
    }
    (result,) = raise_items(SYSTEM, None, [alert])
    assert result.item
    Silence.objects.create(tracker_id=tracker.pk, heard_at=heard_at, item_id=result.item)


def _end(actor: Actor, silence: Silence, text: str) -> None:
    with holding(actor, [silence.item_id]) as works:
        work = works[silence.item_id]
        note(work, text)
        if work.item.closed_at is None:
            advance(work, "closed")
    silence.delete()


def _said(moment: datetime) -> str:
    return f"{moment.astimezone(schedules.zone_named()):%Y-%m-%d %H:%M:%S %Z}"
