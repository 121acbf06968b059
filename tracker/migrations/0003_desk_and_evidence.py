import django.contrib.postgres.fields
import django.contrib.postgres.indexes
import django.contrib.postgres.search
import django.db.models.deletion
import django.db.models.functions.text
from django.conf import settings
from django.db import migrations, models

import tracker.common.clock
import tracker.models.tokens


class Migration(migrations.Migration):
    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        ("tracker", "0002_invariants"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Account",
            fields=[
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="account",
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "service",
                    models.BooleanField(
                        default=False,
                        help_text="For a program. It has tokens, never signs in, and is no assignee.",
                        verbose_name="service account",
                    ),
                ),
                (
                    "oidc_subject",
                    models.CharField(
                        blank=True,
                        help_text="The provider's id for this person. With one, they sign in only through the provider.",
                        max_length=255,
                        verbose_name="single sign-on subject",
                    ),
                ),
                (
                    "oidc_issuer",
                    models.TextField(blank=True, help_text="The provider that vouched for the subject, once one has."),
                ),
            ],
        ),
        migrations.CreateModel(
            name="AlertCount",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("span", models.DateTimeField(db_index=True)),
                ("tracker_id", models.BigIntegerField()),
                ("audience_id", models.BigIntegerField()),
                ("outcome", models.TextField()),
                ("alerts", models.BigIntegerField()),
            ],
        ),
        migrations.CreateModel(
            name="AlertTotal",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("tracker_id", models.BigIntegerField()),
                ("outcome", models.TextField()),
                ("alerts", models.BigIntegerField()),
            ],
        ),
        migrations.CreateModel(
            name="BulkJob",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("token", models.TextField(blank=True, help_text="The digest of the API token that started it.")),
                ("action", models.TextField()),
                ("arguments", models.TextField(help_text="JSON. Emptied at the end, since a comment can be deleted.")),
                ("title", models.TextField()),
                (
                    "audiences",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.BigIntegerField(),
                        help_text="Those of its items that the user could work.",
                        size=None,
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("running", "Running"),
                            ("done", "Done"),
                            ("cancelled", "Cancelled"),
                            ("stopped", "Stopped"),
                        ],
                        default="running",
                        max_length=10,
                    ),
                ),
                ("cause", models.TextField(blank=True, help_text="Why it stopped.")),
                ("total", models.IntegerField()),
                ("done", models.IntegerField(default=0)),
                ("skipped", models.IntegerField(default=0)),
                ("started_at", models.DateTimeField()),
                ("finished_at", models.DateTimeField(blank=True, null=True)),
            ],
        ),
        migrations.CreateModel(
            name="BulkPart",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("items", django.contrib.postgres.fields.ArrayField(base_field=models.BigIntegerField(), size=None)),
                (
                    "versions",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.IntegerField(), help_text="As they were when the user confirmed.", size=None
                    ),
                ),
                (
                    "singly",
                    models.BooleanField(default=False, help_text="Whether they have proved to need a savepoint each."),
                ),
            ],
        ),
        migrations.CreateModel(
            name="BulkSkip",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("item", models.BigIntegerField(help_text="As the user gave it, so there may be no such item.")),
                (
                    "audience",
                    models.BigIntegerField(blank=True, help_text="Whose readers may be told the reason.", null=True),
                ),
                ("code", models.TextField()),
                ("detail", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="ConfigurationChange",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.TextField(unique=True)),
                ("at", models.DateTimeField(db_index=True)),
                ("actor", models.TextField()),
                ("via", models.TextField()),
                ("origin", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="ConfigurationEdit",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("table", models.TextField()),
                ("row_id", models.BigIntegerField()),
                ("before", models.JSONField(null=True)),
                ("after", models.JSONField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Fingerprint",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "tracker_id", "fingerprint", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("tracker_id", models.BigIntegerField()),
                ("fingerprint", models.TextField(db_collation="C")),
            ],
        ),
        migrations.CreateModel(
            name="FormerName",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.TextField()),
                ("row_id", models.BigIntegerField()),
                ("name", models.TextField()),
                ("noted_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Holding",
            fields=[
                (
                    "item",
                    models.OneToOneField(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="tracker.item",
                    ),
                ),
                ("holder", models.BigIntegerField(help_text="A user's id, or a group's negated.")),
            ],
        ),
        migrations.CreateModel(
            name="Intake",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("at", models.DateTimeField()),
                ("tracker_id", models.BigIntegerField()),
                ("audience_id", models.BigIntegerField()),
                ("alerts", models.IntegerField()),
            ],
        ),
        migrations.CreateModel(
            name="Key",
            fields=[
                ("id", models.BigIntegerField(help_text="A hash of the three.", primary_key=True, serialize=False)),
                ("repeated", models.BooleanField()),
            ],
        ),
        migrations.CreateModel(
            name="KeyTally",
            fields=[
                ("kind", models.SmallIntegerField()),
                ("daily", models.BooleanField()),
                ("slot", models.IntegerField()),
                ("audience", models.BigIntegerField()),
                ("tracker", models.BigIntegerField()),
                ("count", models.BigIntegerField()),
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "key",
                        "kind",
                        "daily",
                        "slot",
                        "audience",
                        "resolution",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("key", models.BigIntegerField()),
                ("resolution", models.BigIntegerField()),
            ],
        ),
        migrations.CreateModel(
            name="Milestone",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "item", "seq", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("item", models.BigIntegerField()),
                ("seq", models.BigIntegerField()),
                ("at", models.DateTimeField()),
                ("user", models.IntegerField(help_text="0 for the system.")),
                (
                    "queue",
                    models.BigIntegerField(
                        help_text="The one that it left or outstayed. 0 if that can no longer be told."
                    ),
                ),
                ("missed", models.BooleanField()),
                ("reopened", models.BooleanField()),
                (
                    "stayed",
                    models.DurationField(help_text="How long it had been in the open queue that it left.", null=True),
                ),
                (
                    "took",
                    models.DurationField(
                        help_text="If this closed it, the time since it was opened or reopened.", null=True
                    ),
                ),
                (
                    "resolution",
                    models.BigIntegerField(help_text="What a closing was tallied under, for a reopening to undo."),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Suppression",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "created_at",
                    models.DateTimeField(default=tracker.common.clock.now, editable=False, verbose_name="created on"),
                ),
                ("created_by", models.CharField(blank=True, editable=False, max_length=150)),
                (
                    "modified_at",
                    models.DateTimeField(
                        default=tracker.common.clock.now, editable=False, verbose_name="last modified on"
                    ),
                ),
                ("modified_by", models.CharField(blank=True, editable=False, max_length=150)),
                ("name", models.CharField(max_length=100)),
                (
                    "condition",
                    models.TextField(blank=True, help_text="In the search language. Empty matches every alert."),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[("rule", "Suppression rule"), ("maintenance", "Maintenance window")],
                        default="rule",
                        max_length=11,
                    ),
                ),
                ("reason", models.TextField(max_length=2000)),
                ("starts_at", models.DateTimeField(default=tracker.common.clock.now, verbose_name="start")),
                ("ends_at", models.DateTimeField(verbose_name="end")),
                ("ended_at", models.DateTimeField(blank=True, null=True, verbose_name="ended early")),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Preference",
            fields=[
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("time_zone", models.CharField(blank=True, help_text="Empty for the business zone.", max_length=64)),
            ],
        ),
        migrations.CreateModel(
            name="Pulse",
            fields=[
                (
                    "process",
                    models.TextField(help_text="Its machine and process id.", primary_key=True, serialize=False),
                ),
                ("role", models.TextField(choices=[("web", "Web"), ("worker", "Worker"), ("beat", "Beat")])),
                ("at", models.DateTimeField()),
                ("sockets", models.IntegerField(default=0)),
                (
                    "lag",
                    models.FloatField(
                        default=0, help_text="How many seconds its live views have lately been behind, at worst."
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SuppressedAlert",
            fields=[
                (
                    "id",
                    models.BigIntegerField(
                        help_text="From the alerts' sequence. It keeps this once released.",
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("received_at", models.DateTimeField()),
                ("sender", models.TextField()),
                ("body", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="RoutingRule",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "created_at",
                    models.DateTimeField(default=tracker.common.clock.now, editable=False, verbose_name="created on"),
                ),
                ("created_by", models.CharField(blank=True, editable=False, max_length=150)),
                (
                    "modified_at",
                    models.DateTimeField(
                        default=tracker.common.clock.now, editable=False, verbose_name="last modified on"
                    ),
                ),
                ("modified_by", models.CharField(blank=True, editable=False, max_length=150)),
                ("name", models.CharField(max_length=100)),
                (
                    "condition",
                    models.TextField(blank=True, help_text="In the search language. Empty matches every alert."),
                ),
                ("position", models.PositiveIntegerField(default=0, help_text="Lower comes first.")),
                ("active", models.BooleanField(default=True)),
                (
                    "severity",
                    models.SmallIntegerField(
                        blank=True,
                        choices=[(5, "critical"), (4, "high"), (3, "medium"), (2, "low"), (1, "info")],
                        null=True,
                    ),
                ),
                (
                    "tags",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), blank=True, default=list, size=None
                    ),
                ),
            ],
            options={
                "ordering": ["position", "id"],
            },
        ),
        migrations.CreateModel(
            name="SavedView",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=80)),
                ("query", models.TextField(blank=True, help_text="As in the desk's address.")),
            ],
        ),
        migrations.CreateModel(
            name="Seal",
            fields=[
                ("number", models.BigIntegerField(primary_key=True, serialize=False)),
                ("made_at", models.DateTimeField()),
                ("position", models.BigIntegerField(help_text="The last change in the feed that it covers.")),
                ("statement", models.TextField()),
                ("signature", models.TextField()),
                ("heads", models.TextField(help_text="A line for each item.")),
                ("items", django.contrib.postgres.fields.ArrayField(base_field=models.BigIntegerField(), size=None)),
                ("seqs", django.contrib.postgres.fields.ArrayField(base_field=models.BigIntegerField(), size=None)),
            ],
        ),
        migrations.CreateModel(
            name="Silence",
            fields=[
                (
                    "tracker",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="tracker.tracker",
                    ),
                ),
                ("heard_at", models.DateTimeField(help_text="Of the last alert before it.", null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Sweep",
            fields=[
                ("name", models.TextField(primary_key=True, serialize=False)),
                ("every", models.IntegerField(help_text="In seconds.")),
                ("expected_from", models.DateTimeField()),
                ("ran_at", models.DateTimeField(help_text="When it last ran to its end.", null=True)),
                ("failed_at", models.DateTimeField(null=True)),
                ("error", models.TextField(blank=True, help_text="The kind of exception that it last failed with.")),
            ],
        ),
        migrations.CreateModel(
            name="Tallied",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("position", models.BigIntegerField(default=0)),
                (
                    "as_of",
                    models.DateTimeField(
                        blank=True, help_text="What was done before this has been counted.", null=True
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Tally",
            fields=[
                ("kind", models.SmallIntegerField()),
                ("daily", models.BooleanField()),
                ("slot", models.IntegerField()),
                ("audience", models.BigIntegerField()),
                ("tracker", models.BigIntegerField()),
                ("count", models.BigIntegerField()),
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "kind",
                        "daily",
                        "slot",
                        "audience",
                        "tracker",
                        "queue",
                        "detail",
                        "previous",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("queue", models.BigIntegerField()),
                ("detail", models.BigIntegerField()),
                (
                    "previous",
                    models.IntegerField(help_text="The slot in which the same last happened to these items, or -1."),
                ),
                ("seconds", models.FloatField(help_text="The sum of their durations.")),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Trace",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("received_at", models.DateTimeField()),
                ("tracker_id", models.BigIntegerField()),
                ("audience_id", models.BigIntegerField()),
                ("sender", models.TextField()),
                ("outcome", models.TextField()),
                (
                    "names",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(),
                        help_text="The sender's id of each, or Alertmanager's fingerprint.",
                        size=None,
                    ),
                ),
                (
                    "items",
                    django.contrib.postgres.fields.ArrayField(base_field=models.BigIntegerField(null=True), size=None),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Uncounted",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("until", models.DateTimeField()),
            ],
        ),
        migrations.AlterModelOptions(
            name="tracker",
            options={
                "ordering": ["name"],
                "permissions": [
                    ("view_items", "Read items"),
                    ("work_items", "Read and work items"),
                    ("raise_alerts", "Post alerts"),
                    ("create_items", "Create items by hand"),
                    ("override_lock", "Take over another user's lock"),
                    ("delete_content", "Delete comments and attachments"),
                    ("set_rules", "Suppress and route alerts"),
                ],
            },
        ),
        migrations.RemoveIndex(
            model_name="item",
            name="item_alertkey",
        ),
        migrations.RemoveIndex(
            model_name="item",
            name="item_user",
        ),
        migrations.RemoveIndex(
            model_name="item",
            name="item_group",
        ),
        migrations.AddField(
            model_name="alert",
            name="arrived_at",
            field=models.DateTimeField(
                help_text="Set if it was counted in another span than it was stored in.", null=True
            ),
        ),
        migrations.AddField(
            model_name="episode",
            name="matched_as_of",
            field=models.DateTimeField(blank=True, help_text="When that rule had last been edited.", null=True),
        ),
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
            model_name="item",
            name="wakes_on_alert",
            field=models.BooleanField(db_default=False, help_text="Whether the next alert ends its snooze."),
        ),
        migrations.AddField(
            model_name="itemwords",
            name="added",
            field=models.TextField(db_default="", help_text="What people put in edits and forms."),
        ),
        migrations.AddField(
            model_name="itemwords",
            name="comments",
            field=models.TextField(db_default=""),
        ),
        migrations.AddField(
            model_name="itemwords",
            name="earlier",
            field=models.TextField(db_default="", help_text="Values that reissues have replaced."),
        ),
        migrations.AddField(
            model_name="itemwords",
            name="names",
            field=models.TextField(db_default="", help_text="Sym and key."),
        ),
        migrations.AddField(
            model_name="itemwords",
            name="payload",
            field=models.TextField(db_default=""),
        ),
        migrations.AddField(
            model_name="itemwords",
            name="summary",
            field=models.TextField(db_default=""),
        ),
        migrations.AddField(
            model_name="queuecount",
            name="snoozed",
            field=models.BigIntegerField(db_default=0, help_text="The delta of those that are snoozed."),
        ),
        migrations.AddField(
            model_name="rejectedalert",
            name="addressed_id",
            field=models.BigIntegerField(help_text="The tracker that it is counted under, or 0.", null=True),
        ),
        migrations.AddField(
            model_name="rejectedalert",
            name="audience_id",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="rejectedalert",
            name="on_release",
            field=models.BooleanField(db_default=False, help_text="Whether it was suppressed when it arrived."),
        ),
        migrations.AddField(
            model_name="resolution",
            name="false_alarm",
            field=models.BooleanField(default=False, help_text="Reports count its items as false alarms."),
        ),
        migrations.AddField(
            model_name="storedfile",
            name="told_through",
            field=models.BigIntegerField(db_default=0, help_text="The last attachment whose item has the verdict."),
        ),
        migrations.AddField(
            model_name="token",
            name="expires_at",
            field=models.DateTimeField(
                default=tracker.models.tokens.default_expiry, editable=False, verbose_name="expires"
            ),
        ),
        migrations.AddField(
            model_name="token",
            name="last_used_at",
            field=models.DateTimeField(editable=False, null=True, verbose_name="last used"),
        ),
        migrations.AddField(
            model_name="token",
            name="warned_at",
            field=models.DateTimeField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="tracker",
            name="max_silence",
            field=models.DurationField(
                blank=True,
                help_text="An item is raised when no alert has come for this long.",
                null=True,
                verbose_name="longest silence",
            ),
        ),
        migrations.AddField(
            model_name="tracker",
            name="silence_calendar",
            field=models.ForeignKey(
                blank=True,
                help_text="With one, only its business hours count as silence.",
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="tracker.calendar",
            ),
        ),
        migrations.AlterField(
            model_name="itemwords",
            name="words",
            field=django.contrib.postgres.search.SearchVectorField(help_text="Every word of the lines."),
        ),
        migrations.AddIndex(
            model_name="alert",
            index=models.Index(
                condition=models.Q(("arrived_at", None), _negated=True),
                fields=["arrived_at"],
                name="alert_across_spans",
            ),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                django.db.models.functions.text.Left("alertkey", 100),
                models.F("id"),
                condition=models.Q(("alertkey", ""), _negated=True),
                name="item_alertkey",
            ),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                condition=models.Q(("assignee_user", None), _negated=True),
                fields=["assignee_user", "queue"],
                name="item_user",
            ),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                condition=models.Q(("assignee_group", None), _negated=True),
                fields=["assignee_group", "queue"],
                name="item_group",
            ),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(condition=models.Q(("snoozed", True)), fields=["id"], name="item_snoozed"),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(condition=models.Q(("tags", []), _negated=True), fields=["id"], name="item_tagged"),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                condition=models.Q(("created_by", None), _negated=True), fields=["opened_at"], name="item_by_hand"
            ),
        ),
        migrations.AddField(
            model_name="account",
            name="warn_group",
            field=models.ForeignKey(
                blank=True,
                help_text="Told before its tokens expire.",
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="auth.group",
            ),
        ),
        migrations.AddField(
            model_name="account",
            name="warn_user",
            field=models.ForeignKey(
                blank=True,
                help_text="Told before its tokens expire.",
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddConstraint(
            model_name="alerttotal",
            constraint=models.UniqueConstraint(fields=("tracker_id", "outcome"), name="alert_total_once"),
        ),
        migrations.AddField(
            model_name="bulkjob",
            name="user",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
            ),
        ),
        migrations.AddField(
            model_name="bulkpart",
            name="job",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="parts", to="tracker.bulkjob"
            ),
        ),
        migrations.AddField(
            model_name="bulkskip",
            name="job",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="skips",
                to="tracker.bulkjob",
            ),
        ),
        migrations.AddField(
            model_name="configurationedit",
            name="change",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="edits", to="tracker.configurationchange"
            ),
        ),
        migrations.AddConstraint(
            model_name="formername",
            constraint=models.UniqueConstraint(fields=("kind", "row_id", "name"), name="former_name_once"),
        ),
        migrations.AddField(
            model_name="key",
            name="first",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="tracker.item",
            ),
        ),
        migrations.AddIndex(
            model_name="keytally",
            index=models.Index(
                condition=models.Q(("kind", 1)),
                fields=["audience", "daily", "slot", "count"],
                include=("key", "tracker"),
                name="keytally_noisiest",
            ),
        ),
        migrations.AddIndex(
            model_name="milestone",
            index=models.Index(fields=["at"], name="milestone_at"),
        ),
        migrations.CreateModel(
            name="PendingRelease",
            fields=[
                (
                    "rule",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="tracker.suppression",
                    ),
                ),
                ("after", models.BigIntegerField(help_text="The last alert that has been dealt with.")),
                ("through", models.BigIntegerField(help_text="The rule's last alert when it was asked for.")),
            ],
        ),
        migrations.AddField(
            model_name="suppression",
            name="owner_group",
            field=models.ForeignKey(
                blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="auth.group"
            ),
        ),
        migrations.AddField(
            model_name="suppression",
            name="owner_user",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="suppression",
            name="tracker",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tracker.tracker"
            ),
        ),
        migrations.AddField(
            model_name="episode",
            name="held_by",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                help_text="It surfaces when this one ends.",
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="tracker.suppression",
            ),
        ),
        migrations.CreateModel(
            name="Release",
            fields=[
                (
                    "alert",
                    models.OneToOneField(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        serialize=False,
                        to="tracker.suppressedalert",
                    ),
                ),
                ("at", models.DateTimeField()),
                ("actor", models.TextField()),
                ("outcome", models.TextField()),
            ],
        ),
        migrations.AddField(
            model_name="suppressedalert",
            name="rule",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="tracker.suppression",
            ),
        ),
        migrations.AddField(
            model_name="suppressedalert",
            name="tracker",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="tracker.tracker",
            ),
        ),
        migrations.AddField(
            model_name="episode",
            name="suppressed",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                help_text="Its last alert, until that is released.",
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="tracker.suppressedalert",
            ),
        ),
        migrations.AddIndex(
            model_name="episode",
            index=models.Index(
                condition=models.Q(("suppressed", None), _negated=True),
                fields=["suppressed"],
                name="episode_suppressed",
            ),
        ),
        migrations.AddIndex(
            model_name="episode",
            index=models.Index(
                condition=models.Q(("held_by", None), _negated=True), fields=["held_by"], name="episode_held"
            ),
        ),
        migrations.AddField(
            model_name="routingrule",
            name="assignee_group",
            field=models.ForeignKey(
                blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="auth.group"
            ),
        ),
        migrations.AddField(
            model_name="routingrule",
            name="assignee_user",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="routingrule",
            name="tracker",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tracker.tracker"
            ),
        ),
        migrations.AddField(
            model_name="savedview",
            name="owner",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="savedview",
            name="shared_with",
            field=models.ForeignKey(
                blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="auth.group"
            ),
        ),
        migrations.AddIndex(
            model_name="seal",
            index=django.contrib.postgres.indexes.GinIndex(fields=["items"], name="seal_items"),
        ),
        migrations.AddField(
            model_name="silence",
            name="item",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="tracker.item",
            ),
        ),
        migrations.AddIndex(
            model_name="trace",
            index=models.Index(fields=["tracker_id", "received_at"], name="trace_of_tracker"),
        ),
        migrations.AddConstraint(
            model_name="account",
            constraint=models.UniqueConstraint(
                condition=models.Q(("oidc_subject", ""), _negated=True),
                fields=("oidc_subject",),
                name="account_subject",
            ),
        ),
        migrations.AddConstraint(
            model_name="account",
            constraint=models.CheckConstraint(
                condition=models.Q(("service", False), ("oidc_subject", ""), _connector="OR"),
                name="account_service_or_subject",
                violation_error_message="A service account never signs in, so it takes no single sign-on subject.",
            ),
        ),
        migrations.AddConstraint(
            model_name="account",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("service", True), models.Q(("warn_group", None), ("warn_user", None)), _connector="OR"
                ),
                name="account_warns_for_service",
                violation_error_message="Only a service account has someone else to warn.",
            ),
        ),
        migrations.AddIndex(
            model_name="bulkjob",
            index=models.Index(condition=models.Q(("state", "running")), fields=["id"], name="bulkjob_running"),
        ),
        migrations.AddConstraint(
            model_name="bulkskip",
            constraint=models.UniqueConstraint(fields=("job", "item"), name="bulkskip_once"),
        ),
        migrations.AddIndex(
            model_name="configurationedit",
            index=models.Index(fields=["table", "row_id"], name="edit_of_row"),
        ),
        migrations.AddField(
            model_name="pendingrelease",
            name="user",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
            ),
        ),
        migrations.AddConstraint(
            model_name="suppression",
            constraint=models.UniqueConstraint(fields=("tracker", "name"), name="suppression_name_once"),
        ),
        migrations.AddConstraint(
            model_name="suppression",
            constraint=models.CheckConstraint(
                condition=models.Q(("owner_user", None), ("owner_group", None), _connector="OR"),
                name="suppression_one_owner",
                violation_error_message="The owner is a user or a group, not both.",
            ),
        ),
        migrations.AddConstraint(
            model_name="suppression",
            constraint=models.CheckConstraint(
                condition=models.Q(("ends_at__gt", models.F("starts_at"))),
                name="suppression_ends_after_start",
                violation_error_message="Its end must come after its start.",
            ),
        ),
        migrations.AddField(
            model_name="release",
            name="item",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="tracker.item",
            ),
        ),
        migrations.AddField(
            model_name="release",
            name="rule",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="tracker.suppression",
            ),
        ),
        migrations.AddIndex(
            model_name="suppressedalert",
            index=models.Index(fields=["rule", "id"], name="suppressed_by_rule"),
        ),
        migrations.AddIndex(
            model_name="suppressedalert",
            index=models.Index(fields=["tracker", "id"], name="suppressed_of_tracker"),
        ),
        migrations.AddIndex(
            model_name="suppressedalert",
            index=models.Index(fields=["tracker", "received_at"], name="suppressed_when"),
        ),
        migrations.AddConstraint(
            model_name="routingrule",
            constraint=models.UniqueConstraint(fields=("tracker", "name"), name="routingrule_name_once"),
        ),
        migrations.AddConstraint(
            model_name="routingrule",
            constraint=models.CheckConstraint(
                condition=models.Q(("assignee_user", None), ("assignee_group", None), _connector="OR"),
                name="routingrule_one_assignee",
                violation_error_message="The assignee is a user or a group, not both.",
            ),
        ),
        migrations.AddConstraint(
            model_name="savedview",
            constraint=models.UniqueConstraint(fields=("owner", "name"), name="saved_view_name"),
        ),
        migrations.AddIndex(
            model_name="release",
            index=models.Index(fields=["rule", "alert"], name="release_by_rule"),
        ),
    ]
