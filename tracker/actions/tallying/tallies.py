"""Adding a stretch of the feed to the tallies, in one statement. Its milestones are already stored.

No two of its parts are joined to each other, since the planner cannot tell how many rows they hold.
"""

from tracker.common import sql
from tracker.models import Kind, Severity
from tracker.models.reports import BANDS, DAY, QUARTER, Counted, CountedOfKey, Holding
from tracker.queries.events import RUNS


def _slot(at: str) -> str:
    return f"floor(date_part('epoch', {at}) / {QUARTER.seconds})::int"


def _band(duration: str) -> str:
    starts = ",".join(f"{start.total_seconds():.0f}s" for start in BANDS)
    return f"width_bucket({duration}, '{{{starts}}}'::interval[])"


def _of_milestones(kind: Counted, where: str, *, queue: str = "0", detail: str = "0", duration: str = "") -> str:
    """Those that meet the condition, each with the slot of the last one like it. `#` stands for the milestone."""

    def of(row: str, text: str) -> str:
        return text.replace("#", f"{row}.")

    seconds = f"date_part('epoch', {duration})" if duration else "0"
    return f"""
        SELECT {kind}, slot, audience_id, tracker_id, {of("passed", f"{queue}, {detail}")}, coalesce((
            SELECT {_slot("earlier.at")} FROM tracker_milestone earlier
            WHERE earlier.item = passed.item AND earlier.seq < passed.seq AND {of("earlier", where)}
                AND ({of("earlier", f"{queue}, {detail}")}) = ({of("passed", f"{queue}, {detail}")})
            ORDER BY seq DESC LIMIT 1
        ), -1), 1, {of("passed", seconds)}
        FROM passed WHERE {of("passed", where)}
    """


_CLOSES, _LEAVES = "#took IS NOT NULL", "#stayed IS NOT NULL"
_OF_MILESTONES = " UNION ALL ".join(
    [
        _of_milestones(Counted.REOPENED, "#reopened"),
        _of_milestones(Counted.CLOSED, _CLOSES),
        _of_milestones(Counted.CLOSED_AFTER, _CLOSES, detail=_band("#took"), duration="#took"),
        _of_milestones(Counted.CLOSED_BY, _CLOSES, detail='#"user"'),
        _of_milestones(Counted.LEFT, _LEAVES, queue="#queue", detail=_band("#stayed"), duration="#stayed"),
        _of_milestones(Counted.MISSED, "#missed"),
        _of_milestones(Counted.MISSED_IN, "#missed", queue="#queue"),
    ]
)

_TOUCHED = f"""
    touched AS MATERIALIZED (
        SELECT * FROM ({RUNS} ORDER BY id) run, LATERAL (
            SELECT audience_id, tracker_id, {_slot("opened_at")} AS opened, last_alert_at IS NOT NULL AS alerted,
                hashtextextended(tracker_id || ' ' || length(sym) || ' ' || sym || alertkey, 0) AS key,
                CASE WHEN closed_at IS NULL THEN coalesce(
                    assignee_user_id, -assignee_group_id,
                    CASE WHEN severity >= {Severity.HIGH} THEN {Holding.URGENT} END
                ) END AS holder
            FROM tracker_item WHERE id = run.id OFFSET 0
        ) item
    ), passed AS MATERIALIZED (
        SELECT audience_id, tracker_id, opened, key, milestone.*, {_slot("at")} AS slot,
            reopened::int - (took IS NOT NULL)::int AS opens
        FROM touched, LATERAL (
            SELECT * FROM tracker_milestone WHERE item = touched.id AND seq BETWEEN first AND last OFFSET 0
        ) milestone WHERE last > 1
    )
"""

# Who holds an item is read from the item, so it does not matter which kinds of entry change that.
_HOLDINGS = """
    handed AS MATERIALIZED (
        SELECT id, audience_id, tracker_id, holder, was FROM touched, LATERAL (
            SELECT CASE WHEN first > 1 THEN (SELECT holder FROM tracker_holding WHERE item_id = touched.id) END AS was
            OFFSET 0
        ) known WHERE holder IS DISTINCT FROM was
    ), released AS (
        DELETE FROM tracker_holding WHERE item_id = ANY(ARRAY(SELECT id FROM handed WHERE holder IS NULL))
    ), held AS (
        INSERT INTO tracker_holding (item_id, holder) SELECT id, holder FROM handed WHERE holder IS NOT NULL
        ON CONFLICT (item_id) DO UPDATE SET holder = excluded.holder
    )
"""

_BOTH_GRAINS = f"LATERAL (VALUES (false, at), (true, at / {DAY} * {DAY})) grain (daily, slot) WHERE daily OR at > 0"

