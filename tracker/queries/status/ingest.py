"""What each tracker has taken in. It reads kept counts, and never counts alerts or items."""

from collections import Counter, defaultdict
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from tracker.catalog import Catalog
from tracker.common import clock, sql
from tracker.queries import feeds
from tracker.queries.reconciliation.spans import IS_CHECKED, OUTCOMES, RECEIVED
from tracker.queries.status.checks import Check

_RECENT = timedelta(hours=24)


class Feed(NamedTuple):
    tracker: str | None
    """None for rejections that name no known tracker."""
    heard_at: datetime | None
    silent: bool
    open_items: int
    received_24h: int
    rejected_24h: int
    unbalanced_24h: int
    totals: dict[str, int]


def unsafe_feeds(catalog: Catalog) -> list[Feed]:
    """An outcome is in these only once its five minutes have been counted."""
    arriving = sql.run(f"SELECT tracker_id, '{RECEIVED}', sum(alerts) FROM tracker_intake GROUP BY 1")
    summed = sql.run("SELECT tracker_id, outcome, alerts FROM tracker_alerttotal")
    recent, totals = _by_tracker(_recent("true") + arriving, catalog), _by_tracker(summed + arriving, catalog)
    counted = _by_tracker(_recent(IS_CHECKED), catalog)
    heard, held = feeds.unsafe_last_heard(catalog.trackers), _open_items(catalog)
    trackers = sorted(catalog.trackers.values(), key=lambda each: (bool(each.builtin), each.name))
    return [
        Feed(
            tracker=tracker.name if tracker else None,
            heard_at=heard.get(pk),
            silent=tracker is not None and feeds.is_silent(tracker, heard[pk], catalog),
            open_items=held[pk],
            received_24h=recent[pk][RECEIVED],
            rejected_24h=recent[pk]["rejected"],
            unbalanced_24h=counted[pk][RECEIVED] - sum(counted[pk][each] for each in OUTCOMES),
            totals={name: totals[pk][name] for name in (RECEIVED, *OUTCOMES)},
        )
        for pk, tracker in (*((each.pk, each) for each in trackers), (0, None))
    ]


def _recent(condition: str) -> list[Any]:
    query = "SELECT tracker_id, outcome, sum(alerts)::bigint FROM tracker_alertcount"
    return sql.run(f"{query} WHERE span >= %s AND {condition} GROUP BY 1, 2", clock.now() - _RECENT)


def _by_tracker(rows: list[Any], catalog: Catalog) -> dict[int, Counter[str]]:
    sums: dict[int, Counter[str]] = defaultdict(Counter)
    for tracker_id, outcome, alerts in rows:
        sums[tracker_id if tracker_id in catalog.trackers else 0][outcome] += alerts
    return sums


def _open_items(catalog: Catalog) -> Counter[int]:
    held: Counter[int] = Counter()
    for queue_id, items in sql.run("SELECT queue_id, sum(delta)::bigint FROM tracker_queuecount GROUP BY 1"):
        if (queue := catalog.queues.get(queue_id)) and not queue.is_final:
            held[queue.tracker_id] += items
    return held


def check(found: list[Feed]) -> list[Check]:
    silent = [f"{each.tracker} is silent." for each in found if each.silent]
    off = [f"{each.tracker or 'No known tracker'} does not balance." for each in found if each.unbalanced_24h]
    received = sum(each.received_24h for each in found)
    return [
        Check.of("feeds", "Feeds", silent, "None has been silent for longer than its tracker allows."),
        Check.of(
            "reconciliation", "Reconciliation", off, f"{received:,} received in 24 hours, and none found missing."
        ),
    ]
