import datetime

import django.contrib.postgres.indexes
import django.contrib.postgres.search
import django.core.validators
import django.db.models.deletion
from django.db import migrations, models

import dcr.calls
import dcr.models.fields
import dcr.vendor.mapping


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        ("tracker", "0002_invariants"),
    ]

    operations = [
        migrations.CreateModel(
            name="Request",
            fields=[
                (
                    "item",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="tracker.item",
                    ),
                ),
                ("client_id", models.TextField(verbose_name="RequestClientID")),
                ("type", models.TextField()),
                ("country", models.TextField()),
                ("entity", models.TextField(blank=True, help_text="Empty until the hub has made the new profile.")),
                ("creates", models.BooleanField(help_text="Whether it asks for a new profile.")),
                ("label", models.TextField(help_text="The profile's name.")),
                (
                    "changes",
                    dcr.models.fields.ExactJSON(help_text="Each attribute, its value at entry, and the new one."),
                ),
                ("at_entry", dcr.models.fields.ExactJSON(help_text="All of the profile's values at entry.")),
                (
                    "source_ids",
                    dcr.models.fields.ExactJSON(help_text="The vendor's ids that the profile held at entry."),
                ),
                ("comment", models.TextField(blank=True)),
                ("requester", models.TextField()),
                ("source", models.TextField()),
                ("requested_at", models.DateTimeField()),
                ("route", models.TextField(choices=[("vendor", "Vendor"), ("stewards", "Stewards")])),
                (
                    "status",
                    models.TextField(
                        choices=[("PENDING", "Pending"), ("APPROVED", "Approved"), ("REJECTED", "Rejected")],
                        default="PENDING",
                    ),
                ),
                (
                    "approved_by",
                    models.TextField(
                        blank=True,
                        choices=[("vendor", "Vendor"), ("stewards", "Stewards")],
                        help_text="The hub may have yet to take it.",
                    ),
                ),
                ("decider", models.TextField(blank=True, help_text="OneKey, or the steward who had the last word.")),
                (
                    "reason",
                    models.TextField(blank=True, help_text="Why it was rejected: the vendor's status, or a few words."),
                ),
                ("closed_at", models.DateTimeField(blank=True, null=True)),
                (
                    "held",
                    models.BooleanField(default=False, help_text="Whether the request that it replaces is still open."),
                ),
                ("awaits_ov", models.BooleanField(default=False, verbose_name="waits for the OV URI")),
                (
                    "clashes",
                    dcr.models.fields.ExactJSON(default=list, help_text="What has changed in the profile since entry."),
                ),
                (
                    "overruled",
                    dcr.models.fields.ExactJSON(
                        default=dict, help_text="The newer values that stewards have agreed to overwrite."
                    ),
                ),
                ("problem", models.TextField(blank=True, help_text="What last went wrong with the vendor or the hub.")),
                ("stuck", models.BooleanField(default=False, help_text="Whether the problem needs a person.")),
                ("hub_request", models.TextField(blank=True, help_text="The hub's own change request.")),
                ("hub_closed", models.BooleanField(default=False)),
                ("external_info", dcr.models.fields.ExactJSON(verbose_name="externalInfo")),
                (
                    "unshared",
                    dcr.models.fields.ExactJSON(help_text="The keys of externalInfo that the hub has yet to be given."),
                ),
                (
                    "replaces",
                    models.OneToOneField(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="replaced_by",
                        to="dcr.request",
                    ),
                ),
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
            name="Validation",
            fields=[
                (
                    "request",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="validation",
                        serialize=False,
                        to="dcr.request",
                    ),
                ),
                (
                    "attempted",
                    models.BooleanField(default=False, help_text="Stored before it is sent, since that may not be."),
                ),
                ("sent_at", models.DateTimeField(blank=True, null=True)),
                (
                    "status",
                    models.TextField(
                        choices=[
                            ("NEW", "New"),
                            ("FAILED", "Failed"),
                            ("SUBMITTED", "Submitted"),
                            ("MONITORED", "Monitored"),
                            ("PENDING", "Pending"),
                            ("APPROVED", "Approved"),
                            ("REJECTED", "Rejected"),
                        ],
                        default="NEW",
                        verbose_name="STATUS",
                    ),
                ),
                ("response_source_event_id", models.TextField(blank=True, verbose_name="RESPONSE_SOURCE_EVENT_ID")),
                ("response_dt", models.DateTimeField(blank=True, null=True, verbose_name="RESPONSE_DT")),
                ("response_payload", dcr.models.fields.ExactJSON(default=dict, verbose_name="RESPONSE_PAYLOAD")),
                ("response_ids", dcr.models.fields.ExactJSON(default=dict, verbose_name="RESPONSE_IDS")),
                ("response_status", models.TextField(blank=True, verbose_name="RESPONSE_STATUS")),
                ("response_comments", models.TextField(blank=True, verbose_name="RESPONSE_COMMENTS")),
                ("sys_updt_dt", models.DateTimeField(verbose_name="SYS_UPDT_DT")),
            ],
            options={
                "verbose_name": "validation record",
            },
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("event_id", models.TextField(verbose_name="eventId")),
                ("digest", models.TextField(help_text="Of the payload, whatever the order of its fields.")),
                ("client_id", models.TextField(verbose_name="clientRequestId")),
                ("payload", dcr.models.fields.ExactJSON()),
                ("sender", models.TextField()),
                ("received_at", models.DateTimeField()),
                ("reuses_id", models.BooleanField(help_text="Whether another payload came first under this eventId.")),
                (
                    "outcome",
                    models.TextField(
                        choices=[
                            ("stored", "Not traced yet"),
                            ("approved", "Approved the request"),
                            ("rejected", "Rejected the request"),
                            ("noted", "Left the request pending"),
                            ("superfluous", "Added nothing"),
                            ("contradicts", "Contradicts the decision"),
                            ("unmatched", "Matches no request"),
                            ("not_asked", "Answers a request that was not for the vendor"),
                            ("id_reused", "Has another event's id"),
                        ],
                        default="stored",
                    ),
                ),
                ("traced_at", models.DateTimeField(blank=True, null=True)),
                (
                    "exception",
                    models.ForeignKey(
                        blank=True,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="tracker.item",
                    ),
                ),
                (
                    "request",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="events",
                        to="dcr.request",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Chore",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.TextField(
                        choices=[("submit", "Submit"), ("poll", "Poll"), ("ov", "Look For Ov"), ("hub", "Hub")]
                    ),
                ),
                ("due_at", models.DateTimeField()),
                ("tries", models.IntegerField(db_default=0)),
                (
                    "request",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="chores",
                        to="dcr.request",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Route",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "country",
                    models.CharField(
                        default="any",
                        help_text="Two letters, like CA, or any.",
                        max_length=3,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A([A-Z]{2}|any)\\Z", "Write two letters, like CA, or any."
                            )
                        ],
                    ),
                ),
                (
                    "type",
                    models.CharField(
                        choices=[("any", "any"), ("HCP", "HCP"), ("HCO", "HCO")], default="any", max_length=3
                    ),
                ),
                (
                    "to",
                    models.CharField(
                        choices=[("vendor", "Vendor"), ("stewards", "Stewards")], default="stewards", max_length=10
                    ),
                ),
            ],
            options={
                "ordering": ["country", "type"],
                "constraints": [models.UniqueConstraint(fields=("country", "type"), name="dcr_route_once")],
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
                        help_text="Keep a request that the vendor has approved open until its profile holds the vendor's id.",
                        verbose_name="wait for the OV URI before accepting",
                    ),
                ),
                (
                    "hub_kind",
                    models.CharField(
                        choices=[("builtin", "Built in"), ("reltio", "Reltio")],
                        default="builtin",
                        max_length=20,
                        verbose_name="kind",
                    ),
                ),
                (
                    "hub_url",
                    models.CharField(
                        blank=True,
                        help_text="The tenant's, like https://ENVIRONMENT.reltio.com/reltio/api/TENANT.",
                        max_length=500,
                        validators=[dcr.calls.check_address],
                        verbose_name="address",
                    ),
                ),
                (
                    "hub_token_url",
                    models.CharField(
                        blank=True,
                        help_text="Like https://auth.reltio.com/oauth/token.",
                        max_length=500,
                        validators=[dcr.calls.check_address],
                        verbose_name="token address",
                    ),
                ),
                ("hub_client_id", models.CharField(blank=True, max_length=200, verbose_name="client id")),
                (
                    "hub_credential",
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
                        verbose_name="credential",
                    ),
                ),
                (
                    "hub_sources",
                    models.JSONField(
                        blank=True,
                        default=dict,
                        help_text='Their names for ours, where they differ: {"OneKey": "OK"}',
                        validators=[dcr.calls.check_names],
                        verbose_name="sources",
                    ),
                ),
                (
                    "hub_timeout",
                    models.IntegerField(
                        default=30,
                        help_text="Seconds for one call.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(300),
                        ],
                        verbose_name="timeout",
                    ),
                ),
                (
                    "vendor_url",
                    models.CharField(
                        blank=True,
                        help_text="Without one nothing is sent, and each request waits for its event.",
                        max_length=500,
                        validators=[dcr.calls.check_address],
                        verbose_name="address",
                    ),
                ),
                (
                    "vendor_credential",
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
                        verbose_name="credential",
                    ),
                ),
                (
                    "vendor_timeout",
                    models.IntegerField(
                        default=30,
                        help_text="Seconds for one call.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(300),
                        ],
                        verbose_name="timeout",
                    ),
                ),
                (
                    "vendor_fields",
                    models.JSONField(
                        blank=True,
                        default=dict,
                        help_text='Their names for ours, where they differ: {"requestStatus": "trace.status"}',
                        validators=[dcr.vendor.mapping.check_fields],
                        verbose_name="fields",
                    ),
                ),
                (
                    "vendor_attributes",
                    models.JSONField(
                        blank=True,
                        default=dict,
                        help_text='Their names for ours, where they differ: {"LastName": "individual.lastName"}',
                        validators=[dcr.calls.check_names],
                        verbose_name="attributes",
                    ),
                ),
                (
                    "covers",
                    models.TextField(
                        blank=True,
                        default="Address, AddressLine1, AddressLine2, City, Fax, FirstName, Gender, LastName, MiddleName, Name, Phone, PostalCode, PreferredLanguage, Specialty, StateProvince, Title",
                        help_text="With commas between. When the vendor approves, these take OneKey as their source.",
                        verbose_name="covered attributes",
                    ),
                ),
                (
                    "poll_every",
                    models.DurationField(
                        default=datetime.timedelta(seconds=60),
                        help_text="The wait before the vendor is first asked. It doubles each time.",
                        validators=[
                            django.core.validators.MinValueValidator(datetime.timedelta(seconds=1)),
                            django.core.validators.MaxValueValidator(datetime.timedelta(days=7)),
                        ],
                    ),
                ),
                (
                    "poll_at_least_every",
                    models.DurationField(
                        default=datetime.timedelta(seconds=3600),
                        help_text="The wait grows no longer than this.",
                        validators=[
                            django.core.validators.MinValueValidator(datetime.timedelta(seconds=1)),
                            django.core.validators.MaxValueValidator(datetime.timedelta(days=7)),
                        ],
                    ),
                ),
                (
                    "batch_size",
                    models.IntegerField(
                        default=100,
                        help_text="How many requests one call asks about.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000),
                        ],
                    ),
                ),
            ],
            options={
                "verbose_name": "settings",
                "verbose_name_plural": "settings",
                "permissions": (
                    ("view_dcrs", "Read requests and profiles"),
                    ("work_dcrs", "Raise, correct and decide requests"),
                    ("post_dcr_events", "Post the vendor's events"),
                ),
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
            },
        ),
        migrations.CreateModel(
            name="HubRevision",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("at", models.DateTimeField()),
                ("actor", models.TextField()),
                ("cause", models.TextField(help_text="import or request.")),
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
        migrations.AddIndex(
            model_name="request",
            index=models.Index(condition=models.Q(("status", "PENDING")), fields=["item"], name="dcr_request_open"),
        ),
        migrations.AddIndex(
            model_name="request",
            index=models.Index(fields=["entity", "status"], name="dcr_request_entity"),
        ),
        migrations.AddConstraint(
            model_name="request",
            constraint=models.UniqueConstraint(fields=("client_id",), name="dcr_request_client_id"),
        ),
        migrations.AddConstraint(
            model_name="request",
            constraint=models.UniqueConstraint(
                condition=models.Q(("hub_request", ""), _negated=True),
                fields=("hub_request",),
                name="dcr_request_in_hub",
            ),
        ),
        migrations.AddConstraint(
            model_name="request",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("closed_at", None), ("status", "PENDING")),
                    models.Q(("closed_at__isnull", False), ("status__in", ["APPROVED", "REJECTED"])),
                    _connector="OR",
                ),
                name="dcr_request_closed_when_decided",
            ),
        ),
        migrations.AddConstraint(
            model_name="request",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("status", "APPROVED"), _negated=True),
                    models.Q(
                        ("hub_closed", True),
                        models.Q(("entity", ""), _negated=True),
                        models.Q(("approved_by", ""), _negated=True),
                    ),
                    _connector="OR",
                ),
                name="dcr_request_approved_when_taken",
            ),
        ),
        migrations.AddIndex(
            model_name="event",
            index=models.Index(condition=models.Q(("outcome", "stored")), fields=["id"], name="dcr_event_untraced"),
        ),
        migrations.AddIndex(
            model_name="event",
            index=models.Index(fields=["client_id"], name="dcr_event_client"),
        ),
        migrations.AddConstraint(
            model_name="event",
            constraint=models.UniqueConstraint(fields=("event_id", "digest"), name="dcr_event_once"),
        ),
        migrations.AddConstraint(
            model_name="event",
            constraint=models.UniqueConstraint(
                condition=models.Q(("reuses_id", False)), fields=("event_id",), name="dcr_event_first"
            ),
        ),
        migrations.AddIndex(
            model_name="chore",
            index=models.Index(fields=["kind", "due_at"], name="dcr_chore_due"),
        ),
        migrations.AddConstraint(
            model_name="chore",
            constraint=models.UniqueConstraint(fields=("request", "kind"), name="dcr_chore_once"),
        ),
        migrations.AlterUniqueTogether(
            name="settingsgrant",
            unique_together={("group", "permission", "content_object")},
        ),
    ]
