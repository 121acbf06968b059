"""Counts by span. Those received come from the intake alone, and the outcomes from the rows that keep them."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from tracker.common import sql
from tracker.models.ledger import SPAN

RECEIVED = "received"
OUTCOMES = ("created", "reissued", "reopened", "resent", "resolved", "suppressed", "rejected")

_LENGTH = f"interval '{SPAN.seconds} seconds'"
SPAN_OF_INTAKE = f"date_bin({_LENGTH}, at, 'epoch')"
# Whether all the alerts of a `span` were counted as they came.
IS_CHECKED = "span >= coalesce((SELECT max(until) FROM tracker_uncounted), '-infinity')"


def _within(column: str) -> str:
    return f"{column} >= span AND {column} < span + {_LENGTH}"


# All that is kept of the alerts of one `span`. OFFSET 0 holds each look-up to its index.
KEPT = f"""
    SELECT source, id, at, audience_ptr_id AS tracker_id, audience_id, outcome, alerts
    FROM tracker_tracker, LATERAL (
        SELECT 1 AS source, id, coalesce(arrived_at, received_at) AS at, outcome, 1 AS alerts, CASE
            WHEN builtin = '' THEN tracker_id ELSE (SELECT audience_id FROM tracker_item WHERE id = item_id)
        END AS audience_id
        FROM (
            SELECT * FROM tracker_alert
            WHERE tracker_id = audience_ptr_id AND {_within("received_at")} AND arrived_at IS NULL
            UNION ALL
            SELECT * FROM tracker_alert WHERE tracker_id + 0 = audience_ptr_id AND {_within("arrived_at")}
        ) alert
        -- One that was released stays counted as suppressed.
        WHERE NOT EXISTS (SELECT FROM tracker_suppressedalert WHERE id = alert.id)
        UNION ALL
        SELECT 2, id, received_at, 'suppressed', 1, tracker_id FROM tracker_suppressedalert
        WHERE tracker_id = audience_ptr_id AND {_within("received_at")}
        UNION ALL
        SELECT 3, id, received_at, outcome, cardinality(items), audience_id FROM tracker_trace
        WHERE tracker_id = audience_ptr_id AND {_within("received_at")}
        OFFSET 0
    ) own
    UNION ALL
    -- Those from before the counting began have only the name that they gave.
    SELECT 4, id, received_at, coalesce(addressed_id, audience_ptr_id, 0), coalesce(audience_id, audience_ptr_id, 0),
        'rejected', 1
    FROM tracker_rejectedalert LEFT JOIN tracker_tracker ON name = tracker
    WHERE {_within("received_at")} AND NOT on_release
"""

# For the spans of a table `unsettled`.
COUNTED_AFRESH = f"""
    SELECT span, counted.* FROM unsettled, LATERAL (
        SELECT tracker_id, audience_id, outcome, sum(alerts) AS alerts FROM ({KEPT}) kept GROUP BY 1, 2, 3
    ) counted
"""


@contextmanager
def reading() -> Iterator[None]:
    with sql.snapshot():
        avoid_compiling()
        yield


def avoid_compiling() -> None:
    """The planner cannot tell how little a span holds, and would spend a second on compiling."""
    sql.run("SET LOCAL jit = off")


def unsafe_counts(bounds: list[datetime]) -> list[tuple[int, int, int, str, int]]:
    """Between each two bounds: the place of the first, the ids of a tracker and an audience, an outcome, its count."""
    return sql.run(
        f"""
        WITH intake AS MATERIALIZED (
            SELECT {SPAN_OF_INTAKE} AS span, tracker_id, audience_id, sum(alerts) AS alerts
            FROM tracker_intake WHERE at >= %s AND at < %s GROUP BY 1, 2, 3
        ), unsettled AS (SELECT DISTINCT span FROM intake)
        SELECT width_bucket(span, %s::timestamptz[]) - 1, tracker_id, audience_id, outcome, sum(alerts)::bigint FROM (
            SELECT span, tracker_id, audience_id, outcome, alerts FROM tracker_alertcount
            WHERE span >= %s AND span < %s AND (outcome = '{RECEIVED}' OR span NOT IN (SELECT span FROM unsettled))
            UNION ALL SELECT span, tracker_id, audience_id, '{RECEIVED}', alerts FROM intake WHERE alerts > 0
            UNION ALL {COUNTED_AFRESH}
        ) counts GROUP BY 1, 2, 3, 4
        """,
        *(bounds[0], bounds[-1], bounds, bounds[0], bounds[-1]),
    )
