from typing import Any

from django.core.management import call_command
from django.db import migrations

WATCH = "CREATE TRIGGER new_epoch BEFORE INSERT OR DELETE OR {} ON {} FOR EACH STATEMENT EXECUTE FUNCTION tracker_new_epoch()"
UNWATCH = "DROP TRIGGER new_epoch ON {}"


def create_cache(apps: Any, schema_editor: Any) -> None:
    call_command("createcachetable", "tracker_cache", database=schema_editor.connection.alias, verbosity=0)


class Migration(migrations.Migration):
    dependencies = [("tracker", "0008_record")]

    operations = [
        migrations.RunSQL(
            [
                UNWATCH.format("tracker_token"),
                WATCH.format("UPDATE OF user_id, digest, read_only, created_at, expires_at", "tracker_token"),
            ],
            [UNWATCH.format("tracker_token"), WATCH.format("UPDATE", "tracker_token")],
        ),
        migrations.RunSQL(WATCH.format("UPDATE OF service", "tracker_account"), UNWATCH.format("tracker_account")),
        migrations.RunPython(create_cache, migrations.RunPython.noop),
        # Making these users active again must not bring their tokens back.
        migrations.RunSQL(
            "DELETE FROM tracker_token WHERE user_id IN (SELECT id FROM auth_user WHERE NOT is_active)",
            migrations.RunSQL.noop,
        ),
    ]
