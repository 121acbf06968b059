"""Work that waits: deliveries, and changes that the feed's followers have yet to read."""

from typing import NamedTuple

from tracker.common import clock, sql
from tracker.queries.status.checks import Check

MOST_DELAY_SECONDS = 60


class Outbox(NamedTuple):
    waiting: int
    retrying: int
    failed: int
    delay_seconds: int


def unsafe_outbox() -> Outbox:
    ((waiting, retrying, failed, first_due),) = sql.run(
        """
        SELECT count(*) FILTER (WHERE error = ''), count(*) FILTER (WHERE error <> ''),
            (SELECT count(*) FROM tracker_delivery WHERE state = 'failed'), min(due_at)
        FROM tracker_delivery WHERE state = 'waiting'
        """
    )
    return Outbox(waiting, retrying, failed, max(int((clock.now() - first_due).total_seconds()), 0) if first_due else 0)


def check_outbox(outbox: Outbox) -> Check:
    detail = f"{outbox.waiting:,} waiting, {outbox.retrying:,} to be tried again, {outbox.failed:,} given up."
    if is_stuck := outbox.delay_seconds > MOST_DELAY_SECONDS:
        detail += f" One has been due for {outbox.delay_seconds:,} s."
    return Check("outbox", "Outbox", not (is_stuck or outbox.failed), detail)


def unsafe_followers() -> dict[str, int]:
    """How many changes each is behind, with those that are committed and have no position yet."""
    return dict(
        sql.run(
            """
            SELECT name, newest - coalesce(reached, 0) + unnumbered FROM (
                VALUES ('notifications', (SELECT max(position) FROM tracker_bookmark)),
                    ('reports', (SELECT max(position) FROM tracker_tallied)),
                    ('seals', (SELECT position FROM tracker_seal ORDER BY number DESC LIMIT 1))
            ) follower (name, reached),
            (SELECT coalesce(max(position), 0) FROM tracker_change WHERE position IS NOT NULL) feed (newest),
            (SELECT count(*) FROM tracker_change WHERE position IS NULL) fresh (unnumbered)
            """
        )
    )
