"""When trackers last heard from their feeds."""

from collections.abc import Iterable
from datetime import datetime

from tracker import business_hours
from tracker.access import Access
from tracker.catalog import Catalog
from tracker.common import clock, sql
from tracker.models import Tracker


def unsafe_last_heard(tracker_ids: Iterable[int]) -> dict[int, datetime | None]:
    """A rejected alert does not count, since anyone with a token can send one."""
    newest = (
        f"(SELECT max(received_at) FROM {table} WHERE tracker_id = wanted)"
        for table in ("tracker_alert", "tracker_suppressedalert", "tracker_trace")
    )
    query = f"SELECT wanted, greatest({', '.join(newest)}) FROM unnest(%s::bigint[]) wanted"
    return dict(sql.run(query, sql.array(tracker_ids)))


def is_watched(tracker: Tracker) -> bool:
    return tracker.active and tracker.max_silence is not None


def is_silent(tracker: Tracker, heard_at: datetime | None, catalog: Catalog) -> bool:
    """A tracker that has never had an alert is timed from when it was last changed."""
    if not (is_watched(tracker) and tracker.max_silence):
        return False
    now, calendar = clock.now(), catalog.calendars.get(tracker.silence_calendar_id)
    latest = business_hours.go_back(calendar, now, tracker.max_silence) if calendar else now - tracker.max_silence
    return latest is not None and (heard_at or tracker.modified_at) < latest


def silent(access: Access) -> list[tuple[Tracker, datetime | None]]:
    """The visible trackers whose feeds have been silent for too long, and when each was last heard."""
    watched = list(filter(is_watched, access.trackers))
    heard = unsafe_last_heard(each.pk for each in watched)
    return [(each, heard[each.pk]) for each in watched if is_silent(each, heard[each.pk], access.catalog)]
