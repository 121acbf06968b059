from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("config", "0001_task_queue"),
    ]

    operations = [
        migrations.CreateModel(
            name="Shared",
            fields=[
                ("name", models.TextField(primary_key=True, serialize=False)),
                ("value", models.TextField()),
            ],
            options={
                "default_permissions": (),
            },
        ),
    ]
