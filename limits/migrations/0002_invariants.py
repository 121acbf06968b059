"""The triggers that Django's models cannot express."""

from django.contrib.postgres.operations import BtreeGistExtension
from django.db import migrations

from tracker.common.triggers import in_catalog, permanent

# Checked after each statement, so that one can move the day on which a limit hands over to the next.
NO_OVERLAP = """
    ALTER TABLE limits_limit ADD CONSTRAINT limits_never_overlap EXCLUDE USING gist (
        name WITH =, cube_id WITH =, polling WITH =, daterange(start_date, end_date, '[]') WITH &&
    ) WHERE (NOT retired) DEFERRABLE
"""


class Migration(migrations.Migration):
    dependencies = [("limits", "0001_initial"), ("tracker", "0002_invariants")]

    operations = [
        in_catalog("limits_cube"),
        in_catalog("limits_cubegrant"),
        permanent("limits_load", "DELETE"),
        BtreeGistExtension(),
        migrations.RunSQL(NO_OVERLAP, "ALTER TABLE limits_limit DROP CONSTRAINT limits_never_overlap"),
        permanent("limits_limit", "DELETE"),
        permanent("limits_limitversion"),
        permanent("limits_proposal"),
        permanent("limits_evaluation"),
        permanent("limits_limitalert"),
    ]
