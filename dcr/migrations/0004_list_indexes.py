from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("dcr", "0003_no_truncation"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="event",
            index=models.Index(
                condition=models.Q(("outcome__in", ["stored", "approved", "rejected"]), _negated=True),
                fields=["outcome", "id"],
                name="dcr_event_odd",
            ),
        ),
    ]
