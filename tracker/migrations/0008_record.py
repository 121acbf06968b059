"""Guards for the rest of the record, and the names by which history knows things that have been renamed."""

from django.db import migrations

from tracker.common.triggers import on_record, untruncatable

# The table, and what its row's deletion must be recorded as: the entry's kind, and which of its data names the row.
DELETED_ON_RECORD = {
    "tracker_comment": "'comment_deleted', 'entry', 'seq'",
    "tracker_attachment": "'attachment_deleted', 'attachment', 'id'",
}

REQUIRE_ENTRY = """
    CREATE FUNCTION tracker_require_entry() RETURNS trigger LANGUAGE plpgsql AS $$
    BEGIN
        IF NOT EXISTS (
            SELECT FROM tracker_entry WHERE item_id = OLD.item_id AND seq > OLD.seq AND kind = TG_ARGV[0]
                AND body::json -> 'data' ->> TG_ARGV[1] = to_jsonb(OLD) ->> TG_ARGV[2]
        ) THEN
            RAISE integrity_constraint_violation USING MESSAGE =
                'DELETE is refused without a history entry: ' || TG_TABLE_NAME || ' is part of the permanent record';
        END IF;
        RETURN NULL;
    END $$
"""

NAMED = [
    ("tracker_queue", "queue", "name"),
    ("tracker_resolution", "resolution", "name"),
    ("auth_user", "user", "username"),
    ("auth_group", "group", "name"),
    ("tracker_linktype", "link", "name"),
    ("tracker_linktype", "backlink", "complement"),
]

KEEP_NAME = """
    CREATE FUNCTION tracker_keep_name() RETURNS trigger LANGUAGE plpgsql AS $$
    BEGIN
        INSERT INTO tracker_formername (kind, row_id, name, noted_at)
        VALUES (TG_ARGV[0], OLD.id, to_jsonb(OLD) ->> TG_ARGV[1], now()) ON CONFLICT DO NOTHING;
        RETURN NULL;
    END $$
"""

# Nothing kept the renames made so far, so they are read off the items whose history names something else.
EARLIER_NAMES = """
    WITH moved AS (
        SELECT DISTINCT ON (item_id) item_id, body FROM tracker_entry
        WHERE kind IN ('created', 'transitioned', 'reopened') ORDER BY item_id DESC, seq DESC
    ), assigned AS (
        SELECT DISTINCT ON (item_id) item_id, body FROM tracker_entry
        WHERE kind IN ('assigned', 'transitioned', 'reopened') AND body::json -> 'data' -> 'assignee' IS NOT NULL
        ORDER BY item_id DESC, seq DESC
    ), used (kind, row_id, name) AS (
        SELECT said.* FROM moved JOIN tracker_item item ON item.id = item_id,
            json_to_record(body::json -> 'data') data (queue text, "to" text, "from" text, resolution text),
            LATERAL (VALUES
                ('queue', queue_id, coalesce(data."to", data.queue)),
                ('queue', closed_from_id, data."from"),
                ('resolution', resolution_id, data.resolution)
            ) said
        UNION
        SELECT body::json -> 'data' ->> 'assignee_type', coalesce(assignee_user_id, assignee_group_id),
            body::json -> 'data' ->> 'assignee'
        FROM assigned JOIN tracker_item item ON item.id = item_id
        UNION
        SELECT near.kind, type_id, said.name FROM tracker_link JOIN tracker_linktype type ON type.id = type_id,
            LATERAL (VALUES
                ('link', source_id, target_id, type.name), ('backlink', target_id, source_id, type.complement)
            ) near (kind, item, other, name),
            LATERAL (
                SELECT array_agg(body::json -> 'data' ->> 'link') AS names FROM tracker_entry
                WHERE item_id = near.item AND kind = 'linked' AND body LIKE '%"item":' || near.other || '}}'
            ) linked, unnest(linked.names) said (name)
        WHERE near.name <> ALL(linked.names)
    )
    INSERT INTO tracker_formername (kind, row_id, name, noted_at)
    SELECT *, now() FROM (SELECT * FROM used WHERE row_id IS NOT NULL AND name IS NOT NULL EXCEPT ({current})) former
""".replace("{current}", " UNION ".join(f"SELECT '{kind}', id, {column} FROM {table}" for table, kind, column in NAMED))


class Migration(migrations.Migration):
    dependencies = [("tracker", "0007_ledger")]

    operations = [
        *(untruncatable(f"tracker_{table}") for table in ("item", "entry", "alert")),
        *(on_record(f"tracker_{table}") for table in ("seal", "formername", "receipt", "rejectedalert")),
        *(on_record(f"tracker_{table}", "UPDATE") for table in ("comment", "attachment", "link")),
        on_record("tracker_storedfile", "UPDATE OF path, size, salt, digest"),
        on_record("tracker_change", "UPDATE OF items, seqs OR DELETE"),
        migrations.RunSQL([REQUIRE_ENTRY], "DROP FUNCTION tracker_require_entry CASCADE"),
        *(
            migrations.RunSQL(
                f"CREATE CONSTRAINT TRIGGER recorded AFTER DELETE ON {table} INITIALLY DEFERRED "
                f"FOR EACH ROW EXECUTE FUNCTION tracker_require_entry({arguments})",
                migrations.RunSQL.noop,
            )
            for table, arguments in DELETED_ON_RECORD.items()
        ),
        migrations.RunSQL([KEEP_NAME], "DROP FUNCTION tracker_keep_name CASCADE"),
        *(
            migrations.RunSQL(
                f"CREATE TRIGGER keep_{column} AFTER UPDATE OF {column} ON {table} FOR EACH ROW "
                f"WHEN (OLD.{column} <> NEW.{column}) EXECUTE FUNCTION tracker_keep_name('{kind}', '{column}')",
                migrations.RunSQL.noop,
            )
            for table, kind, column in NAMED
        ),
        migrations.RunSQL([EARLIER_NAMES], migrations.RunSQL.noop),
    ]
