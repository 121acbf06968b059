import django.contrib.postgres.indexes
import django.contrib.postgres.search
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
            name="HubProfile",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("uri", models.TextField(unique=True)),
                ("type", models.CharField(max_length=3)),
                ("country", models.CharField(max_length=2)),
                (
                    "attributes",
                    models.JSONField(
                        help_text="For each, pairs of value and source. The first is the one that counts."
                    ),
                ),
                ("words", django.contrib.postgres.search.SearchVectorField()),
            ],
            options={
                "indexes": [django.contrib.postgres.indexes.GinIndex(fields=["words"], name="hub_profile_words")],
                "constraints": [
                    models.CheckConstraint(condition=models.Q(("type__in", ("HCP", "HCO"))), name="hub_profile_type")
                ],
            },
        ),
        migrations.CreateModel(
            name="HubRequest",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("uri", models.TextField(unique=True)),
                ("type", models.CharField(max_length=3)),
                ("country", models.CharField(max_length=2)),
                ("entity", models.TextField(blank=True, help_text="For a new profile, empty until it has been made.")),
                ("changes", models.JSONField(help_text="Triples of attribute, old value and new value.")),
                (
                    "state",
                    models.CharField(
                        choices=[("open", "Open"), ("applied", "Applied"), ("rejected", "Rejected")],
                        default="open",
                        max_length=10,
                    ),
                ),
                ("created_by", models.TextField()),
                ("external_info", models.JSONField(default=dict)),
            ],
            options={
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("entity", ""), ("state", "applied"), _negated=True),
                        name="hub_request_applied_to",
                    )
                ],
            },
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
            name="HubRevision",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("at", models.DateTimeField()),
                ("actor", models.TextField()),
                ("cause", models.TextField(help_text="import, event or request.")),
                ("request", models.TextField(blank=True, help_text="The change request's URI.")),
                ("changes", models.JSONField(help_text="Rows of attribute, old value, new value and source.")),
                (
                    "profile",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="dcr.hubprofile",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["profile", "id"], name="hub_revision_of_profile")],
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("request", ""), _negated=True),
                        fields=("request",),
                        name="hub_request_applied_once",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="HubVendorId",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(max_length=10)),
                ("value", models.CharField(max_length=100)),
                (
                    "profile",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="dcr.hubprofile",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["value"], name="hub_vendor_id_value")],
                "constraints": [
                    models.UniqueConstraint(fields=("profile", "kind", "value"), name="hub_vendor_id_once"),
                    models.CheckConstraint(
                        condition=models.Q(
                            ("kind__in", ("individual", "workplace", "address", "activity")),
                            models.Q(("value", ""), _negated=True),
                        ),
                        name="hub_vendor_id_whole",
                    ),
                ],
            },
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
