"""How many alerts an item got in each stretch of its life, at the same cost however many it got."""

from datetime import UTC, datetime, timedelta
from itertools import pairwise
from typing import NamedTuple
from zoneinfo import ZoneInfo

from tracker.common import sql
from tracker.models import Item

MOST_STRETCHES = 30

_SPANS = [
    *(timedelta(seconds=each) for each in (1, 5, 15)),
    *(timedelta(minutes=each) for each in (1, 5, 15, 30)),
    *(timedelta(hours=each) for each in (1, 3, 6, 12)),
    *(timedelta(days=each) for each in (1, 2, 7, 28, 91, 364)),
]

# An item's times never run backwards, so halving finds its last entry before each edge. The last alert up to that
# entry is a reissue, which says how many there had been, or else the first.
_ALERTS_BEFORE = """
    WITH RECURSIVE halved (edge, low, high) AS (
        SELECT edge, 0::bigint, %s::bigint + 1 FROM unnest(%s::timestamptz[]) edge
        UNION ALL
        SELECT edge, CASE WHEN is_before THEN middle ELSE low END, CASE WHEN is_before THEN high ELSE middle END
        FROM halved, LATERAL (
            SELECT seq AS middle, at < edge AS is_before FROM tracker_entry
            WHERE item_id = %s AND seq = (low + high) / 2 OFFSET 0
        ) probe WHERE high - low > 1
    )
    SELECT coalesce((
        SELECT coalesce((body::json #>> '{data,issue_count}')::bigint, 1) FROM tracker_entry
        WHERE item_id = %s AND seq <= low AND kind IN ('created', 'reissued') ORDER BY seq DESC LIMIT 1
    ), 0) FROM halved WHERE high - low = 1 ORDER BY edge
"""


class Stretch(NamedTuple):
    start: datetime
    alerts: int


def of_item(item: Item, zone: ZoneInfo) -> tuple[timedelta, list[Stretch]]:
    """From its first alert to its last, in equal spans that begin at round times in this zone."""
    if item.last_alert_at is None:
        return _SPANS[0], []
    first, last = item.opened_at, max(item.opened_at, item.last_alert_at)
    span = next((each for each in _SPANS if (last - first) / each < MOST_STRETCHES - 1), _SPANS[-1])
    midnight = first.astimezone(zone).replace(hour=0, minute=0, second=0, microsecond=0)
    # Days follow the zone's clock through its changes, and shorter spans the time that passes.
    origin = midnight if span.days else midnight.astimezone(UTC)
    starts = [origin + (first.astimezone(origin.tzinfo) - origin) // span * span]
    while starts[-1] + span <= last:
        starts.append(starts[-1] + span)
    before = [count for (count,) in sql.run(_ALERTS_BEFORE, item.revision, starts[1:], item.pk, item.pk)]
    counts = (later - earlier for earlier, later in pairwise([0, *before, item.issue_count]))
    return span, [Stretch(start.astimezone(zone), count) for start, count in zip(starts, counts, strict=True)]
