from django.db import migrations

from tracker.common.triggers import in_catalog, on_record


class Migration(migrations.Migration):
    dependencies = [("tracker", "0004_search")]

    operations = [
        in_catalog("tracker_suppression"),
        in_catalog("tracker_routingrule"),
        on_record("tracker_suppressedalert"),
        on_record("tracker_release"),
        migrations.RunSQL(
            "INSERT INTO tracker_fingerprint (tracker_id, fingerprint) SELECT DISTINCT tracker_id, fingerprint FROM tracker_episode",
            migrations.RunSQL.noop,
        ),
    ]
