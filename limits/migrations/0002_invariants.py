"""The triggers that Django's models cannot express."""

from django.db import migrations

from tracker.common.triggers import in_catalog, permanent


class Migration(migrations.Migration):
    dependencies = [("limits", "0001_initial"), ("tracker", "0002_invariants")]

    operations = [
        in_catalog("limits_cube"),
        in_catalog("limits_cubegrant"),
        permanent("limits_load", "DELETE"),
    ]
