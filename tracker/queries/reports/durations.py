"""How long items stayed and took, and where they stayed too long."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import timedelta
from itertools import pairwise

from tracker.models import Queue, Tracker
from tracker.models.reports import BANDS, Counted
from tracker.queries.reports.scope import Scope
from tracker.queries.reports.shapes import Column, Row, Table
from tracker.queries.reports.tallies import Sum

_EDGES = ["", *(f"{start.days}d" if start.days else f"{start.seconds // 3600}h" for start in BANDS), ""]
BAND_COLUMNS = [
    Column(
        f"{least}..{most}",
        f"{least} to {most}" if least and most else f"Under {most}" if most else f"{least} or more",
        f"band-{number}",
    )
    for number, (least, most) in enumerate(pairwise(_EDGES))
]
_MEAN = [Column("mean_seconds", "Mean")]


def time_in_queue(scope: Scope) -> Table:
    rows = [
        _by_band(scope, scope.place(queue.tracker, queue.label), queue.tracker, sums, "left", f"in {queue.name}")
        for queue, sums in _by_queue(scope, Counted.LEFT)
    ]
    return Table("Queue", BAND_COLUMNS, rows, _MEAN)


def time_to_close(scope: Scope) -> Table:
    sums = scope.tallies.sums(Counted.CLOSED_AFTER, [scope.period.whole])
    rows = [
        _by_band(scope, tracker.label, tracker, own, "was_closed")
        for tracker in scope.trackers.values()
        if (own := [each for each in sums if each.tracker == tracker.pk])
    ]
    return Table("Tracker", BAND_COLUMNS, rows, _MEAN)


def ttl_misses(scope: Scope) -> Table:
    rows = [
        Row(
            scope.place(queue.tracker, queue.label),
            [scope.count(only.items, queue.tracker, q=scope.during("missed", scope.period.whole, f"in {queue.name}"))],
            [queue.ttl],
        )
        for queue, (only,) in _by_queue(scope, Counted.MISSED_IN)
    ]
    rows.sort(key=lambda row: -row.counts[0].number)
    return Table("Queue", [Column("missed", "Missed its TTL", "bad")], rows, [Column("ttl_seconds", "TTL now")])


def _by_queue(scope: Scope, kind: Counted) -> Iterator[tuple[Queue, list[Sum]]]:
    """In the order of the workflows. Queues that have been deleted are left out."""
    found = defaultdict(list)
    for each in scope.tallies.sums(kind, [scope.period.whole]):
        found[each.queue].append(each)
    for pk in scope.trackers:
        yield from ((queue, found[queue.pk]) for queue in scope.access.catalog.queues_of[pk] if queue.pk in found)


def _by_band(scope: Scope, label: str, tracker: Tracker, sums: Iterable[Sum], field: str, *where: str) -> Row:
    bands = {each.detail: each for each in sums}
    counts = [
        scope.count(
            bands[number].items if number in bands else 0,
            tracker,
            q=scope.during(field, scope.period.whole, f"after {band.name}", *where),
        )
        for number, band in enumerate(BAND_COLUMNS)
    ]
    mean = sum(each.seconds for each in bands.values()) / sum(each.times for each in bands.values())
    return Row(label, counts, [timedelta(seconds=round(mean))])
