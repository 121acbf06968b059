"""The function that compares text without case or accents, and the lines of the items that there already are."""

from collections import defaultdict
from typing import Any

from django.db import migrations

from tracker.common import exactjson, sql, words

# Values that are equal by this have the same words by common/words.py, so the index can stand in front of it.
FOLD = r"""
    CREATE FUNCTION tracker_fold(text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN octet_length($1) = length($1) THEN lower($1 COLLATE "C") COLLATE "default" ELSE
        normalize(replace(replace(replace(translate(
            lower(regexp_replace(
                normalize($1, NFKD), '[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0640\u064b-\u065f\u0670]', '', 'g'
            )), U&'\0131\03C2øłđ', U&'i\03C3old'
        ), 'ß', 'ss'), 'æ', 'ae'), 'œ', 'oe'), NFC)
    END
"""

# As many items as hold some megabytes of text, and at least one.
BATCH = """
    SELECT id, sym, alertkey, summary, payload, edits, tsvector_to_array(words) FROM (
        SELECT *, sum(size) OVER (ORDER BY id) - size AS before FROM (
            SELECT id, sym, alertkey, item.summary, item.payload, edits, words,
                octet_length(item.payload) + octet_length(edits) + octet_length(item.summary) AS size
            FROM tracker_item item JOIN tracker_itemwords ON item_id = id
            WHERE id > %s AND item_id > %s ORDER BY id LIMIT 2000
        ) some_items
    ) sized WHERE before < 8000000 ORDER BY id
"""
COMMENTS = """
    SELECT item_id, text FROM (
        SELECT *, sum(length(text)) OVER (PARTITION BY item_id ORDER BY seq) - length(text) AS before
        FROM tracker_comment WHERE item_id BETWEEN %s AND %s
    ) sized WHERE before < %s ORDER BY item_id, seq
"""
FORMS = """
    SELECT item_id, body FROM tracker_entry
    WHERE item_id BETWEEN %s AND %s AND NOT kind IN ('created', 'reissued', 'locked', 'unlocked')
        AND strpos(body, '"form":') > 0
"""
STORE = """
    UPDATE tracker_itemwords SET
        names = value ->> 0, summary = value ->> 1, payload = value ->> 2,
        comments = value ->> 3, added = value ->> 4, earlier = value ->> 5,
        words = concat(value ->> 0, value ->> 1, value ->> 2, value ->> 3, value ->> 4, value ->> 5)::tsvector
    FROM jsonb_each(%s::jsonb) WHERE item_id = key::bigint AND item_id BETWEEN %s AND %s
"""


def write_lines(apps: Any, schema_editor: Any) -> None:
    last = 0
    while items := sql.run(BATCH, last, last):
        first, last = items[0][0], items[-1][0]
        comments, forms = defaultdict(list), defaultdict[int, list[str]](list)
        for item_id, text in sql.run(COMMENTS, first, last, words.COMMENT_BYTES):
            comments[item_id].append(text)
        for item_id, body in sql.run(FORMS, first, last):
            forms[item_id] += exactjson.leaves(exactjson.loads(body)["data"].get("form") or {})
        written = {}
        for item_id, sym, alertkey, summary, payload, edits, indexed in items:
            added = [*exactjson.leaves(exactjson.loads(edits or "{}")), *forms[item_id]]
            lines = [
                *words.Lines.of(sym, alertkey, summary, words.apart(exactjson.leaves(exactjson.loads(payload)))),
                words.line(words.apart(comments[item_id]), words.COMMENT_BYTES),
                words.line(words.apart(added), words.ADDED_BYTES),
            ]
            # What is left of the old index came from replaced alerts, unless it is only a word that was cut otherwise.
            said = "".join(lines)
            left = [word for word in set(indexed).difference(said.split()) if word.isascii() and word not in said]
            written[item_id] = [*lines, words.line(words.apart(sorted(left)), words.EARLIER_BYTES)]
        sql.run(STORE, exactjson.dumps(written), first, last)


class Migration(migrations.Migration):
    dependencies = [("tracker", "0003_desk_and_evidence")]

    operations = [
        migrations.RunSQL([FOLD], "DROP FUNCTION tracker_fold"),
        migrations.RunPython(write_lines, migrations.RunPython.noop),
    ]
