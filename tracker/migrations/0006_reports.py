from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("tracker", "0005_noise")]

    operations = [
        migrations.RunSQL(
            "CREATE TRIGGER new_epoch BEFORE INSERT OR DELETE OR UPDATE ON tracker_preference "
            "FOR EACH STATEMENT EXECUTE FUNCTION tracker_new_epoch()",
            "DROP TRIGGER new_epoch ON tracker_preference",
        ),
        # Room on each page lets a count grow in place.
        migrations.RunSQL("ALTER TABLE tracker_tally SET (fillfactor = 90)", migrations.RunSQL.noop),
    ]
