import django.core.validators
import django.db.models.deletion
from django.db import migrations, models

import extracts.models.entities
import tracker.common.remote
import tracker.common.schedules


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        ("tracker", "0002_invariants"),
    ]

    operations = [
        migrations.CreateModel(
            name="Book",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("loaded_at", models.DateTimeField()),
                ("loaded_by", models.CharField(max_length=150)),
                ("origin", models.TextField(help_text="The files or views that it came from.")),
                ("contracts", models.PositiveIntegerField()),
                ("lots", models.PositiveIntegerField()),
                ("movements", models.PositiveIntegerField()),
                (
                    "confirmed",
                    models.BooleanField(
                        default=False, help_text="It halved a table, and whoever loaded it confirmed that."
                    ),
                ),
                ("replaced_at", models.DateTimeField(null=True)),
                ("kept", models.BooleanField(default=True, help_text="Whether its rows are still stored.")),
            ],
            options={
                "verbose_name": "trading load",
            },
        ),
        migrations.CreateModel(
            name="Heartbeat",
            fields=[
                (
                    "part",
                    models.CharField(
                        choices=[("scheduler", "Scheduler"), ("listener", "Listener")],
                        max_length=10,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="ExtractRequest",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("type", models.CharField(default="Race", max_length=10)),
                ("cut_off", models.DateField()),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("Start", "Start"),
                            ("Read 1", "Read 1"),
                            ("Write 1", "Write 1"),
                            ("Read 2", "Read 2"),
                            ("Write 2", "Write 2"),
                            ("Done", "Done"),
                            ("Failed", "Failed"),
                        ],
                        default="Start",
                        max_length=10,
                    ),
                ),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("requested_at", models.DateTimeField()),
                ("started_at", models.DateTimeField(null=True)),
                ("finished_at", models.DateTimeField(null=True)),
                ("inventory_rows", models.PositiveIntegerField(null=True)),
                ("physical_rows", models.PositiveIntegerField(null=True)),
                (
                    "detail",
                    models.TextField(blank=True, help_text="Why it failed, or that a rival's result stands instead."),
                ),
                (
                    "book",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="requests",
                        to="extracts.book",
                    ),
                ),
                (
                    "item",
                    models.ForeignKey(
                        help_text="The trigger's alert for this entity.",
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="tracker.item",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Snapshot",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("cut_off", models.DateField()),
                ("source_loaded_at", models.DateTimeField()),
                ("require_title", models.BooleanField(help_text="As the entity had it when the run began.")),
                ("inventory_rows", models.PositiveIntegerField(default=0)),
                ("physical_rows", models.PositiveIntegerField(default=0)),
                (
                    "extracted_at",
                    models.DateTimeField(help_text="When it became current. Until then nobody reads it.", null=True),
                ),
                ("replaced_at", models.DateTimeField(null=True)),
                (
                    "book",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="snapshots", to="extracts.book"
                    ),
                ),
                (
                    "request",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="snapshots",
                        to="extracts.extractrequest",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="PhysicalRow",
            fields=[
                (
                    "position",
                    models.IntegerField(
                        help_text="1, 2, 3 and so on without a gap, in the order of the lot or contract."
                    ),
                ),
                ("commodity", models.TextField()),
                ("counterparty", models.TextField()),
                ("unit", models.TextField()),
                ("quantity", models.DecimalField(decimal_places=10, max_digits=28)),
                ("priced_quantity", models.DecimalField(decimal_places=10, max_digits=28)),
                ("unpriced_quantity", models.DecimalField(decimal_places=10, max_digits=28)),
                ("signed_quantity", models.DecimalField(decimal_places=10, max_digits=28)),
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "snapshot", "position", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("contract", models.TextField(db_collation="C")),
                ("side", models.TextField(choices=[("purchase", "Purchase"), ("sale", "Sale")])),
                (
                    "ownership",
                    models.TextField(
                        choices=[("entity", "Entity"), ("association", "Association"), ("third-party", "Third Party")]
                    ),
                ),
                ("contract_date", models.DateField()),
                ("contract_quantity", models.DecimalField(decimal_places=10, max_digits=28)),
                (
                    "snapshot",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="extracts.snapshot",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="InventoryRow",
            fields=[
                (
                    "position",
                    models.IntegerField(
                        help_text="1, 2, 3 and so on without a gap, in the order of the lot or contract."
                    ),
                ),
                ("commodity", models.TextField()),
                ("counterparty", models.TextField()),
                ("unit", models.TextField()),
                ("quantity", models.DecimalField(decimal_places=10, max_digits=28)),
                ("priced_quantity", models.DecimalField(decimal_places=10, max_digits=28)),
                ("unpriced_quantity", models.DecimalField(decimal_places=10, max_digits=28)),
                ("signed_quantity", models.DecimalField(decimal_places=10, max_digits=28)),
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "snapshot", "position", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("lot", models.TextField(db_collation="C")),
                ("purchase_contract", models.TextField(db_collation="C")),
                (
                    "ownership",
                    models.TextField(
                        choices=[("entity", "Entity"), ("association", "Association"), ("third-party", "Third Party")]
                    ),
                ),
                ("warehouse", models.TextField()),
                ("country", models.TextField()),
                ("warehoused_on", models.DateField()),
                ("has_title", models.BooleanField(null=True)),
                ("marking", models.TextField()),
                (
                    "snapshot",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="extracts.snapshot",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Step",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("Start", "Start"),
                            ("Read 1", "Read 1"),
                            ("Write 1", "Write 1"),
                            ("Read 2", "Read 2"),
                            ("Write 2", "Write 2"),
                            ("Done", "Done"),
                            ("Failed", "Failed"),
                        ],
                        max_length=10,
                    ),
                ),
                ("at", models.DateTimeField()),
                ("rows", models.PositiveIntegerField(help_text="How many it read or wrote, once it has.", null=True)),
                (
                    "request",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="steps", to="extracts.extractrequest"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="TradingEntity",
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
                (
                    "code",
                    models.CharField(
                        help_text="As in trading files, triggers and OData addresses, where any case will do.",
                        max_length=20,
                        unique=True,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^[A-Z0-9][A-Z0-9_-]*$", "A code is letters, digits, hyphens and underscores, like BR."
                            )
                        ],
                    ),
                ),
                ("name", models.CharField(blank=True, max_length=200)),
                (
                    "require_title",
                    models.BooleanField(default=False, help_text="Leave lots without title out of the inventory."),
                ),
                (
                    "data_due",
                    models.TimeField(
                        blank=True,
                        help_text="An item is raised if nothing has been loaded that day by this time.",
                        null=True,
                    ),
                ),
                (
                    "extract_due",
                    models.TimeField(
                        blank=True,
                        help_text="An item is raised if that day's extract has not been made by this time.",
                        null=True,
                    ),
                ),
                (
                    "database",
                    models.CharField(
                        blank=True,
                        help_text="Another PostgreSQL that each run reads, like postgresql://reader@db.example.com/trading.",
                        max_length=500,
                        validators=[tracker.common.remote.validate_database],
                    ),
                ),
                (
                    "credential",
                    models.CharField(
                        blank=True,
                        help_text="A name like RISK_DB. The secret itself is in the environment variable ACTION_TRACKER_CREDENTIAL_RISK_DB.",
                        max_length=100,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A[A-Z][A-Z0-9_]*\\Z",
                                "This is not the secret, but its name. A name like RISK_DB. The secret itself is in the environment variable ACTION_TRACKER_CREDENTIAL_RISK_DB.",
                            )
                        ],
                    ),
                ),
                ("contracts_view", models.CharField(default="contracts", max_length=127)),
                ("lots_view", models.CharField(default="lots", max_length=127)),
                ("movements_view", models.CharField(default="movements", max_length=127)),
                (
                    "calendar",
                    models.ForeignKey(
                        blank=True,
                        help_text="The days on which they are due. By default, Monday to Friday.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="tracker.calendar",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "trading entities",
                "ordering": ["code"],
                "permissions": (
                    ("view_extracts", "Read snapshots, runs and their items"),
                    ("run_extracts", "Read, start runs and work their items"),
                    ("load_trading", "Load trading data"),
                ),
            },
            bases=("tracker.audience",),
        ),
        migrations.AddField(
            model_name="snapshot",
            name="entity",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="snapshots", to="extracts.tradingentity"
            ),
        ),
        migrations.CreateModel(
            name="Schedule",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100, unique=True)),
                (
                    "cron",
                    models.CharField(
                        help_text="Minute, hour, day, month and weekday, like 30 6 * * mon-fri.",
                        max_length=100,
                        validators=[tracker.common.schedules.validate_cron],
                    ),
                ),
                (
                    "time_zone",
                    models.CharField(
                        blank=True,
                        help_text="By default, the business time zone.",
                        max_length=64,
                        validators=[tracker.common.schedules.validate_zone],
                    ),
                ),
                (
                    "cut_off",
                    models.CharField(
                        default="-1",
                        help_text="0 is the day of the run, -1 the day before, and yyyymmdd one fixed date.",
                        max_length=8,
                        validators=[extracts.models.entities.validate_cut_off],
                        verbose_name="cut-off",
                    ),
                ),
                ("active", models.BooleanField(default=True)),
                ("next_run_at", models.DateTimeField(editable=False, null=True, verbose_name="next run")),
                ("entities", models.ManyToManyField(related_name="schedules", to="extracts.tradingentity")),
            ],
            options={
                "verbose_name": "extract schedule",
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Fault",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("run", "A failed, stuck or missed run"),
                            ("data-late", "Data Late"),
                            ("extract-late", "Extract Late"),
                        ],
                        max_length=12,
                    ),
                ),
                ("day", models.DateField(help_text="The run's cut-off, or the day on which something was due.")),
                ("mended_at", models.DateTimeField(null=True)),
                (
                    "item",
                    models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name="+", to="tracker.item"),
                ),
                (
                    "entity",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="faults", to="extracts.tradingentity"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="extractrequest",
            name="entity",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="requests", to="extracts.tradingentity"
            ),
        ),
        migrations.CreateModel(
            name="EntityGrant",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("group", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to="auth.group")),
                ("permission", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to="auth.permission")),
                (
                    "content_object",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="grants", to="extracts.tradingentity"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="book",
            name="entity",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="books", to="extracts.tradingentity"
            ),
        ),
        migrations.CreateModel(
            name="Trigger",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "source",
                    models.CharField(
                        choices=[("schedule", "Schedule"), ("button", "Button"), ("event", "Event")], max_length=10
                    ),
                ),
                ("fired_at", models.DateTimeField()),
                ("fired_by", models.CharField(max_length=150)),
                ("due_at", models.DateTimeField(null=True)),
                ("tid", models.TextField(blank=True, verbose_name="TID")),
                ("topic", models.TextField(blank=True)),
                ("title", models.TextField(blank=True)),
                ("message", models.TextField(blank=True)),
                (
                    "schedule",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="triggers",
                        to="extracts.schedule",
                    ),
                ),
            ],
            options={
                "verbose_name": "extract trigger",
            },
        ),
        migrations.AddField(
            model_name="extractrequest",
            name="trigger",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="requests", to="extracts.trigger"
            ),
        ),
        migrations.CreateModel(
            name="Contract",
            fields=[
                ("quantity", models.DecimalField(decimal_places=10, max_digits=28)),
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "book", "contract", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("contract", models.TextField(db_collation="C")),
                ("side", models.TextField(choices=[("purchase", "Purchase"), ("sale", "Sale")])),
                (
                    "ownership",
                    models.TextField(
                        choices=[("entity", "Entity"), ("association", "Association"), ("third-party", "Third Party")]
                    ),
                ),
                ("commodity", models.TextField()),
                ("counterparty", models.TextField()),
                ("contract_date", models.DateField(null=True)),
                ("closed_on", models.DateField(null=True)),
                ("unit", models.TextField()),
                (
                    "book",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="extracts.book",
                    ),
                ),
            ],
            options={
                "abstract": False,
                "constraints": [
                    models.CheckConstraint(condition=models.Q(("quantity__gte", 0)), name="contract_not_negative")
                ],
            },
        ),
        migrations.CreateModel(
            name="Lot",
            fields=[
                ("quantity", models.DecimalField(decimal_places=10, max_digits=28)),
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "book", "lot", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("lot", models.TextField(db_collation="C")),
                ("purchase_contract", models.TextField(db_collation="C")),
                ("commodity", models.TextField()),
                ("warehouse", models.TextField()),
                ("country", models.TextField()),
                ("unit", models.TextField()),
                ("warehoused_on", models.DateField(null=True)),
                ("released_on", models.DateField(null=True)),
                ("closed_on", models.DateField(null=True)),
                ("sales_invoiced_on", models.DateField(null=True)),
                ("has_title", models.BooleanField(null=True)),
                ("marking", models.TextField()),
                (
                    "book",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="extracts.book",
                    ),
                ),
            ],
            options={
                "abstract": False,
                "constraints": [
                    models.CheckConstraint(condition=models.Q(("quantity__gte", 0)), name="lot_not_negative")
                ],
            },
        ),
        migrations.CreateModel(
            name="Movement",
            fields=[
                ("quantity", models.DecimalField(decimal_places=10, max_digits=28)),
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "book", "line", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("line", models.IntegerField(help_text="Its row in the source, since a movement has no key.")),
                ("contract", models.TextField(db_collation="C")),
                ("kind", models.TextField(choices=[("priced", "Priced"), ("invoiced", "Invoiced")])),
                ("date", models.DateField(null=True)),
                (
                    "book",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="extracts.book",
                    ),
                ),
            ],
            options={
                "abstract": False,
                "constraints": [
                    models.CheckConstraint(condition=models.Q(("quantity__gte", 0)), name="movement_not_negative")
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="tradingentity",
            constraint=models.CheckConstraint(
                condition=models.Q(("code__regex", "^[A-Z0-9][A-Z0-9_-]*$")), name="entity_code_in_capitals"
            ),
        ),
        migrations.AddConstraint(
            model_name="snapshot",
            constraint=models.UniqueConstraint(
                condition=models.Q(("extracted_at__isnull", False), ("replaced_at", None)),
                fields=("entity", "cut_off"),
                name="one_current_snapshot",
            ),
        ),
        migrations.AddConstraint(
            model_name="fault",
            constraint=models.UniqueConstraint(
                condition=models.Q(("mended_at", None)), fields=("entity", "kind", "day"), name="one_standing_fault"
            ),
        ),
        migrations.AlterUniqueTogether(
            name="entitygrant",
            unique_together={("group", "permission", "content_object")},
        ),
        migrations.AddConstraint(
            model_name="book",
            constraint=models.UniqueConstraint(
                condition=models.Q(("replaced_at", None)), fields=("entity",), name="one_current_book"
            ),
        ),
        migrations.AddConstraint(
            model_name="book",
            constraint=models.CheckConstraint(
                condition=models.Q(("kept", True), models.Q(("replaced_at", None), _negated=True), _connector="OR"),
                name="current_book_is_kept",
            ),
        ),
        migrations.AddConstraint(
            model_name="trigger",
            constraint=models.UniqueConstraint(fields=("schedule", "due_at"), name="one_trigger_for_a_due_time"),
        ),
        migrations.AddIndex(
            model_name="extractrequest",
            index=models.Index(
                condition=models.Q(("finished_at", None)), fields=["id"], name="extract_requests_unfinished"
            ),
        ),
        migrations.AddIndex(
            model_name="extractrequest",
            index=models.Index(fields=["entity", "-id"], name="extract_requests_by_entity"),
        ),
        migrations.AddConstraint(
            model_name="extractrequest",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("finished_at__isnull", False), ("status__in", ["Done", "Failed"])),
                    models.Q(("finished_at", None), models.Q(("status__in", ["Done", "Failed"]), _negated=True)),
                    _connector="OR",
                ),
                name="extract_request_ends_done_or_failed",
            ),
        ),
    ]
