from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("tracker", "0003_features")]

    operations = [
        migrations.RunSQL(
            f"CREATE TRIGGER new_epoch BEFORE INSERT OR DELETE OR UPDATE ON {table} "
            "FOR EACH STATEMENT EXECUTE FUNCTION tracker_new_epoch()",
            migrations.RunSQL.noop,
        )
        for table in ("tracker_allowedqueue", "tracker_calendar", "tracker_linktype")
    ]
