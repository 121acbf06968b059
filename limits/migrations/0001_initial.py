import django.contrib.postgres.fields
import django.core.validators
import django.db.models.deletion
import django.db.models.functions.text
from django.db import migrations, models

import tracker.common.clock
import tracker.common.schedules


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        ("tracker", "0002_invariants"),
    ]

    operations = [
        migrations.CreateModel(
            name="Cube",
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
                    "server",
                    models.CharField(
                        max_length=100,
                        validators=[
                            django.core.validators.RegexValidator(
                                "/|\\A\\.+\\Z", "It is part of an address, so it holds no slash.", inverse_match=True
                            )
                        ],
                    ),
                ),
                (
                    "name",
                    models.CharField(
                        max_length=100,
                        validators=[
                            django.core.validators.RegexValidator(
                                "/|\\A\\.+\\Z", "It is part of an address, so it holds no slash.", inverse_match=True
                            )
                        ],
                    ),
                ),
                ("description", models.TextField(blank=True)),
                ("source", models.CharField(default="file", max_length=100)),
                (
                    "levels",
                    models.TextField(
                        blank=True, help_text="The columns that limits can be scoped by, one on each line."
                    ),
                ),
                (
                    "date_column",
                    models.CharField(blank=True, help_text="The column that dates each fact.", max_length=100),
                ),
                (
                    "slices",
                    models.TextField(
                        blank=True,
                        help_text="One on each line. A date that is loaded in slices is incomplete until it has them all.",
                    ),
                ),
                (
                    "decimal_mark",
                    models.CharField(
                        blank=True,
                        choices=[("point", "point"), ("comma", "comma")],
                        help_text="For files in which every number could be read both ways, as 1,234 can.",
                        max_length=5,
                    ),
                ),
                (
                    "date_order",
                    models.CharField(
                        blank=True,
                        choices=[("day-first", "day-first"), ("month-first", "month-first")],
                        help_text="For files in which every date could be read both ways, as 03/04/2027 can.",
                        max_length=11,
                    ),
                ),
                (
                    "database",
                    models.CharField(
                        blank=True, help_text="Like postgresql://reader@db.example.com/risk.", max_length=500
                    ),
                ),
                (
                    "table",
                    models.CharField(blank=True, help_text="A table or view, as name or schema.name.", max_length=200),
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
                (
                    "due",
                    models.TimeField(
                        blank=True, help_text="The time by which facts are due on each business day.", null=True
                    ),
                ),
                (
                    "lag",
                    models.PositiveSmallIntegerField(
                        default=1,
                        help_text="By how many business days the facts may trail: 1 for yesterday's, 0 for today's.",
                    ),
                ),
                (
                    "time_zone",
                    models.CharField(
                        blank=True,
                        help_text="By default the calendar's, or the business's.",
                        max_length=64,
                        validators=[tracker.common.schedules.validate_zone],
                    ),
                ),
                (
                    "calendar",
                    models.ForeignKey(
                        blank=True,
                        help_text="By default, Monday to Friday.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="tracker.calendar",
                    ),
                ),
                (
                    "provider",
                    models.ForeignKey(
                        blank=True,
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tracker.audience",
                    ),
                ),
            ],
            options={
                "ordering": ["server", "name"],
                "permissions": [
                    ("see_limits", "See limits, figures and items"),
                    ("work_limits", "Evaluate, review and propose"),
                    ("approve_limits", "Approve proposals, and unschedule"),
                    ("load_facts", "Load facts"),
                ],
            },
            bases=("tracker.audience",),
        ),
        migrations.CreateModel(
            name="Limit",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("version", models.IntegerField(default=0, help_text="The number of its last version.")),
                ("changed_at", models.DateTimeField(help_text="When that version was made.")),
                ("name", models.TextField()),
                ("limit_id", models.TextField(blank=True, verbose_name="limit ID")),
                ("description", models.TextField(blank=True)),
                ("measure", models.TextField()),
                ("scope", models.TextField(blank=True)),
                (
                    "kpi_type",
                    models.TextField(
                        choices=[
                            ("Greater Than", "Greater Than"),
                            ("Less Than", "Less Than"),
                            ("Between", "Between"),
                            ("Not Between", "Not Between"),
                        ],
                        verbose_name="KPI type",
                    ),
                ),
                (
                    "values",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.DecimalField(decimal_places=10, max_digits=38), size=None
                    ),
                ),
                ("absolute", models.BooleanField(default=False)),
                ("warning_threshold", models.DecimalField(blank=True, decimal_places=4, max_digits=7, null=True)),
                (
                    "warning_values",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.DecimalField(decimal_places=10, max_digits=38),
                        blank=True,
                        default=list,
                        size=None,
                    ),
                ),
                ("currency", models.TextField(blank=True)),
                ("start_date", models.DateField()),
                ("end_date", models.DateField(blank=True, null=True)),
                (
                    "polling",
                    models.TextField(choices=[("Intraday", "Intraday"), ("EOD", "EOD"), ("On demand", "On demand")]),
                ),
                ("rate", models.TextField(blank=True)),
                ("increases", models.JSONField(blank=True, default=list)),
                ("retired", models.BooleanField(default=False)),
                (
                    "unscheduled",
                    models.BooleanField(default=False, help_text="It is evaluated only when someone asks."),
                ),
                (
                    "review_on",
                    models.DateField(
                        blank=True,
                        help_text="The next day on which it starts or expires, or an increase does.",
                        null=True,
                    ),
                ),
                (
                    "cube",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="limits", to="limits.cube"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Supply",
            fields=[
                (
                    "cube",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="supply",
                        serialize=False,
                        to="limits.cube",
                    ),
                ),
                ("looked_at", models.DateTimeField(null=True)),
                ("fault", models.TextField(blank=True, help_text="Why the source could not be read, the last time.")),
                ("gap", models.TextField(blank=True, help_text="Why the latest facts are not all there.")),
            ],
        ),
        migrations.CreateModel(
            name="Arrival",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "day",
                    models.DateField(
                        help_text="A date whose facts are new, changed or gone. Otherwise the latest.", null=True
                    ),
                ),
                (
                    "cause",
                    models.CharField(
                        choices=[
                            ("facts", "Facts"),
                            ("withdrawal", "Withdrawal"),
                            ("rate", "Rate"),
                            ("cube", "Cube"),
                            ("limit", "Limit"),
                            ("retry", "Retry"),
                        ],
                        max_length=10,
                    ),
                ),
                ("at", models.DateTimeField(default=tracker.common.clock.now)),
                (
                    "cube",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="arrivals", to="limits.cube"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="CubeDate",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("day", models.DateField()),
                ("rows", models.BigIntegerField()),
                ("digest", models.TextField()),
                ("arrived_at", models.DateTimeField()),
                (
                    "cube",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="dates",
                        to="limits.cube",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="CubeGrant",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "content_object",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="grants", to="limits.cube"
                    ),
                ),
                ("group", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to="auth.group")),
                ("permission", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to="auth.permission")),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Declaration",
            fields=[
                (
                    "limit",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="limits.limit",
                    ),
                ),
                ("said", models.JSONField()),
                ("found", models.JSONField(help_text="The limit's terms once that file had been applied.")),
            ],
        ),
        migrations.CreateModel(
            name="Episode",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("alertkey", models.TextField()),
                ("member_key", models.TextField(blank=True, help_text="Null for a storm's summary.", null=True)),
                ("member", models.TextField(blank=True)),
                ("as_of", models.DateField()),
                ("result", models.TextField(choices=[("BREACH", "Breach"), ("WARNING", "Warning")])),
                ("value", models.TextField(help_text="Exact, and so perhaps a fraction.")),
                ("headroom", models.TextField(help_text="How far that was from the bound which then held.")),
                ("subject", models.TextField(help_text="The measure, currency and scope that it was a figure of.")),
                ("members", models.IntegerField()),
                (
                    "item",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="tracker.item"
                    ),
                ),
                (
                    "limit",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="limits.limit"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Evaluation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("at", models.DateTimeField()),
                ("by", models.TextField()),
                ("session_id", models.TextField(verbose_name="session ID")),
                (
                    "queries",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), help_text="Those that its alerts came from.", size=None
                    ),
                ),
                (
                    "cube",
                    models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name="+", to="limits.cube"),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Fault",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.TextField(choices=[("late", "Late"), ("failed", "Failed"), ("limits", "Limits")])),
                ("alertkey", models.TextField()),
                ("summary", models.TextField()),
                ("seen_at", models.DateTimeField(default=tracker.common.clock.now)),
                (
                    "cube",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="limits.cube"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="LimitAlert",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("reference", models.TextField(blank=True, verbose_name="limit ID")),
                ("name", models.TextField()),
                ("start_date", models.DateField()),
                ("end_date", models.DateField(blank=True, null=True)),
                ("polling", models.TextField(verbose_name="polling frequency")),
                ("currency", models.TextField(blank=True)),
                ("measure", models.TextField()),
                ("scope", models.TextField(blank=True)),
                ("kpi_type", models.TextField(verbose_name="KPI type")),
                ("absolute", models.BooleanField()),
                (
                    "limit_values",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.DecimalField(decimal_places=20, max_digits=100), size=None
                    ),
                ),
                ("as_of", models.DateField()),
                ("result", models.TextField(choices=[("BREACH", "Breach"), ("WARNING", "Warning")])),
                ("member_key", models.TextField(blank=True)),
                ("level_member", models.TextField(blank=True)),
                ("measure_value", models.DecimalField(decimal_places=20, max_digits=100)),
                ("query_number", models.IntegerField(help_text="Which of its evaluation's queries found it.")),
                ("parameters", models.TextField(help_text="What that query was given for this limit and date.")),
                (
                    "cube",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="limits.cube",
                    ),
                ),
                (
                    "evaluation",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="limits.evaluation",
                    ),
                ),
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
                    "limit",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="limits.limit",
                    ),
                ),
            ],
            options={
                "verbose_name": "alert",
            },
        ),
        migrations.CreateModel(
            name="Load",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("loaded", "Loaded"),
                            ("withdrawn", "Withdrawn"),
                            ("dropped", "Dropped"),
                        ],
                        max_length=9,
                    ),
                ),
                ("slice", models.CharField(blank=True, max_length=100)),
                ("file_name", models.CharField(max_length=255)),
                ("stored_as", models.UUIDField(unique=True)),
                (
                    "texts",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), help_text="The stored columns, by their folded names.", size=None
                    ),
                ),
                (
                    "numbers",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), help_text="Those that are stored as numbers too.", size=None
                    ),
                ),
                ("rows", models.BigIntegerField()),
                ("dates", models.IntegerField()),
                ("first_day", models.DateField()),
                ("last_day", models.DateField()),
                (
                    "notes",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), help_text="What was left out, rounded or assumed.", size=None
                    ),
                ),
                ("doubt", models.TextField(blank=True, help_text="Why it needed confirmation.")),
                ("sent_by", models.CharField(max_length=150)),
                ("sent_at", models.DateTimeField()),
                ("confirmed_by", models.CharField(blank=True, max_length=150)),
                ("loaded_at", models.DateTimeField(null=True)),
                ("withdrawn_by", models.CharField(blank=True, max_length=150)),
                ("withdrawn_at", models.DateTimeField(null=True)),
                ("reason", models.TextField(blank=True, help_text="Why it was withdrawn.")),
                (
                    "cube",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="loads", to="limits.cube"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Measure",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100)),
                ("column", models.CharField(blank=True, help_text="A count without one counts rows.", max_length=100)),
                (
                    "aggregate",
                    models.CharField(
                        choices=[
                            ("sum", "Sum"),
                            ("min", "Min"),
                            ("max", "Max"),
                            ("count", "Count"),
                            ("average", "Average"),
                        ],
                        default="sum",
                        max_length=7,
                    ),
                ),
                (
                    "currency",
                    models.CharField(
                        blank=True,
                        max_length=3,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A[A-Z]{3}\\Z", "Write three capital letters, like USD."
                            )
                        ],
                    ),
                ),
                ("unit", models.CharField(blank=True, help_text="For what is not money, like MT.", max_length=30)),
                (
                    "unit_level",
                    models.CharField(blank=True, help_text="The level that gives each fact's unit.", max_length=100),
                ),
                (
                    "cube",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="measures", to="limits.cube"
                    ),
                ),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Part",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("day", models.DateField()),
                ("slice", models.TextField(blank=True, help_text="Folded. Empty for a whole date.")),
                ("rows", models.BigIntegerField()),
                ("digest", models.CharField(max_length=40)),
                ("in_force", models.BooleanField()),
                (
                    "cube",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="limits.cube"
                    ),
                ),
                (
                    "load",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="parts",
                        to="limits.load",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Proposal",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.TextField(
                        choices=[
                            ("create", "New limit"),
                            ("change", "Change"),
                            ("retire", "Retirement"),
                            ("increase", "Temporary increase"),
                        ]
                    ),
                ),
                ("before", models.JSONField(blank=True, null=True)),
                ("after", models.JSONField()),
                ("reason", models.TextField(blank=True)),
                ("proposed_by", models.TextField()),
                (
                    "cube",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="proposals", to="limits.cube"
                    ),
                ),
                (
                    "item",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="tracker.item"
                    ),
                ),
                (
                    "limit",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="proposals",
                        to="limits.limit",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="LimitVersion",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.IntegerField()),
                (
                    "cause",
                    models.TextField(
                        choices=[
                            ("create", "Created"),
                            ("change", "Changed"),
                            ("retire", "Retired"),
                            ("increase", "Raised temporarily"),
                            ("unschedule", "Unscheduled"),
                            ("schedule", "Scheduled again"),
                        ]
                    ),
                ),
                ("data", models.JSONField(verbose_name="terms")),
                ("at", models.DateTimeField()),
                ("by", models.TextField(help_text="Who approved it, or applied its file.")),
                (
                    "limit",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="versions",
                        to="limits.limit",
                    ),
                ),
                (
                    "proposal",
                    models.OneToOneField(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="version",
                        to="limits.proposal",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Rate",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("day", models.DateField(verbose_name="date")),
                (
                    "base",
                    models.CharField(
                        max_length=3,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A[A-Z]{3}\\Z", "Write three capital letters, like USD."
                            )
                        ],
                        verbose_name="from",
                    ),
                ),
                (
                    "quote",
                    models.CharField(
                        max_length=3,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A[A-Z]{3}\\Z", "Write three capital letters, like USD."
                            )
                        ],
                        verbose_name="to",
                    ),
                ),
                (
                    "rate",
                    models.DecimalField(
                        decimal_places=20, help_text="What one of the first buys of the second.", max_digits=32
                    ),
                ),
                ("set_by", models.CharField(blank=True, editable=False, max_length=150)),
                ("set_at", models.DateTimeField(default=tracker.common.clock.now, editable=False)),
                (
                    "cube",
                    models.ForeignKey(
                        blank=True,
                        help_text="Without one, it serves all cubes.",
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rates",
                        to="limits.cube",
                    ),
                ),
            ],
            options={
                "verbose_name": "exchange rate",
            },
        ),
        migrations.CreateModel(
            name="Reading",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("as_of", models.DateField()),
                (
                    "drives",
                    models.BooleanField(
                        help_text="It is of the cube's latest date, as last evaluated, and gives the status."
                    ),
                ),
                (
                    "inputs",
                    models.TextField(
                        help_text="A digest of the facts, terms and rate. It holds only while they match."
                    ),
                ),
                ("checked_at", models.DateTimeField()),
                (
                    "result",
                    models.TextField(
                        blank=True,
                        choices=[("BREACH", "Breach"), ("WARNING", "Warning"), ("OK", "Within limit")],
                        help_text="Of the worst member that has a figure.",
                    ),
                ),
                ("member", models.TextField(blank=True)),
                ("value", models.DecimalField(blank=True, decimal_places=20, max_digits=100, null=True)),
                ("utilisation", models.DecimalField(blank=True, decimal_places=20, max_digits=100, null=True)),
                (
                    "bounds",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.DecimalField(decimal_places=20, max_digits=100), size=None
                    ),
                ),
                (
                    "warning_bounds",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.DecimalField(decimal_places=20, max_digits=100), size=None
                    ),
                ),
                ("members", models.IntegerField()),
                ("breaches", models.IntegerField()),
                ("warnings", models.IntegerField()),
                (
                    "fault",
                    models.TextField(
                        blank=True,
                        choices=[
                            ("BREACH", "Breach"),
                            ("WARNING", "Warning"),
                            ("FAILED", "Evaluation failed"),
                            ("NO_RATE", "No exchange rate"),
                            ("NO_MATCH", "Scope matches nothing"),
                            ("NO_VALUE", "No figure"),
                            ("NOT_MONITORED", "Not monitored"),
                            ("LATE", "Late data"),
                            ("NO_DATA", "No data"),
                            ("STALE", "Stale data"),
                            ("OVERDUE", "Evaluation overdue"),
                            ("NOT_EVALUATED", "Not evaluated"),
                            ("OK", "Within limit"),
                            ("NOT_STARTED", "Not started"),
                            ("EXPIRED", "Expired"),
                            ("RETIRED", "Retired"),
                        ],
                    ),
                ),
                ("cause", models.TextField(blank=True)),
                (
                    "limit",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="readings",
                        to="limits.limit",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Tick",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("rate", models.TextField()),
                ("due_at", models.DateTimeField(db_index=True)),
                (
                    "cube",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="limits.cube"
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="cube",
            constraint=models.UniqueConstraint(fields=("server", "name"), name="cube_named_once"),
        ),
        migrations.AddConstraint(
            model_name="cube",
            constraint=models.CheckConstraint(
                condition=models.Q(("lag__lte", 260)),
                name="cube_lag",
                violation_error_message="The lag is at most 260 days.",
            ),
        ),
        migrations.AddConstraint(
            model_name="cubedate",
            constraint=models.UniqueConstraint(fields=("cube", "day"), name="cube_date_once"),
        ),
        migrations.AlterUniqueTogether(
            name="cubegrant",
            unique_together={("group", "permission", "content_object")},
        ),
        migrations.AddIndex(
            model_name="limit",
            index=models.Index(fields=["name"], name="limit_name"),
        ),
        migrations.AddIndex(
            model_name="limit",
            index=models.Index(
                condition=models.Q(("limit_id", ""), _negated=True), fields=["limit_id"], name="limit_reference"
            ),
        ),
        migrations.AddIndex(
            model_name="limit",
            index=models.Index(
                condition=models.Q(("review_on", None), _negated=True), fields=["review_on"], name="limit_review"
            ),
        ),
        migrations.AddConstraint(
            model_name="limit",
            constraint=models.CheckConstraint(
                condition=models.Q(("end_date", None), ("end_date__gte", models.F("start_date")), _connector="OR"),
                name="limit_dates",
            ),
        ),
        migrations.AddConstraint(
            model_name="limit",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("kpi_type__in", ["Between", "Not Between"]), ("values__len", 2)),
                    models.Q(("kpi_type__in", ["Greater Than", "Less Than"]), ("values__len", 1)),
                    _connector="OR",
                ),
                name="limit_values",
            ),
        ),
        migrations.AddConstraint(
            model_name="episode",
            constraint=models.UniqueConstraint(fields=("limit", "alertkey"), name="episode_member"),
        ),
        migrations.AddConstraint(
            model_name="fault",
            constraint=models.UniqueConstraint(fields=("cube", "alertkey"), name="fault_once"),
        ),
        migrations.AddIndex(
            model_name="limitalert",
            index=models.Index(fields=["cube", "id"], name="limitalert_cube"),
        ),
        migrations.AddIndex(
            model_name="limitalert",
            index=models.Index(fields=["name", "id"], name="limitalert_name"),
        ),
        migrations.AddIndex(
            model_name="limitalert",
            index=models.Index(fields=["limit", "as_of"], name="limitalert_date"),
        ),
        migrations.AddIndex(
            model_name="limitalert",
            index=models.Index(fields=["item", "id"], name="limitalert_item"),
        ),
        migrations.AddIndex(
            model_name="load",
            index=models.Index(fields=["cube", "-id"], name="loads_of_cube"),
        ),
        migrations.AddConstraint(
            model_name="measure",
            constraint=models.UniqueConstraint(
                models.F("cube"), django.db.models.functions.text.Lower("name"), name="measure_named_once"
            ),
        ),
        migrations.AddIndex(
            model_name="part",
            index=models.Index(fields=["cube", "day"], name="parts_of_date"),
        ),
        migrations.AddConstraint(
            model_name="part",
            constraint=models.UniqueConstraint(fields=("load", "day"), name="one_part_a_date"),
        ),
        migrations.AddConstraint(
            model_name="part",
            constraint=models.UniqueConstraint(
                condition=models.Q(("in_force", True)), fields=("cube", "day", "slice"), name="one_part_in_force"
            ),
        ),
        migrations.AddConstraint(
            model_name="proposal",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("kind", "create"), ("limit", None)),
                    models.Q(models.Q(("kind", "create"), _negated=True), ("limit__isnull", False)),
                    _connector="OR",
                ),
                name="proposal_has_its_limit",
            ),
        ),
        migrations.AddConstraint(
            model_name="limitversion",
            constraint=models.UniqueConstraint(fields=("limit", "number"), name="limit_version_number"),
        ),
        migrations.AddConstraint(
            model_name="rate",
            constraint=models.UniqueConstraint(
                fields=("base", "quote", "day", "cube"), name="one_rate_a_day", nulls_distinct=False
            ),
        ),
        migrations.AddConstraint(
            model_name="rate",
            constraint=models.CheckConstraint(
                condition=models.Q(("rate__gt", 0), models.Q(("base", models.F("quote")), _negated=True)),
                name="rate_makes_sense",
            ),
        ),
        migrations.AddConstraint(
            model_name="reading",
            constraint=models.UniqueConstraint(fields=("limit", "as_of"), name="reading_date"),
        ),
        migrations.AddConstraint(
            model_name="reading",
            constraint=models.UniqueConstraint(
                condition=models.Q(("drives", True)), fields=("limit",), name="reading_drives"
            ),
        ),
        migrations.AddConstraint(
            model_name="reading",
            constraint=models.CheckConstraint(
                condition=models.Q(("fault", ""), ("result", ""), _negated=True), name="reading_says_something"
            ),
        ),
        migrations.AddConstraint(
            model_name="tick",
            constraint=models.UniqueConstraint(fields=("cube", "rate"), name="tick_rate"),
        ),
    ]
