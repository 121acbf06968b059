"""The episodes that a tracker has heard of."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from tracker.actions.alertmanager.notices import Notice
from tracker.common import exactjson, sql
from tracker.models import Tracker


class Known(NamedTuple):
    fingerprint: str
    started_at: datetime
    item: int | None
    resolved_at: datetime | None
    item_is_open: bool = False
    superseded: bool = False
    """Whether a later episode is on the same item."""


def lock(tracker: Tracker) -> None:
    """Take a tracker's deliveries in turn: a new episode has no row to lock, and a pair of senders repeats it."""
    sql.run("SELECT pg_advisory_xact_lock(hashtext('episodes'), hashtext(%s))", str(tracker.pk))


def up_to(tracker: Tracker, notices: list[Notice]) -> list[Known | None]:
    """For each notice, its own episode, or else the last of its fingerprint before it."""
    return _last(tracker, notices, "<=")


def newest_after(tracker: Tracker, notices: list[Notice]) -> list[Known | None]:
    return _last(tracker, notices, ">")


def _last(tracker: Tracker, notices: list[Notice], comparison: str) -> list[Known | None]:
    rows = sql.run(
        f"""
        SELECT known.fingerprint, known.started_at, known.item_id, known.resolved_at,
            (SELECT closed_at IS NULL FROM tracker_item WHERE id = known.item_id) IS TRUE,
            (
                SELECT true FROM tracker_episode
                WHERE (tracker_id, fingerprint, item_id) = (known.tracker_id, known.fingerprint, known.item_id)
                    AND started_at > known.started_at
                LIMIT 1
            ) IS TRUE
        FROM json_array_elements(%s::json) WITH ORDINALITY notice (episode, place)
        LEFT JOIN LATERAL (
            SELECT * FROM tracker_episode
            WHERE tracker_id = %s AND fingerprint = episode ->> 0
                AND started_at {comparison} (episode ->> 1)::timestamptz
            ORDER BY started_at DESC LIMIT 1
        ) known ON true
        ORDER BY place
        """,
        exactjson.dumps([notice.episode for notice in notices]),
        tracker.pk,
    )
    return [Known(*row) if row[0] else None for row in rows]


def save(tracker: Tracker, episodes: Iterable[Known]) -> None:
    if rows := list({each[:2]: each[:4] for each in episodes}.values()):
        sql.run(
            """
            INSERT INTO tracker_episode (tracker_id, fingerprint, started_at, item_id, resolved_at)
            SELECT %s, given ->> 0, (given ->> 1)::timestamptz, (given ->> 2)::bigint, (given ->> 3)::timestamptz
            FROM json_array_elements(%s::json) given
            ON CONFLICT (tracker_id, fingerprint, started_at)
            DO UPDATE SET item_id = excluded.item_id, resolved_at = excluded.resolved_at
            """,
            tracker.pk,
            exactjson.dumps(rows),
        )
