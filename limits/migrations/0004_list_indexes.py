import django.db.models.functions.text
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("limits", "0003_no_truncation"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="limitalert",
            index=models.Index(fields=["as_of", "id"], name="limitalert_day"),
        ),
        migrations.AddIndex(
            model_name="limitalert",
            index=models.Index(
                django.db.models.functions.text.Left(django.db.models.functions.text.Upper("level_member"), 100),
                models.F("id"),
                name="limitalert_member",
            ),
        ),
    ]
