"""The constraints and triggers that Django's models cannot express."""

from django.db import migrations

SAME_TRACKER = [
    ("tracker_item", "queue_id"),
    ("tracker_transition", "from_queue_id"),
    ("tracker_transition", "to_queue_id"),
    ("tracker_queue", "reopen_queue_id"),
]

# Everything that tracker.catalog holds. A sign-in writes only last_login, and so leaves the epoch alone.
CATALOG = {
    "auth_user": "UPDATE OF username, password, is_active, is_superuser",
    "auth_group": "UPDATE",
    "auth_user_groups": "UPDATE",
    "tracker_token": "UPDATE",
    "tracker_audience": "UPDATE",
    "tracker_tracker": "UPDATE",
    "tracker_queue": "UPDATE",
    "tracker_transition": "UPDATE",
    "tracker_resolution": "UPDATE",
    "tracker_trackergrant": "UPDATE",
    "tracker_queuegrant": "UPDATE",
    "tracker_transitiongrant": "UPDATE",
    "tracker_allowedqueue": "UPDATE",
    "tracker_calendar": "UPDATE",
    "tracker_linktype": "UPDATE",
}

PERMANENT = {
    "tracker_item": "DELETE",
    "tracker_alert": "UPDATE OR DELETE",
    "tracker_entry": "UPDATE OR DELETE",
}

NEW_EPOCH = """
    CREATE FUNCTION tracker_new_epoch() RETURNS trigger LANGUAGE plpgsql AS $$
    BEGIN
        INSERT INTO tracker_epoch VALUES (1, gen_random_uuid())
        ON CONFLICT (id) DO UPDATE SET value = excluded.value;
        RETURN NULL;
    END $$
"""

REFUSE = """
    CREATE FUNCTION tracker_refuse() RETURNS trigger LANGUAGE plpgsql AS $$
    BEGIN
        RAISE integrity_constraint_violation
        USING MESSAGE = TG_OP || ' is refused: ' || TG_TABLE_NAME || ' is part of the permanent record';
    END $$
"""

# Row triggers do not see TRUNCATE. It passes only as Django's flush does it, by emptying every table at once.
ANYTHING_LEFT = " OR ".join(f"EXISTS (SELECT FROM {table})" for table in ["django_content_type", *PERMANENT])
REFUSE_TRUNCATE = f"""
    CREATE FUNCTION tracker_refuse_truncate() RETURNS trigger LANGUAGE plpgsql AS $$
    BEGIN
        IF {ANYTHING_LEFT} THEN
            RAISE integrity_constraint_violation
            USING MESSAGE = 'TRUNCATE is refused: ' || TG_TABLE_NAME || ' is part of the permanent record';
        END IF;
        RETURN NULL;
    END $$
"""


class Migration(migrations.Migration):
    dependencies = [("tracker", "0001_initial")]

    operations = [
        *(
            migrations.RunSQL(
                f"ALTER TABLE {table} ADD CONSTRAINT {column}_of_same_tracker FOREIGN KEY (tracker_id, {column}) "
                "REFERENCES tracker_queue (tracker_id, id) DEFERRABLE INITIALLY DEFERRED",
                f"ALTER TABLE {table} DROP CONSTRAINT {column}_of_same_tracker",
            )
            for table, column in SAME_TRACKER
        ),
        migrations.RunSQL([NEW_EPOCH], "DROP FUNCTION tracker_new_epoch CASCADE"),
        *(
            migrations.RunSQL(
                f"CREATE TRIGGER new_epoch BEFORE INSERT OR DELETE OR {update} ON {table} "
                "FOR EACH STATEMENT EXECUTE FUNCTION tracker_new_epoch()",
                migrations.RunSQL.noop,
            )
            for table, update in CATALOG.items()
        ),
        migrations.RunSQL([REFUSE], "DROP FUNCTION tracker_refuse CASCADE"),
        *(
            migrations.RunSQL(
                f"CREATE TRIGGER permanent BEFORE {events} ON {table} FOR EACH ROW EXECUTE FUNCTION tracker_refuse()",
                migrations.RunSQL.noop,
            )
            for table, events in PERMANENT.items()
        ),
        migrations.RunSQL([REFUSE_TRUNCATE], "DROP FUNCTION tracker_refuse_truncate CASCADE"),
        *(
            migrations.RunSQL(
                f"CREATE TRIGGER whole AFTER TRUNCATE ON {table} EXECUTE FUNCTION tracker_refuse_truncate()",
                migrations.RunSQL.noop,
            )
            for table in PERMANENT
        ),
        # Room on each page lets a reissue rewrite its item in place, without touching an index.
        migrations.RunSQL("ALTER TABLE tracker_item SET (fillfactor = 85)", migrations.RunSQL.noop),
    ]
