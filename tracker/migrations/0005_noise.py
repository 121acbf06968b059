from django.db import migrations

from tracker.common.triggers import in_catalog, permanent


class Migration(migrations.Migration):
    dependencies = [("tracker", "0004_search")]

    operations = [
        in_catalog("tracker_suppression"),
        in_catalog("tracker_routingrule"),
        permanent("tracker_suppressedalert"),
        permanent("tracker_release"),
    ]