_ITEMS = f"""
    counted (kind, at, audience, tracker, queue, detail, previous, count, seconds) AS (
        SELECT kind, opened, audience_id, tracker_id, 0, 0, -1, count, 0 FROM (
            SELECT opened, audience_id, tracker_id, count(*) FROM touched WHERE first = 1 GROUP BY 1, 2, 3
        ) new, (VALUES ({Counted.OPENED}), ({Counted.STILL_OPEN})) kinds (kind)
        UNION ALL
        SELECT {Counted.STILL_OPEN}, opened, audience_id, tracker_id, 0, 0, -1, opens, 0 FROM passed WHERE opens <> 0
        UNION ALL
        SELECT {Counted.HELD}, 0, audience_id, tracker_id, 0, who, -1, count, 0
        FROM handed, LATERAL (VALUES (holder, 1), (was, -1)) change (who, count) WHERE who <> {Holding.URGENT}
        UNION ALL {_OF_MILESTONES}
    ), tallied AS (
        INSERT INTO tracker_tally AS tally
            (kind, daily, slot, audience, tracker, queue, detail, previous, count, seconds)
        SELECT kind, daily, slot, audience, tracker, queue, detail, previous, sum(count), sum(seconds)
        FROM counted, {_BOTH_GRAINS} GROUP BY 1, 2, 3, 4, 5, 6, 7, 8
        ON CONFLICT (kind, daily, slot, audience, tracker, queue, detail, previous)
        DO UPDATE SET count = tally.count + excluded.count, seconds = tally.seconds + excluded.seconds
    )
"""

_KEYS = f"""
    sighted AS (
        SELECT key, id, audience_id, tracker_id, opened AS slot, alerted::int AS alerts, 1 AS opens
        FROM touched WHERE first = 1
        UNION ALL
        SELECT key, id, audience_id, tracker_id, slot, alerts, 0 FROM touched, LATERAL (
            SELECT {_slot("at")} AS slot, count(*) AS alerts FROM tracker_entry
            WHERE item_id = touched.id AND seq BETWEEN first AND last AND kind = '{Kind.REISSUED}' GROUP BY 1
        ) reissues WHERE last > 1
    ), judged AS MATERIALIZED (
        SELECT *, (SELECT repeated FROM tracker_key WHERE id = key) AS had_repeated,
            count(*) OVER alike > 1 AS repeats, row_number() OVER alike = 1 AS leads
        FROM sighted WINDOW alike AS (PARTITION BY key)
    ), noted AS (
        INSERT INTO tracker_key (id, first_id, repeated)
        SELECT key, id, repeats FROM judged WHERE had_repeated IS NULL AND leads
    ), repeating AS (
        UPDATE tracker_key SET repeated = true
        WHERE id = ANY(ARRAY(SELECT key FROM judged WHERE NOT had_repeated)) RETURNING id, first_id
    ), due AS (
        SELECT key, audience_id, tracker_id, slot, alerts, opens FROM judged WHERE repeats OR had_repeated IS NOT NULL
        UNION ALL
        SELECT repeating.id, first.*, 1 FROM repeating, LATERAL (
            SELECT audience_id, tracker_id, {_slot("opened_at")}, (last_alert_at IS NOT NULL)::int
            FROM tracker_item WHERE id = first_id OFFSET 0
        ) first
    ), counted_of_keys (key, kind, at, audience, tracker, resolution, count) AS (
        SELECT key, {CountedOfKey.ALERTS}, slot, audience_id, tracker_id, 0, alerts FROM due WHERE alerts > 0
        UNION ALL
        SELECT key, {CountedOfKey.STILL_OPEN}, 0, audience_id, tracker_id, 0, opens FROM due WHERE opens <> 0
        UNION ALL
        SELECT key, {CountedOfKey.STILL_OPEN}, 0, audience_id, tracker_id, 0, opens FROM passed WHERE opens <> 0
        UNION ALL
        SELECT key, {CountedOfKey.STILL_CLOSED}, slot, audience_id, tracker_id, resolution, 1
        FROM passed WHERE took IS NOT NULL
        UNION ALL
        SELECT key, {CountedOfKey.STILL_CLOSED}, undone.slot, audience_id, tracker_id, undone.resolution, -1
        FROM passed, LATERAL (
            SELECT {_slot("at")} AS slot, resolution FROM tracker_milestone
            WHERE item = passed.item AND seq < passed.seq AND took IS NOT NULL ORDER BY seq DESC LIMIT 1
        ) undone WHERE reopened
    )
"""

_ADD = f"""
    WITH {_TOUCHED}, {_HOLDINGS}, {_ITEMS}, {_KEYS}
    INSERT INTO tracker_keytally AS tally (key, kind, daily, slot, audience, tracker, resolution, count)
    SELECT key, kind, daily, slot, audience, tracker, resolution, sum(count)
    FROM counted_of_keys, {_BOTH_GRAINS} GROUP BY 1, 2, 3, 4, 5, 6, 7 HAVING sum(count) <> 0
    ON CONFLICT (key, kind, daily, slot, audience, resolution) DO UPDATE SET count = tally.count + excluded.count
"""


def add(after: int, through: int) -> None:
    sql.run(_ADD, after, through)
