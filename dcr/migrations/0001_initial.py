import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        ("tracker", "0002_invariants"),
    ]

    operations = [
        migrations.CreateModel(
            name="Route",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
            ],
        ),
        migrations.CreateModel(
            name="Settings",
            fields=[
                (
                    "audience_ptr",
                    models.OneToOneField(
                        auto_created=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        parent_link=True,
                        primary_key=True,
                        serialize=False,
                        to="tracker.audience",
                    ),
                ),
                ("only", models.BooleanField(default=True, editable=False, unique=True)),
                (
                    "wait_for_ok_ov_before_accept",
                    models.BooleanField(
                        default=False,
                        help_text="Keep an approved request open until its profile in the hub holds the vendor's id.",
                        verbose_name="wait for the OV URI before accepting",
                    ),
                ),
            ],
            options={
                "verbose_name": "data change settings",
                "verbose_name_plural": "data change settings",
                "permissions": [
                    ("view_dcrs", "Read requests and profiles"),
                    ("work_dcrs", "Raise, correct and decide requests"),
                    ("post_dcr_events", "Post the vendor's events"),
                ],
                "constraints": [models.CheckConstraint(condition=models.Q(("only", True)), name="dcr_settings_only")],
            },
            bases=("tracker.audience",),
        ),
        migrations.CreateModel(
            name="SettingsGrant",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "content_object",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="grants", to="dcr.settings"
                    ),
                ),
                ("group", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to="auth.group")),
                ("permission", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to="auth.permission")),
            ],
            options={
                "abstract": False,
                "unique_together": {("group", "permission", "content_object")},
            },
        ),
    ]
