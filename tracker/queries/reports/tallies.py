"""Summing the tallies that a reader may see, over any spans of time."""

from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from tracker.access import Access
from tracker.common import sql
from tracker.models.reports import DAY, EPOCH, QUARTER, Counted, CountedOfKey
from tracker.queries.reports.periods import Span

TIMELESS = Span(EPOCH, EPOCH + DAY * QUARTER)
"""Holds slot 0, for what is tallied without a time."""
END_OF_TIME = EPOCH + 100_000 * DAY * QUARTER

# Ranking keys reads about this many tallies, and never fewer than the least for each audience and slot.
_RANKED_TALLIES, _LEAST_RANKED = 40_000, 20

_STRETCHES = "unnest(%s::int[], %s::int[], %s::bool[], %s::int[], %s::int[]) stretch (span, start, daily, low, high)"
_WITHIN = "daily = stretch.daily AND slot >= low AND slot < high"
_VISIBLE = "audience = ANY(%s::bigint[]) AND tracker = ANY(%s::bigint[])"


class Sum(NamedTuple):
    span: int
    tracker: int
    queue: int
    detail: int
    items: int
    """Each counts once in a span, however often this happened to it."""
    times: int
    seconds: float


class KeySum(NamedTuple):
    key: int
    resolution: int
    number: int


def slot_of(at: datetime) -> int:
    return (at - EPOCH) // QUARTER


def _stretches(spans: Sequence[Span]) -> Iterator[tuple[int, int, bool, int, int]]:
    """Each span as whole UTC days, and the quarters before and after those."""
    for number, span in enumerate(spans):
        start, end = slot_of(span.start), slot_of(span.end)
        first_day = min(-(-start // DAY) * DAY, end)
        last_day = max(end // DAY * DAY, first_day)
        for daily, low, high in (False, start, first_day), (True, first_day, last_day), (False, last_day, end):
            if low < high:
                yield number, start, daily, low, high


def _arrays(spans: Sequence[Span]) -> list[str]:
    stretches = list(_stretches(spans))
    return [sql.array(each[column] for each in stretches) for column in range(5)]


class Tallies:
    def __init__(self, access: Access, trackers: Collection[int]) -> None:
        self._audiences = {each for each, queue in access.places if queue.tracker_id in trackers}
        self._visible = sql.array(self._audiences), sql.array(trackers)

    def sums(self, kind: Counted, spans: Sequence[Span]) -> list[Sum]:
        rows = sql.run(
            f"""
            SELECT span, tracker, queue, detail, sum(items)::bigint, sum(times)::bigint, sum(seconds)
            FROM {_STRETCHES}, LATERAL (
                SELECT tracker, queue, detail, coalesce(sum(count) FILTER (WHERE previous < start), 0) AS items,
                    sum(count) AS times, sum(seconds) AS seconds
                FROM tracker_tally WHERE kind = {kind} AND {_WITHIN} AND {_VISIBLE} GROUP BY 1, 2, 3
            ) tally GROUP BY 1, 2, 3, 4
            """,
            *_arrays(spans),
            *self._visible,
        )
        return [Sum(*row) for row in rows]

    def items(self, kind: Counted, spans: Sequence[Span]) -> list[int]:
        """For each span, over all trackers."""
        totals = [0] * len(spans)
        for each in self.sums(kind, spans):
            totals[each.span] += each.items
        return totals

    def of_keys(self, kind: CountedOfKey, keys: Collection[int], span: Span) -> list[KeySum]:
        rows = sql.run(
            f"""
            SELECT id, resolution, sum(count)::bigint FROM unnest(%s::bigint[]) id, {_STRETCHES}, LATERAL (
                SELECT resolution, count FROM tracker_keytally
                WHERE key = id AND kind = {kind} AND {_WITHIN} AND (audience + 0) = ANY(%s::bigint[]) OFFSET 0
            ) tally GROUP BY 1, 2
            """,
            sql.array(keys),
            *_arrays([span]),
            self._visible[0],
        )
        return [KeySum(*row) for row in rows]

    def likely_noisiest(self, span: Span, most: int) -> list[int]:
        """Keys, by their alerts in the slots in which they were among the noisiest. Summing all would be too slow."""
        # One step along the index for each audience and slot that has any alerts.
        places = sql.run(
            f"""
            WITH RECURSIVE place (audience, daily, slot, high) AS (
                SELECT audience, daily, low - 1, high FROM unnest(%s::bigint[]) audience, {_STRETCHES}
                UNION ALL
                SELECT audience, daily, (
                    SELECT slot FROM tracker_keytally
                    WHERE kind = {CountedOfKey.ALERTS} AND audience = place.audience AND daily = place.daily
                        AND slot > place.slot AND slot < high ORDER BY slot LIMIT 1
                ), high FROM place WHERE slot IS NOT NULL
            )
            SELECT audience, daily, slot FROM (
                SELECT *, min(slot) OVER (PARTITION BY audience, daily, high) AS before FROM place
            ) found WHERE slot > before
            """,
            self._visible[0],
            *_arrays([span]),
        )
        rows = sql.run(
            f"""
            SELECT key FROM unnest(%s::bigint[], %s::bool[], %s::int[]) place (audience, daily, slot), LATERAL (
                SELECT key, count FROM tracker_keytally
                WHERE kind = {CountedOfKey.ALERTS} AND audience = place.audience AND daily = place.daily
                    AND slot = place.slot AND tracker = ANY(%s::bigint[])
                ORDER BY count DESC LIMIT %s
            ) top GROUP BY key ORDER BY sum(count) DESC, key LIMIT %s
            """,
            *(sql.array(place[column] for place in places) for column in range(3)),
            self._visible[1],
            max(_RANKED_TALLIES // max(len(places), 1), _LEAST_RANKED),
            most,
        )
        return [key for (key,) in rows]
