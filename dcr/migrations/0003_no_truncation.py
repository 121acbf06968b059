from django.db import migrations

from tracker.common.triggers import untruncatable


class Migration(migrations.Migration):
    dependencies = [("dcr", "0002_invariants")]

    operations = [untruncatable(f"dcr_{table}") for table in ("hubrevision", "request", "validation", "event")]
