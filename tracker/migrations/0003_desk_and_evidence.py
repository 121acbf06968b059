import django.contrib.postgres.fields
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        ("tracker", "0002_invariants"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="item",
            name="snoozed",
            field=models.BooleanField(db_default=False),
        ),
        migrations.AddField(
            model_name="item",
            name="snoozed_until",
            field=models.DateTimeField(blank=True, help_text="Empty if only the next alert wakes it.", null=True),
        ),
        migrations.AddField(
            model_name="item",
            name="tags",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.TextField(), blank=True, db_default=[], size=None
            ),
        ),
        migrations.AddField(
            model_name="resolution",
            name="false_alarm",
            field=models.BooleanField(default=False, help_text="Reports count its items as false alarms."),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(condition=models.Q(("snoozed", True)), fields=["id"], name="item_snoozed"),
        ),
    ]
