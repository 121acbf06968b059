"""Reading moves and missed TTLs out of a stretch of the feed."""

from tracker.common import sql
from tracker.models import Kind
from tracker.queries.events import RUNS

_MOVE = f"kind IN ('{Kind.TRANSITIONED}', '{Kind.REOPENED}')"

# History names queues, which may have been renamed since. So a closing is known by what follows it, and the
# item's own columns are believed before a name. OFFSET 0 keeps each of these a look-up for one item.
_ADD = f"""
    WITH run AS ({RUNS})
    INSERT INTO tracker_milestone (item, seq, at, "user", queue, missed, reopened, stayed, took, resolution)
    SELECT run.id, seq, at, coalesce(user_id, 0),
        coalesce(
            CASE
                WHEN entered IS NULL AND named IS NULL THEN (
                    SELECT id FROM tracker_queue WHERE tracker_id = item.tracker_id AND state = 'initial'
                )
                WHEN next IS NULL AND missed THEN queue_id
                WHEN next IS NULL THEN closed_from_id
            END,
            named, 0
        ),
        missed, kind = '{Kind.REOPENED}',
        CASE WHEN kind = '{Kind.TRANSITIONED}' THEN at - coalesce(entered, opened_at) END,
        CASE WHEN NOT missed AND coalesce(next = '{Kind.REOPENED}', closed_at IS NOT NULL) THEN at - coalesce((
            SELECT at FROM tracker_entry
            WHERE item_id = run.id AND seq <= entry.seq AND kind = '{Kind.REOPENED}' ORDER BY seq DESC LIMIT 1
        ), opened_at) END,
        CASE WHEN next IS NULL THEN coalesce(resolution_id, 0) ELSE 0 END
    FROM run, LATERAL (
        SELECT seq, at, user_id, kind, kind = '{Kind.OVERDUE}' AS missed,
            body::json -> 'data' ->> CASE kind WHEN '{Kind.OVERDUE}' THEN 'queue' ELSE 'from' END AS queue_name
        FROM tracker_entry
        WHERE item_id = run.id AND seq BETWEEN first AND last
            AND kind IN ('{Kind.TRANSITIONED}', '{Kind.REOPENED}', '{Kind.OVERDUE}')
        OFFSET 0
    ) entry, LATERAL (
        SELECT tracker_id, queue_id, closed_from_id, resolution_id, opened_at, closed_at
        FROM tracker_item WHERE id = run.id OFFSET 0
    ) item, LATERAL (
        SELECT (
            SELECT at FROM tracker_entry WHERE item_id = run.id AND seq < entry.seq AND {_MOVE}
            ORDER BY seq DESC LIMIT 1
        ) AS entered, (
            SELECT kind FROM tracker_entry WHERE item_id = run.id AND seq > entry.seq AND {_MOVE} ORDER BY seq LIMIT 1
        ) AS next, (
            SELECT id FROM tracker_queue WHERE tracker_id = item.tracker_id AND name = queue_name
        ) AS named
        OFFSET 0
    ) around
    WHERE last > 1
"""


def add(after: int, through: int) -> None:
    sql.run(_ADD, after, through)
