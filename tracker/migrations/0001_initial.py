import datetime
import uuid

import django.contrib.postgres.fields
import django.contrib.postgres.indexes
import django.contrib.postgres.search
import django.core.validators
import django.db.models.deletion
import django.db.models.functions.comparison
import django.db.models.functions.text
from django.conf import settings
from django.db import migrations, models

import tracker.common.clock
import tracker.common.schedules
import tracker.models.webhooks


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Archive",
            fields=[
                ("id", models.SmallIntegerField(default=1, primary_key=True, serialize=False)),
                (
                    "mark",
                    models.UUIDField(
                        default=uuid.uuid4, help_text="Also in the folder, so that another database leaves it alone."
                    ),
                ),
                ("partition_by", models.CharField(blank=True, max_length=6)),
                ("time_zone", models.TextField(blank=True)),
                ("position", models.BigIntegerField(default=0)),
                ("taken", models.IntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Item",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("locked_until", models.DateTimeField(blank=True, null=True)),
                ("opened_at", models.DateTimeField()),
                ("entered_at", models.DateTimeField(help_text="When it came into its queue.")),
                ("closed_at", models.DateTimeField(blank=True, null=True)),
                ("last_alert_at", models.DateTimeField(blank=True, null=True)),
                ("issue_count", models.BigIntegerField(db_default=1)),
                (
                    "revision",
                    models.BigIntegerField(help_text="Grows with every change: the seq of its last history entry."),
                ),
                ("version", models.IntegerField(help_text="Grows when what a decision rests on changes.")),
                (
                    "severity",
                    models.SmallIntegerField(
                        choices=[(5, "critical"), (4, "high"), (3, "medium"), (2, "low"), (1, "info")]
                    ),
                ),
                ("overdue", models.BooleanField(db_default=False)),
                (
                    "reissue_key",
                    models.UUIDField(blank=True, help_text="Set on the item that takes reissues.", null=True),
                ),
                (
                    "standby_key",
                    models.UUIDField(
                        blank=True, help_text="Set on an open item whose key a newer item holds.", null=True
                    ),
                ),
                ("head", models.BinaryField(help_text="The digest of its last history entry.")),
                ("sym", models.TextField(blank=True)),
                ("alertkey", models.TextField(blank=True)),
                ("summary", models.TextField(blank=True)),
                ("payload", models.TextField()),
                (
                    "edits",
                    models.TextField(
                        blank=True,
                        db_default="",
                        help_text="People's changes to the payload, as JSON. Null removes a field.",
                    ),
                ),
                (
                    "assignee_group",
                    models.ForeignKey(
                        blank=True,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="auth.group",
                    ),
                ),
                (
                    "assignee_user",
                    models.ForeignKey(
                        blank=True,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "created_by",
                    models.ForeignKey(
                        blank=True,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "edited_by",
                    models.ForeignKey(
                        blank=True,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "locked_by",
                    models.ForeignKey(
                        blank=True,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "moved_by",
                    models.ForeignKey(
                        blank=True,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ArchivePart",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("date", models.DateField(db_index=True)),
                ("items", models.IntegerField(default=0)),
                ("entries", models.BigIntegerField(default=0)),
                (
                    "sizes",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.BigIntegerField(),
                        help_text="Of its files. Null until they are up to date.",
                        null=True,
                        size=None,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ArchiveRun",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("asked_by", models.TextField()),
                ("due_at", models.DateTimeField(blank=True, help_text="Of a scheduled run.", null=True, unique=True)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("interrupted", "Interrupted"),
                        ],
                        default="waiting",
                        max_length=11,
                    ),
                ),
                ("started_at", models.DateTimeField(blank=True, null=True)),
                ("finished_at", models.DateTimeField(blank=True, null=True)),
                ("written", models.BigIntegerField(default=0, verbose_name="items written")),
                ("held", models.BigIntegerField(blank=True, null=True, verbose_name="items in the archive")),
                ("error", models.TextField(blank=True)),
            ],
            options={
                "verbose_name": "end of day run",
            },
        ),
        migrations.CreateModel(
            name="Audience",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
            ],
        ),
        migrations.CreateModel(
            name="Bookmark",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("position", models.BigIntegerField(default=0)),
                ("since", models.DateTimeField(help_text="History that is dated earlier is not news.")),
            ],
        ),
        migrations.CreateModel(
            name="Calendar",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100, unique=True)),
                (
                    "time_zone",
                    models.CharField(blank=True, help_text="By default, the business time zone.", max_length=64),
                ),
                (
                    "days",
                    models.CharField(default="mon tue wed thu fri", help_text="With spaces between.", max_length=27),
                ),
                ("opens", models.TimeField(default=datetime.time(9, 0))),
                ("closes", models.TimeField(default=datetime.time(17, 0), help_text="00:00 is the end of the day.")),
                (
                    "public_holidays",
                    models.CharField(
                        blank=True,
                        help_text="A country, one of its regions, or a market: US, GB-ENG, NYSE.",
                        max_length=20,
                    ),
                ),
                (
                    "holidays",
                    models.TextField(blank=True, help_text="Further days off, like 2027-12-24, with spaces between."),
                ),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Epoch",
            fields=[
                ("id", models.SmallIntegerField(primary_key=True, serialize=False)),
                ("value", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="LinkType",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(help_text="Such as: derives to", max_length=100, unique=True)),
                (
                    "complement",
                    models.CharField(help_text="From the other end: is derived from", max_length=100, unique=True),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Mailbox",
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
                ("wanted", models.BooleanField(default=True)),
                ("mailed_at", models.DateTimeField(blank=True, null=True)),
            ],
            options={
                "verbose_name_plural": "mailboxes",
            },
        ),
        migrations.CreateModel(
            name="RejectedAlert",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("received_at", models.DateTimeField(db_index=True)),
                ("sender", models.TextField()),
                (
                    "tracker",
                    models.TextField(blank=True, help_text="The name that the alert gave, where it could be read."),
                ),
                ("code", models.TextField()),
                ("detail", models.TextField()),
                ("raw", models.BinaryField(help_text="The bytes as they were sent.")),
            ],
        ),
        migrations.CreateModel(
            name="Alert",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("seq", models.BigIntegerField(help_text="The history entry that it made.")),
                ("received_at", models.DateTimeField()),
                ("outcome", models.TextField()),
                ("sender", models.TextField()),
                ("body", models.TextField()),
                (
                    "item",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="tracker.item",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Tracker",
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
                ("display_name", models.CharField(blank=True, max_length=200)),
                ("description", models.TextField(blank=True)),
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
                (
                    "name",
                    models.CharField(
                        help_text="What senders put in an alert's tracker field.",
                        max_length=100,
                        unique=True,
                        validators=[
                            django.core.validators.RegexValidator(
                                "/", "A tracker's name cannot hold a slash.", inverse_match=True
                            )
                        ],
                    ),
                ),
                (
                    "active",
                    models.BooleanField(
                        default=True,
                        help_text="An inactive tracker takes no new alerts. Its items can still be worked.",
                    ),
                ),
                (
                    "reissues",
                    models.BooleanField(
                        default=False,
                        help_text="An alert with the sym and alertkey of an open item is added to that item.",
                    ),
                ),
                (
                    "use_reissue_data",
                    models.BooleanField(default=False, help_text="A reissue replaces the item's summary and payload."),
                ),
                (
                    "persist_reissues",
                    models.BooleanField(
                        default=False, help_text="A reissue of a closed item reopens it instead of making a new one."
                    ),
                ),
                (
                    "require_create_role",
                    models.BooleanField(
                        default=False,
                        help_text="Only the create grant, and not work, lets a group create items by hand.",
                    ),
                ),
                (
                    "locking",
                    models.BooleanField(
                        default=False, help_text="Whoever begins to edit an item keeps others out of it."
                    ),
                ),
                (
                    "case",
                    models.BooleanField(default=False, help_text="Its items are cases, which gather other items."),
                ),
                (
                    "new_item_hooks",
                    models.TextField(blank=True, help_text="What runs when an item is created or reopened, in order."),
                ),
                (
                    "case_hooks",
                    models.TextField(
                        blank=True, help_text="What runs to validate an item that is created with links, in order."
                    ),
                ),
                (
                    "attachment_types",
                    models.TextField(
                        blank=True,
                        default="csv docx eml gif jpeg jpg json log msg pdf png pptx txt xls xlsx zip",
                        help_text="File extensions, with spaces between.",
                    ),
                ),
                (
                    "max_attachment_mb",
                    models.PositiveSmallIntegerField(
                        default=10,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(30),
                        ],
                        verbose_name="largest attachment, in MB",
                    ),
                ),
                (
                    "alertmanager_sym_label",
                    models.CharField(
                        blank=True,
                        help_text="The label that gives sym. By default instance, or else alertname.",
                        max_length=100,
                    ),
                ),
                (
                    "alertmanager_resolved_transition",
                    models.CharField(
                        blank=True,
                        help_text="The transition that an item makes when its alert is resolved.",
                        max_length=100,
                    ),
                ),
                (
                    "alertmanager_resolved_resolution",
                    models.CharField(
                        blank=True, help_text="The resolution for that transition, where it needs one.", max_length=100
                    ),
                ),
                (
                    "builtin",
                    models.SlugField(
                        blank=True,
                        db_index=False,
                        editable=False,
                        help_text="The name by which code finds a built-in tracker.",
                    ),
                ),
            ],
            options={
                "ordering": ["name"],
                "permissions": [
                    ("view_items", "Read items"),
                    ("work_items", "Read and work items"),
                    ("raise_alerts", "Post alerts"),
                    ("create_items", "Create items by hand"),
                    ("override_lock", "Take over another user's lock"),
                    ("delete_content", "Delete comments and attachments"),
                ],
            },
            bases=("tracker.audience", models.Model),
        ),
        migrations.AddField(
            model_name="item",
            name="audience",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="tracker.audience",
            ),
        ),
        migrations.CreateModel(
            name="Change",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("position", models.BigIntegerField(blank=True, null=True)),
                ("items", django.contrib.postgres.fields.ArrayField(base_field=models.BigIntegerField(), size=None)),
                ("seqs", django.contrib.postgres.fields.ArrayField(base_field=models.BigIntegerField(), size=None)),
            ],
            options={
                "indexes": [
                    models.Index(condition=models.Q(("position", None)), fields=["id"], name="change_unnumbered")
                ],
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("position", None), _negated=True),
                        fields=("position",),
                        name="change_position",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="EndOfDay",
            fields=[
                ("id", models.SmallIntegerField(default=1, editable=False, primary_key=True, serialize=False)),
                ("active", models.BooleanField(default=True, verbose_name="run every day")),
                ("at", models.TimeField(default=datetime.time(0, 0), help_text="The time of day, like 18:30.")),
                (
                    "time_zone",
                    models.CharField(
                        blank=True,
                        help_text="Of that time, like Europe/London. By default, the business time zone.",
                        max_length=64,
                        validators=[tracker.common.schedules.validate_zone],
                    ),
                ),
                (
                    "partition_by",
                    models.CharField(
                        choices=[
                            ("opened", "The date on which an item was opened"),
                            ("closed", "The date on which it was closed"),
                        ],
                        default="opened",
                        help_text=(
                            "Dates are those of the business time zone. After a change, the next run writes "
                            "everything again."
                        ),
                        max_length=6,
                    ),
                ),
                ("next_run_at", models.DateTimeField(editable=False, null=True)),
            ],
            options={
                "verbose_name": "end of day",
                "verbose_name_plural": "end of day",
                "constraints": [models.CheckConstraint(condition=models.Q(("id", 1)), name="one_end_of_day")],
            },
        ),
        migrations.CreateModel(
            name="Message",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("text", models.TextField()),
                ("users", django.contrib.postgres.fields.ArrayField(base_field=models.BigIntegerField(), size=None)),
                ("groups", django.contrib.postgres.fields.ArrayField(base_field=models.BigIntegerField(), size=None)),
                ("at", models.DateTimeField(default=tracker.common.clock.now)),
                (
                    "item",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="tracker.item",
                    ),
                ),
                (
                    "sender",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Queue",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100)),
                ("display_name", models.CharField(blank=True, max_length=200)),
                ("description", models.TextField(blank=True)),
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
                (
                    "state",
                    models.CharField(
                        choices=[("none", "None"), ("initial", "Initial"), ("final", "Final")],
                        default="none",
                        max_length=10,
                    ),
                ),
                ("position", models.PositiveIntegerField(default=0, help_text="Lower comes first.")),
                (
                    "status",
                    models.CharField(
                        blank=True, help_text="Shown on items instead of the queue's name.", max_length=100
                    ),
                ),
                (
                    "color",
                    models.CharField(
                        blank=True,
                        max_length=7,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A#([0-9a-fA-F]{3}){1,2}\\Z", "Write a colour like #c62828."
                            )
                        ],
                        verbose_name="colour",
                    ),
                ),
                (
                    "text_style",
                    models.CharField(
                        choices=[
                            ("normal", "Normal"),
                            ("bold", "Bold"),
                            ("italic", "Italic"),
                            ("bold italic", "Bold Italic"),
                        ],
                        default="normal",
                        max_length=11,
                    ),
                ),
                (
                    "ttl",
                    models.DurationField(
                        blank=True,
                        help_text="An item that stays here longer is marked overdue.",
                        null=True,
                        verbose_name="time to live",
                    ),
                ),
                (
                    "ttl_hooks",
                    models.TextField(
                        blank=True, help_text="What runs when an item outstays the time to live, in order."
                    ),
                ),
                (
                    "reopen",
                    models.CharField(
                        choices=[
                            ("initial", "To the initial queue"),
                            ("previous", "To the queue that it was closed from"),
                            ("named", "To the reopen queue"),
                            ("never", "Never"),
                        ],
                        default="initial",
                        help_text="Where a final queue's items reopen.",
                        max_length=10,
                    ),
                ),
                (
                    "role",
                    models.SlugField(
                        blank=True,
                        db_index=False,
                        editable=False,
                        help_text="The name by which code finds a built-in queue.",
                    ),
                ),
                (
                    "calendar",
                    models.ForeignKey(
                        blank=True,
                        help_text="Count only its business hours towards the time to live.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="tracker.calendar",
                    ),
                ),
                (
                    "owner_group",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="auth.group",
                    ),
                ),
                (
                    "owner_user",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "reopen_queue",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="tracker.queue",
                    ),
                ),
            ],
            options={
                "ordering": ["position", "id"],
                "permissions": [("use_queue", "Move items into and out of this queue")],
            },
        ),
        migrations.AddField(
            model_name="item",
            name="closed_from",
            field=models.ForeignKey(
                blank=True,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="tracker.queue",
            ),
        ),
        migrations.AddField(
            model_name="item",
            name="queue",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="tracker.queue",
            ),
        ),
        migrations.CreateModel(
            name="AllowedQueue",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "queue",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT, related_name="+", to="tracker.queue"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="QueueCount",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("delta", models.BigIntegerField()),
                (
                    "audience",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="tracker.audience",
                    ),
                ),
                (
                    "queue",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="tracker.queue",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Receipt",
            fields=[
                (
                    "digest",
                    models.UUIDField(
                        help_text="Of the tracker and the sender's id.", primary_key=True, serialize=False
                    ),
                ),
                (
                    "alert",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="tracker.alert",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Resolution",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100)),
                ("display_name", models.CharField(blank=True, max_length=200)),
                ("description", models.TextField(blank=True)),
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
                ("position", models.PositiveIntegerField(default=0, help_text="Lower comes first.")),
                (
                    "queue",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="resolutions", to="tracker.queue"
                    ),
                ),
            ],
            options={
                "ordering": ["position", "id"],
            },
        ),
        migrations.AddField(
            model_name="item",
            name="resolution",
            field=models.ForeignKey(
                blank=True,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="tracker.resolution",
            ),
        ),
        migrations.CreateModel(
            name="StoredFile",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("path", models.TextField(help_text="Its generated name in the storage.", unique=True)),
                ("size", models.BigIntegerField()),
                ("salt", models.CharField(max_length=32)),
                ("digest", models.CharField(help_text="SHA-256 of the salt followed by the bytes.", max_length=64)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("held", "Waiting for the virus scan"),
                            ("available", "Available"),
                            ("infected", "Infected"),
                        ],
                        default="held",
                        max_length=10,
                    ),
                ),
                ("threat", models.TextField(blank=True, help_text="What the scan found.")),
                ("stored_at", models.DateTimeField()),
                (
                    "scan_at",
                    models.DateTimeField(
                        blank=True, help_text="When a held file is next given to the scanner.", null=True
                    ),
                ),
                ("discard_at", models.DateTimeField(blank=True, help_text="Set while no item holds it.", null=True)),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("scan_at", None), _negated=True), fields=["scan_at"], name="file_to_scan"
                    ),
                    models.Index(
                        condition=models.Q(("discard_at", None), _negated=True),
                        fields=["discard_at"],
                        name="file_to_discard",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Attachment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("seq", models.BigIntegerField(help_text="The history entry that it belongs to.")),
                ("name", models.TextField()),
                ("uploader", models.TextField()),
                ("at", models.DateTimeField()),
                (
                    "item",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="tracker.item"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        blank=True,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "file",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="attachments", to="tracker.storedfile"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Token",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100)),
                ("digest", models.CharField(editable=False, max_length=64, unique=True)),
                ("read_only", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=tracker.common.clock.now, editable=False)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="tokens", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="Transition",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100)),
                ("display_name", models.CharField(blank=True, max_length=200)),
                ("description", models.TextField(blank=True)),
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
                ("position", models.PositiveIntegerField(default=0, help_text="Lower comes first.")),
                (
                    "min_comment",
                    models.PositiveSmallIntegerField(
                        default=0,
                        help_text="Characters, not counting outer white space.",
                        verbose_name="minimum comment",
                    ),
                ),
                (
                    "four_eyes",
                    models.BooleanField(
                        default=False,
                        help_text="Refuses whoever created the item by hand, last moved it or last edited it.",
                    ),
                ),
                ("assign_to_current_user", models.BooleanField(default=False)),
                (
                    "popup",
                    models.BooleanField(
                        default=False, help_text="The desk asks before it makes the transition.", verbose_name="pop-up"
                    ),
                ),
                ("form", models.TextField(blank=True, help_text="A JSON Schema for what the user must fill in.")),
                ("hooks", models.TextField(blank=True, help_text="What runs when the transition is made, in order.")),
                (
                    "notification_hooks",
                    models.TextField(blank=True, help_text="What runs to tell people of the transition, in order."),
                ),
                (
                    "assign_to",
                    models.ForeignKey(
                        blank=True,
                        help_text="Reassigns the item to this user.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "from_queue",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tracker.queue",
                    ),
                ),
                (
                    "to_queue",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tracker.queue",
                    ),
                ),
                (
                    "tracker",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="transitions", to="tracker.tracker"
                    ),
                ),
            ],
            options={
                "ordering": ["position", "id"],
                "permissions": [("use_transition", "Make this transition")],
            },
        ),
        migrations.CreateModel(
            name="TransitionGrant",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "content_object",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="grants", to="tracker.transition"
                    ),
                ),
                ("group", models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to="auth.group")),
                ("permission", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to="auth.permission")),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Watch",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("after", models.BigIntegerField(help_text="The item's revision when the watch began.")),
                (
                    "item",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="tracker.item",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "watches",
            },
        ),
        migrations.CreateModel(
            name="ArchivedItem",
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
                ("revision", models.BigIntegerField()),
                ("date", models.DateField()),
                (
                    "part",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="tracker.archivepart",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ItemWords",
            fields=[
                (
                    "item",
                    models.OneToOneField(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="searchable",
                        serialize=False,
                        to="tracker.item",
                    ),
                ),
                ("words", django.contrib.postgres.search.SearchVectorField()),
            ],
            options={
                "indexes": [django.contrib.postgres.indexes.GinIndex(fields=["words"], name="item_words")],
            },
        ),
        migrations.CreateModel(
            name="Webhook",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100, unique=True)),
                (
                    "url",
                    models.CharField(
                        max_length=2000, validators=[tracker.models.webhooks.check_url], verbose_name="address"
                    ),
                ),
                ("active", models.BooleanField(default=True)),
                ("events", models.TextField(validators=[tracker.models.webhooks.check_events])),
                ("digests", models.BooleanField(default=True, help_text="Send a storm as one call.")),
                (
                    "body",
                    models.TextField(
                        blank=True,
                        help_text=(
                            'JSON with placeholders in its strings, like {"text": "{{ text }}"}. '
                            "Blank sends everything."
                        ),
                        validators=[tracker.models.webhooks.check_body],
                    ),
                ),
                (
                    "secret",
                    models.CharField(default=tracker.models.webhooks.new_secret, editable=False, max_length=100),
                ),
                (
                    "user",
                    models.ForeignKey(
                        blank=True,
                        help_text=(
                            "Send only what this user may see. Without one, it is sent what the trackers' own"
                            " grants cover."
                        ),
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "trackers",
                    models.ManyToManyField(
                        help_text="It hears of these, and of no others.", related_name="+", to="tracker.tracker"
                    ),
                ),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="TrackerGrant",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("group", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to="auth.group")),
                ("permission", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to="auth.permission")),
                (
                    "content_object",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="grants", to="tracker.tracker"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="tracker",
            name="allowed_queues",
            field=models.ManyToManyField(
                blank=True,
                help_text="A new item can be linked only to items in these queues. With none, any queue will do.",
                related_name="+",
                through="tracker.AllowedQueue",
                to="tracker.queue",
            ),
        ),
        migrations.AddField(
            model_name="tracker",
            name="owner_group",
            field=models.ForeignKey(
                blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="auth.group"
            ),
        ),
        migrations.AddField(
            model_name="tracker",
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
            model_name="queue",
            name="tracker",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="queues", to="tracker.tracker"
            ),
        ),
        migrations.AddField(
            model_name="item",
            name="tracker",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="tracker.tracker",
            ),
        ),
        migrations.CreateModel(
            name="Episode",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "tracker",
                        "fingerprint",
                        "started_at",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("fingerprint", models.TextField()),
                ("started_at", models.DateTimeField(help_text="By the sender's clock.")),
                ("resolved_at", models.DateTimeField(blank=True, help_text="When word of its end arrived.", null=True)),
                (
                    "item",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        help_text="The last that it raised.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="tracker.item",
                    ),
                ),
                (
                    "tracker",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tracker.tracker",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="allowedqueue",
            name="tracker",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tracker.tracker"
            ),
        ),
        migrations.AddField(
            model_name="alert",
            name="tracker",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="tracker.tracker",
            ),
        ),
        migrations.CreateModel(
            name="Comment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("seq", models.BigIntegerField(help_text="The history entry that it belongs to.")),
                ("text", models.TextField()),
                ("salt", models.CharField(max_length=32)),
                (
                    "item",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="tracker.item"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("item", "seq"), name="comment_of_entry")],
            },
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("handler", models.TextField()),
                ("payload", models.TextField()),
                ("label", models.TextField(verbose_name="destination")),
                (
                    "state",
                    models.CharField(
                        choices=[("waiting", "Waiting"), ("done", "Done"), ("failed", "Failed")],
                        default="waiting",
                        max_length=10,
                    ),
                ),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("error", models.TextField(blank=True, verbose_name="last error")),
                ("created_at", models.DateTimeField(default=tracker.common.clock.now, verbose_name="created")),
                (
                    "due_at",
                    models.DateTimeField(
                        default=tracker.common.clock.now, help_text="When it is next tried, or else when it ended."
                    ),
                ),
                (
                    "item",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="tracker.item",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "deliveries",
                "indexes": [
                    models.Index(
                        condition=models.Q(("state", "waiting")),
                        fields=["label", "due_at", "id"],
                        name="delivery_waiting",
                    ),
                    models.Index(condition=models.Q(("state", "done")), fields=["due_at"], name="delivery_done"),
                    models.Index(condition=models.Q(("state", "failed")), fields=["id"], name="delivery_failed"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Entry",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "item", "seq", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("seq", models.BigIntegerField()),
                ("at", models.DateTimeField()),
                ("kind", models.TextField()),
                ("body", models.TextField()),
                ("digest", models.BinaryField(help_text="SHA-256 of the previous entry's digest followed by body.")),
                (
                    "item",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="tracker.item",
                    ),
                ),
                (
                    "other_audience",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        help_text="That of another item which the entry names.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="tracker.audience",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "entries",
                "indexes": [
                    models.Index(
                        condition=models.Q(("kind__in", ["created", "reissued", "locked", "unlocked"]), _negated=True),
                        fields=["item", "seq"],
                        name="entry_activity",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Link",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "source",
                    models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name="+", to="tracker.item"),
                ),
                (
                    "target",
                    models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name="+", to="tracker.item"),
                ),
                (
                    "type",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="tracker.linktype"
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        django.db.models.functions.comparison.Least("source", "target"),
                        django.db.models.functions.comparison.Greatest("source", "target"),
                        models.F("type"),
                        name="link_once",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("source", models.F("target")), _negated=True), name="link_joins_two"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Notice",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "reason",
                    models.CharField(
                        choices=[
                            ("mentioned", "Mentioned"),
                            ("assigned", "Assigned"),
                            ("overdue", "Overdue"),
                            ("transitioned", "Moved"),
                            ("watched", "Watched"),
                            ("message", "Message"),
                        ],
                        max_length=20,
                    ),
                ),
                ("seq", models.BigIntegerField(blank=True, help_text="The history entry that it tells of.", null=True)),
                ("text", models.TextField()),
                ("at", models.DateTimeField()),
                ("count", models.BigIntegerField(default=1)),
                (
                    "items",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.BigIntegerField(),
                        help_text="The latest of the items that it stands for.",
                        size=None,
                    ),
                ),
                ("made_at", models.DateTimeField(db_index=True)),
                ("read", models.BooleanField(default=False)),
                (
                    "unmailed",
                    models.BigIntegerField(default=0, help_text="How many of its events still wait for a mail."),
                ),
                ("unmailed_since", models.DateTimeField(blank=True, null=True)),
                (
                    "audience",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="tracker.audience",
                    ),
                ),
                (
                    "item",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="tracker.item",
                    ),
                ),
                (
                    "other_audience",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="tracker.audience",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["user", "id"], name="notice_inbox"),
                    models.Index(condition=models.Q(("read", False)), fields=["user", "id"], name="notice_unread"),
                    models.Index(condition=models.Q(("unmailed__gt", 0)), fields=["user"], name="notice_unmailed"),
                ],
            },
        ),
        migrations.CreateModel(
            name="QueueGrant",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "content_object",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="grants", to="tracker.queue"
                    ),
                ),
                ("group", models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to="auth.group")),
                ("permission", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to="auth.permission")),
            ],
            options={
                "abstract": False,
                "unique_together": {("group", "permission", "content_object")},
            },
        ),
        migrations.AddConstraint(
            model_name="resolution",
            constraint=models.UniqueConstraint(fields=("queue", "name"), name="resolution_name_once"),
        ),
        migrations.AddConstraint(
            model_name="attachment",
            constraint=models.UniqueConstraint(fields=("item", "seq"), name="attachment_of_entry"),
        ),
        migrations.AlterUniqueTogether(
            name="transitiongrant",
            unique_together={("group", "permission", "content_object")},
        ),
        migrations.AddConstraint(
            model_name="watch",
            constraint=models.UniqueConstraint(fields=("item", "user"), name="watch_once"),
        ),
        migrations.AddIndex(
            model_name="archiveditem",
            index=models.Index(
                condition=models.Q(("part", None), _negated=True), fields=["part"], name="archived_in_part"
            ),
        ),
        migrations.AddIndex(
            model_name="archiveditem",
            index=models.Index(condition=models.Q(("part", None)), fields=["date", "item"], name="archived_waiting"),
        ),
        migrations.AddConstraint(
            model_name="transition",
            constraint=models.UniqueConstraint(
                fields=("tracker", "name", "from_queue"), name="transition_name_once", nulls_distinct=False
            ),
        ),
        migrations.AddConstraint(
            model_name="transition",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("from_queue", None), ("name", "Reopen"), ("to_queue", None)),
                    models.Q(
                        models.Q(("name", "Reopen"), _negated=True),
                        ("from_queue__isnull", False),
                        ("to_queue__isnull", False),
                    ),
                    _connector="OR",
                ),
                name="transition_has_ends",
                violation_error_message="A transition needs both queues, except Reopen, which has neither.",
            ),
        ),
        migrations.AddConstraint(
            model_name="transition",
            constraint=models.CheckConstraint(
                condition=models.Q(("from_queue", models.F("to_queue")), _negated=True),
                name="transition_moves",
                violation_error_message="A transition leads to another queue.",
            ),
        ),
        migrations.AlterUniqueTogether(
            name="trackergrant",
            unique_together={("group", "permission", "content_object")},
        ),
        migrations.AddConstraint(
            model_name="tracker",
            constraint=models.CheckConstraint(
                condition=models.Q(("owner_user", None), ("owner_group", None), _connector="OR"),
                name="tracker_one_owner",
                violation_error_message="The owner is a user or a group, not both.",
            ),
        ),
        migrations.AddConstraint(
            model_name="tracker",
            constraint=models.UniqueConstraint(
                condition=models.Q(("builtin", ""), _negated=True), fields=("builtin",), name="tracker_builtin_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="queue",
            constraint=models.CheckConstraint(
                condition=models.Q(("owner_user", None), ("owner_group", None), _connector="OR"),
                name="queue_one_owner",
                violation_error_message="The owner is a user or a group, not both.",
            ),
        ),
        migrations.AddConstraint(
            model_name="queue",
            constraint=models.UniqueConstraint(fields=("tracker", "name"), name="queue_name_once"),
        ),
        migrations.AddConstraint(
            model_name="queue",
            constraint=models.UniqueConstraint(fields=("tracker", "id"), name="queue_of_tracker"),
        ),
        migrations.AddConstraint(
            model_name="queue",
            constraint=models.UniqueConstraint(
                condition=models.Q(("role", ""), _negated=True), fields=("tracker", "role"), name="queue_role_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="queue",
            constraint=models.UniqueConstraint(
                condition=models.Q(("state", "initial")),
                fields=("tracker",),
                name="queue_one_initial",
                violation_error_message="A tracker has exactly one initial queue.",
            ),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(fields=["audience", "queue", "id"], name="item_place"),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(fields=["sym", "id"], name="item_sym"),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                django.db.models.functions.text.Left("alertkey", 100),
                condition=models.Q(("alertkey", ""), _negated=True),
                name="item_alertkey",
            ),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                condition=models.Q(("assignee_user", None), _negated=True),
                fields=["assignee_user", "id"],
                name="item_user",
            ),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                condition=models.Q(("assignee_group", None), _negated=True),
                fields=["assignee_group", "id"],
                name="item_group",
            ),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                condition=models.Q(("closed_at", None), ("overdue", False)),
                fields=["queue", "entered_at"],
                name="item_stay",
            ),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                condition=models.Q(("locked_until", None), _negated=True), fields=["locked_until"], name="item_locked"
            ),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(condition=models.Q(("overdue", True)), fields=["id"], name="item_overdue"),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                condition=models.Q(("standby_key", None), _negated=True), fields=["standby_key"], name="item_standby"
            ),
        ),
        migrations.AddConstraint(
            model_name="item",
            constraint=models.UniqueConstraint(
                condition=models.Q(("reissue_key", None), _negated=True),
                fields=("reissue_key",),
                name="item_reissue_key",
            ),
        ),
        migrations.AddConstraint(
            model_name="item",
            constraint=models.CheckConstraint(
                condition=models.Q(("assignee_user", None), ("assignee_group", None), _connector="OR"),
                name="item_one_assignee",
            ),
        ),
        migrations.AddConstraint(
            model_name="item",
            constraint=models.CheckConstraint(
                condition=models.Q(("resolution", None), ("closed_at__isnull", False), _connector="OR"),
                name="item_resolved_when_closed",
            ),
        ),
        migrations.AddConstraint(
            model_name="allowedqueue",
            constraint=models.UniqueConstraint(fields=("tracker", "queue"), name="queue_allowed_once"),
        ),
        migrations.AddIndex(
            model_name="alert",
            index=models.Index(fields=["item", "seq"], name="alert_of_item"),
        ),
        migrations.AddIndex(
            model_name="alert",
            index=models.Index(fields=["tracker", "received_at"], name="alert_of_tracker"),
        ),
    ]
