"""Writes that decide nothing: numbering the feed, folding counts, indexing text."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from django.db import transaction

from tracker.common import exactjson, sql, words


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


def _append(column: str, most_bytes: int, texts: Iterable[tuple[int, str]]) -> None:
    """Each text comes with its item's id. One item's go in one after the other."""
    rounds: defaultdict[int, dict[int, str]] = defaultdict(dict)
    seen: Counter[int] = Counter()
    for item_id, text in texts:
        rounds[seen[item_id]][item_id] = text
        seen[item_id] += 1
    for taken in rounds.values():
        _append_once(column, most_bytes, taken)


def _append_once(column: str, most_bytes: int, texts: dict[int, str]) -> None:
    # Bulk work gives thousands of items the same text.
    lines = {text: words.line(text, most_bytes) for text in set(texts.values())}
    places = {text: place for place, text in enumerate(lines, 1)}
    sql.run(
        f"""
        UPDATE tracker_itemwords SET ({column}, words) = (
            SELECT {column} || line, words || line::tsvector
            FROM (SELECT CASE WHEN octet_length({column}) < %s THEN new.line ELSE ' {words.CUT} ' END) fitting (line)
        )
        FROM unnest(%s::bigint[], %s::int[]) given (id, place)
            JOIN unnest(%s::text[]) WITH ORDINALITY new (line, place) USING (place)
        WHERE item_id = given.id AND item_id = ANY(%s::bigint[]) AND strpos({column}, new.line) = 0
        """,
        most_bytes,
        sql.array(texts),
        sql.array(map(places.__getitem__, texts.values())),
        list(lines.values()),
        sql.array(texts),
    )


def add_words(texts: Iterable[tuple[int, str]]) -> None:
    """Let search find locked items by what people put in edits and forms."""
    _append("added", words.ADDED_BYTES, texts)


def add_comment_words(texts: Iterable[tuple[int, str]]) -> None:
    _append("comments", words.COMMENT_BYTES, texts)


def set_comment_words(item_id: int, texts: Iterable[str]) -> None:
    """Have search find a locked item by these comments, and no longer by any other."""
    line = words.line(words.apart(texts), words.COMMENT_BYTES)
    sql.run(
        """
        UPDATE tracker_itemwords
        SET comments = line, words = concat(names, summary, payload, line, added, earlier)::tsvector
        FROM (SELECT %s::text) new (line) WHERE item_id = %s
        """,
        line,
        item_id,
    )


def replace_words(said: dict[int, words.Lines]) -> None:
    """Have search find locked items by their new summaries and payloads, and still by the first ones replaced."""
    if not said:
        return
    sql.run(
        """
        UPDATE tracker_itemwords old SET (summary, payload, earlier, words) = (
            SELECT new.summary, new.payload, kept, CASE
                -- Merging is quicker than reading every line again, but it never drops a word.
                WHEN length(old.words) < 2000 THEN old.words || (new.summary || new.payload)::tsvector
                ELSE concat(old.names, new.summary, new.payload, old.comments, old.added, kept)::tsvector
            END
            FROM (
                SELECT old.earlier || coalesce(string_agg(gone, ''), '')
                FROM (
                    SELECT ' ' || unnest((string_to_array(trim(old.summary || old.payload), '  '))[:100]) || ' '
                    WHERE octet_length(old.earlier) < %s
                ) said (gone)
                WHERE octet_length(gone) <= 500 AND strpos(new.payload, gone) = 0 AND strpos(new.summary, gone) = 0
                    AND strpos(old.earlier, gone) = 0
            ) replaced (kept)
        )
        FROM jsonb_to_recordset(%s::jsonb) new (id bigint, summary text, payload text)
        WHERE item_id = new.id AND item_id = ANY(%s::bigint[])
            AND (old.summary, old.payload) <> (new.summary, new.payload)
        """,
        words.EARLIER_BYTES,
        exactjson.dumps([{"id": pk, "summary": each.summary, "payload": each.payload} for pk, each in said.items()]),
        sql.array(said),
    )
