"""What came in and went out, and what is still there."""

from collections.abc import Sequence
from itertools import pairwise

from tracker.common import clock
from tracker.models.reports import BANDS, EPOCH, QUARTER, Counted
from tracker.queries.lists import Counts
from tracker.queries.reports.durations import BAND_COLUMNS
from tracker.queries.reports.periods import Span
from tracker.queries.reports.scope import Scope
from tracker.queries.reports.shapes import Column, Count, Row, Table
from tracker.queries.reports.tallies import slot_of

_FLOWS = [
    Column("opened", "Opened"),
    Column("reopened", "Reopened", "warn", stacks=True),
    Column("closed", "Closed", "idle"),
]
OPEN_NOW = Column("open", "Open now")


def flow(scope: Scope) -> Table:
    return Table(scope.period.step.capitalize(), _FLOWS, _flows(scope, scope.period.bars()))


def totals(scope: Scope) -> list[tuple[Column, Count]]:
    """For the whole period, in which an item counts once even if it is on several bars."""
    whole = scope.period.whole
    (row,), (missed,) = _flows(scope, [whole]), scope.tallies.items(Counted.MISSED, [whole])
    by_queue = Counts().by_queue(scope.access)
    queues = (queue for pk in scope.trackers for queue in scope.access.catalog.queues_of[pk] if not queue.is_final)
    return [
        *zip(_FLOWS, row.counts, strict=True),
        (Column("missed", "Missed a TTL", "bad"), scope.count(missed, q=scope.during("missed", whole))),
        (OPEN_NOW, scope.count(sum(by_queue[queue.pk] for queue in queues), state="open")),
    ]


def _flows(scope: Scope, spans: Sequence[Span]) -> list[Row]:
    kinds = Counted.OPENED, Counted.REOPENED, Counted.CLOSED
    numbers = zip(spans, *(scope.tallies.items(kind, spans) for kind in kinds), strict=True)
    return [
        Row(
            span.label,
            [
                scope.count(opened, q=scope.between("opened", span)),
                scope.count(reopened, q=scope.during("reopened", span)),
                scope.count(closed, q=scope.during("was_closed", span)),
            ],
            starts=span.start,
        )
        for span, opened, reopened, closed in numbers
    ]


def backlog(scope: Scope) -> Table:
    """Ages are measured from the nearest quarter of an hour."""
    now = EPOCH + slot_of(clock.now() + QUARTER / 2) * QUARTER
    edges = [now + BANDS[-1], *(now - start for start in BANDS), EPOCH]
    spans = [Span(start, end) for end, start in pairwise(edges)]
    rows = []
    for band, span, number in zip(BAND_COLUMNS, spans, scope.tallies.items(Counted.STILL_OPEN, spans), strict=True):
        bounds = [(">=", span.start), ("<", span.end)]
        q = " ".join(f"opened{operator}{scope.instant(at)}" for operator, at in bounds if at in edges[1:-1])
        rows.append(Row(band.title, [scope.count(number, state="open", q=q)]))
    return Table("Age", [OPEN_NOW], rows)
