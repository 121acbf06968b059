"""Writes that decide nothing: numbering the feed, folding counts, indexing text."""

from collections.abc import Iterable

from django.db import transaction

from tracker.common import exactjson, sql, words

# A tsvector holds at most a megabyte.
MAX_WORDS = 2000


@transaction.atomic
def number_changes() -> None:
    """Give committed changes their positions. One numberer at a time makes positions follow commit order."""
    sql.lock(sql.Lock.FEED)
    sql.run(
        """
        UPDATE tracker_change SET position = numbered.position
        FROM (
            SELECT id, row_number() OVER (ORDER BY id)
                + (SELECT coalesce(max(position), 0) FROM tracker_change WHERE position IS NOT NULL) AS position
            FROM tracker_change WHERE position IS NULL
        ) numbered
        WHERE tracker_change.id = numbered.id AND tracker_change.position IS NULL
        """
    )


def fold_counts() -> None:
    """Replace each queue's deltas by their sum."""
    sql.run(
        """
        WITH folded AS (
            DELETE FROM tracker_queuecount WHERE id IN (
                SELECT id FROM tracker_queuecount WHERE (audience_id, queue_id) IN (
                    SELECT audience_id, queue_id FROM tracker_queuecount GROUP BY 1, 2 HAVING count(*) > 1
                ) FOR UPDATE SKIP LOCKED
            ) RETURNING audience_id, queue_id, delta, snoozed
        )
        INSERT INTO tracker_queuecount (audience_id, queue_id, delta, snoozed)
        SELECT audience_id, queue_id, sum(delta), sum(snoozed) FROM folded
        GROUP BY 1, 2 HAVING sum(delta) <> 0 OR sum(snoozed) <> 0
        """
    )


def add_words(texts: dict[int, str]) -> None:
    """Let search find locked items by more text."""
    if texts:
        sql.run(
            """
            UPDATE tracker_itemwords SET words = words || added.value::tsvector
            FROM json_each_text(%s::json) added
            WHERE item_id = added.key::bigint AND item_id = ANY(%s::bigint[])
                AND length(words) < %s AND length(words || added.value::tsvector) > length(words)
            """,
            exactjson.dumps({item_id: words.vector(text) for item_id, text in texts.items()}),
            sql.array(texts),
            MAX_WORDS,
        )


def remove_words(item_id: int, text: str, remaining: Iterable[str]) -> None:
    """Stop search finding a locked item by the words of `text`, apart from those that its remaining texts have."""
    gone = set(words.vector(text).split()).difference(*(words.vector(each).split() for each in remaining))
    sql.run(
        "UPDATE tracker_itemwords SET words = ts_delete(words, %s::text[]) WHERE item_id = %s", sorted(gone), item_id
    )
