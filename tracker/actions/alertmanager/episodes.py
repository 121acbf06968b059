"""The episodes that a tracker has heard of."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from tracker.actions.alertmanager.notices import Notice
from tracker.actions.ingest import Outcome, Result
from tracker.common import exactjson, sql
from tracker.models import Tracker


class Known(NamedTuple):
    fingerprint: str
    started_at: datetime
    item: int | None
    resolved_at: datetime | None
    suppressed: int | None = None
    held_by: int | None = None
    item_is_open: bool = False
    superseded: bool = False
    """Whether a later episode is on the same item."""


class End(NamedTuple):
    """What an item's history says of an episode that is over."""

    item: int
    started_at: datetime
    ended_at: datetime | None


def lock(tracker: Tracker) -> None:
    """Wait for the tracker's deliveries, and hold back new ones."""
    sql.run(locking(tracker))


def locking(tracker: Tracker, *, shared: bool = False) -> str:
    function = "pg_advisory_xact_lock_shared" if shared else "pg_advisory_xact_lock"
    return f"SELECT {function}(hashtext('episodes'), hashtext('{tracker.pk:d}'))"


def up_to(tracker: Tracker, notices: list[Notice]) -> list[Known | None]:
    """For each notice, its own episode, or else the last of its fingerprint before it."""
    return _last(tracker, notices, "<=")[0]


def around(tracker: Tracker, notices: list[Notice]) -> list[tuple[Known | None, Known | None]]:
    """For each notice, what `up_to` gives, and the newest episode of its fingerprint after it."""
    return list(zip(*_last(tracker, notices, "<=", ">"), strict=True))


def _last(tracker: Tracker, notices: list[Notice], *comparisons: str) -> list[list[Known | None]]:
    """No other delivery changes these episodes until the transaction ends."""
    found: list[list[Known | None]] = [[None] * len(notices) for _ in comparisons]
    unheard_of = _hold(tracker, {notice.fingerprint for notice in notices})
    asked = [(*notice.episode, place) for place, notice in enumerate(notices) if notice.fingerprint not in unheard_of]
    if asked:
        query = " UNION ALL ".join(_query(side, comparison) for side, comparison in enumerate(comparisons))
        for *known, side, place in sql.run(query, *(exactjson.dumps(asked), tracker.pk) * len(comparisons)):
            found[side][place] = Known(*known)
    return found


def _hold(tracker: Tracker, fingerprints: set[str]) -> set[str]:
    """Lock them in order, since a pair of senders delivers the same ones at once. Returns those that are new."""
    rows = sql.run(
        """
        INSERT INTO tracker_fingerprint (tracker_id, fingerprint) SELECT %s, jsonb_array_elements_text(%s::jsonb)
        ON CONFLICT (tracker_id, fingerprint) DO UPDATE SET tracker_id = excluded.tracker_id WHERE false
        RETURNING fingerprint
        """,
        tracker.pk,
        exactjson.dumps(sorted(fingerprints)),
    )
    return {fingerprint for (fingerprint,) in rows}


def _query(side: int, comparison: str) -> str:
    return f"""
        SELECT known.fingerprint, known.started_at, known.item_id, known.resolved_at,
            known.suppressed_id, known.held_by_id,
            (SELECT closed_at IS NULL FROM tracker_item WHERE id = known.item_id) IS TRUE,
            (
                SELECT true FROM tracker_episode
                WHERE (tracker_id, fingerprint, item_id) = (known.tracker_id, known.fingerprint, known.item_id)
                    AND started_at > known.started_at
                LIMIT 1
            ) IS TRUE,
            {side}, (episode -> 2)::int
        FROM jsonb_array_elements(%s::jsonb) episode, LATERAL (
            SELECT * FROM tracker_episode
            WHERE tracker_id = %s AND fingerprint = episode ->> 0
                AND started_at {comparison} (episode ->> 1)::timestamptz
            ORDER BY started_at DESC LIMIT 1
        ) known
        """


def save(
    tracker: Tracker, episodes: Iterable[Known], answered: Iterable[tuple[Notice, Result]], sender: str, at: datetime
) -> None:
    """Store the episodes, and a trace of the notices that left no alert."""
    traces = [
        (result.outcome, notice.fingerprint, result.item)
        for notice, result in answered
        if result.outcome in (Outcome.RESENT, Outcome.RESOLVED)
    ]
    sql.run(
        """
        WITH traced AS (
            INSERT INTO tracker_trace (received_at, tracker_id, audience_id, sender, outcome, names, items)
            SELECT %s, %s, %s, %s, sent ->> 0, array_agg(sent ->> 1), array_agg((sent ->> 2)::bigint)
            FROM jsonb_array_elements(%s::jsonb) sent GROUP BY sent ->> 0
        )
        INSERT INTO tracker_episode (
            tracker_id, fingerprint, started_at, item_id, resolved_at, suppressed_id, held_by_id
        )
        SELECT %s, given ->> 0, (given ->> 1)::timestamptz, (given ->> 2)::bigint, (given ->> 3)::timestamptz,
            (given ->> 4)::bigint, (given ->> 5)::bigint
        FROM jsonb_array_elements(%s::jsonb) given
        ON CONFLICT (tracker_id, fingerprint, started_at)
        DO UPDATE SET item_id = excluded.item_id, resolved_at = excluded.resolved_at,
            suppressed_id = excluded.suppressed_id, held_by_id = excluded.held_by_id
        """,
        *(at, tracker.pk, tracker.pk, sender, exactjson.dumps(traces)),
        tracker.pk,
        exactjson.dumps(list({each[:2]: each[:6] for each in episodes}.values())),
    )


def released(items: dict[int, int | None]) -> dict[int, End]:
    """Tie episodes to the items that their suppressed alerts went to. Returns, by alert, those that are over."""
    rows = sql.run(
        """
        UPDATE tracker_episode
        SET item_id = coalesce(new.value::bigint, item_id), suppressed_id = NULL, held_by_id = NULL
        FROM json_each_text(%s::json) new WHERE suppressed_id = new.key::bigint AND suppressed_id = ANY(%s::bigint[])
        RETURNING new.key::bigint, item_id, started_at, resolved_at
        """,
        exactjson.dumps(items),
        sql.array(items),
    )
    return {alert_id: End(*end) for alert_id, *end in rows if end[-1]}
