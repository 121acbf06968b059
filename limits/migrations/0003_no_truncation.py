from django.db import migrations

from tracker.common.triggers import untruncatable


class Migration(migrations.Migration):
    dependencies = [("limits", "0002_invariants")]

    operations = [
        untruncatable(f"limits_{table}")
        for table in ("load", "limit", "limitversion", "proposal", "evaluation", "limitalert")
    ]
