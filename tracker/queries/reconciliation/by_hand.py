"""Items that people made. They have no alert, and so stand beside the sum and not in it."""

from datetime import datetime
from typing import Any

from tracker.access import Access
from tracker.common import sql

BY_HAND = "by_hand"

_MADE = "FROM tracker_item WHERE created_by_id IS NOT NULL AND opened_at >= %s AND opened_at < %s"


def unsafe_counts(bounds: list[datetime]) -> list[tuple[int, int, int, str, int]]:
    """In the form of `spans.unsafe_counts`."""
    return sql.run(
        f"""
        SELECT width_bucket(opened_at, %s::timestamptz[]) - 1, tracker_id, audience_id, '{BY_HAND}', count(*)
        {_MADE} GROUP BY 1, 2, 3
        """,
        *(bounds, bounds[0], bounds[-1]),
    )


def newest(access: Access, tracker_id: int, start: datetime, end: datetime, before: tuple, most: int) -> list[Any]:
    """In the form of a page of alerts."""
    return sql.run(
        f"""
        SELECT opened_at, 0, id, 0, '{BY_HAND}', (SELECT username FROM auth_user WHERE id = created_by_id),
            id, NULL, sym, summary, NULL, NULL
        {_MADE} AND tracker_id = %s AND audience_id = ANY(%s::bigint[]) AND (opened_at, 0, id, 0) < (%s, %s, %s, %s)
        ORDER BY opened_at DESC, id DESC LIMIT %s
        """,
        *(start, end, tracker_id, sql.array(access.audiences), *before, most),
    )
