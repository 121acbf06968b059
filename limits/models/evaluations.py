"""What evaluating has found: each limit's result by date, the alert store, and what is open on the desk."""

from decimal import Decimal
from typing import Any

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q, Value
from django.db.models.functions import Left, Upper

from limits.checks import PLACES, nearest_bound
from limits.statuses import Status
from tracker.common import clock
from tracker.public.models import Item

BREACHES = "limit-breaches"
FAULTS = "limit-faults"

_RESULTS = [(each.value, each.label) for each in (Status.BREACH, Status.WARNING, Status.OK)]


def _figure(**options: Any) -> models.DecimalField:
    return models.DecimalField(max_digits=100, decimal_places=PLACES, **options)


def member_opening(member: str | Value) -> Left:
    """What the alerts' index holds of a member, which may be too long for one."""
    return Left(Upper(member), 100)


class Evaluation(models.Model):
    """A run that read a cube's facts and found alerts."""

    cube = models.ForeignKey("limits.Cube", models.PROTECT, related_name="+")
    at = models.DateTimeField()
    by = models.TextField()
    session_id = models.TextField("session ID")
    queries = ArrayField(models.TextField(), help_text="Those that its alerts came from.")

    def __str__(self) -> str:
        return f"Evaluation {self.pk}"


class Reading(models.Model):
    """The last result of one limit on one date."""

    limit = models.ForeignKey("limits.Limit", models.PROTECT, related_name="readings", db_index=False)
    as_of = models.DateField()
    drives = models.BooleanField(help_text="It is of the cube's latest date, as last evaluated, and gives the status.")
    inputs = models.TextField(help_text="A digest of the facts, terms and rate. It holds only while they match.")
    checked_at = models.DateTimeField()

    result = models.TextField(choices=_RESULTS, blank=True, help_text="Of the worst member that has a figure.")
    member = models.TextField(blank=True)
    value = _figure(null=True, blank=True)
    utilisation = _figure(null=True, blank=True)
    bounds = ArrayField(_figure())
    warning_bounds = ArrayField(_figure())
    members = models.IntegerField()
    breaches = models.IntegerField()
    warnings = models.IntegerField()
    fault = models.TextField(choices=Status, blank=True)
    cause = models.TextField(blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(name="reading_date", fields=["limit", "as_of"]),
            models.UniqueConstraint(name="reading_drives", fields=["limit"], condition=Q(drives=True)),
            models.CheckConstraint(name="reading_says_something", condition=~Q(result="", fault="")),
        ]

    def __str__(self) -> str:
        return f"Limit {self.limit_id} on {self.as_of}"


class LimitAlert(models.Model):
    """A breach or warning, with the limit's terms as they were. It is never changed."""

    evaluation = models.ForeignKey(Evaluation, models.PROTECT, related_name="+", db_index=False, db_constraint=False)
    cube = models.ForeignKey("limits.Cube", models.PROTECT, related_name="+", db_index=False, db_constraint=False)
    limit = models.ForeignKey("limits.Limit", models.PROTECT, related_name="+", db_index=False, db_constraint=False)
    item = models.ForeignKey(Item, models.PROTECT, related_name="+", db_index=False, db_constraint=False)

    reference = models.TextField("limit ID", blank=True)
    name = models.TextField()
    start_date = models.DateField()
    end_date = models.DateField(null=True, blank=True)
    polling = models.TextField("polling frequency")
    currency = models.TextField(blank=True)
    measure = models.TextField()
    scope = models.TextField(blank=True)
    kpi_type = models.TextField("KPI type")
    absolute = models.BooleanField()
    limit_values = ArrayField(_figure())

    as_of = models.DateField()
    result = models.TextField(choices=_RESULTS[:2])
    member_key = models.TextField(blank=True)
    level_member = models.TextField(blank=True)
    measure_value = _figure()
    query_number = models.IntegerField(help_text="Which of its evaluation's queries found it.")
    parameters = models.TextField(help_text="What that query was given for this limit and date.")

    class Meta:
        verbose_name = "alert"
        indexes = [
            models.Index(name="limitalert_cube", fields=["cube", "id"]),
            models.Index(name="limitalert_name", fields=["name", "id"]),
            models.Index(name="limitalert_date", fields=["limit", "as_of"]),
            models.Index(name="limitalert_item", fields=["item", "id"]),
            models.Index(name="limitalert_day", fields=["as_of", "id"]),
            models.Index(member_opening("level_member"), "id", name="limitalert_member"),
        ]

    def __str__(self) -> str:
        return f"{self.name}: {self.result} on {self.as_of}"

    @property
    def nearest_bound(self) -> Decimal:
        return nearest_bound(self.limit_values, self.measure_value, absolute=self.absolute)

    @property
    def query(self) -> str:
        return f"{self.evaluation.queries[self.query_number]}\n-- $1 held: {self.parameters}"


class Episode(models.Model):
    """A member that is in breach or warning on the latest date, and what its item last said."""

    limit = models.ForeignKey("limits.Limit", models.PROTECT, related_name="+", db_index=False)
    alertkey = models.TextField()
    member_key = models.TextField(null=True, blank=True, help_text="Null for a storm's summary.")  # noqa: DJ001
    member = models.TextField(blank=True)
    item = models.ForeignKey(Item, models.PROTECT, related_name="+", db_index=False)
    as_of = models.DateField()
    result = models.TextField(choices=_RESULTS[:2])
    value = models.TextField(help_text="Exact, and so perhaps a fraction.")
    headroom = models.TextField(help_text="How far that was from the bound which then held.")
    subject = models.TextField(help_text="The measure, currency and scope that it was a figure of.")
    members = models.IntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(name="episode_member", fields=["limit", "alertkey"])]

    def __str__(self) -> str:
        return self.alertkey


class Fault(models.Model):
    """Something that keeps a cube's limits from being known, for as long as it lasts."""

    class Kind(models.TextChoices):
        LATE = "late"
        FAILED = "failed"
        LIMITS = "limits"

    cube = models.ForeignKey("limits.Cube", models.CASCADE, related_name="+", db_index=False)
    kind = models.TextField(choices=Kind)
    alertkey = models.TextField()
    summary = models.TextField()
    seen_at = models.DateTimeField(default=clock.now)

    class Meta:
        constraints = [models.UniqueConstraint(name="fault_once", fields=["cube", "alertkey"])]

    def __str__(self) -> str:
        return self.summary


class Tick(models.Model):
    """When a cube's Intraday limits of one cron rate are next due."""

    cube = models.ForeignKey("limits.Cube", models.CASCADE, related_name="+", db_index=False)
    rate = models.TextField()
    due_at = models.DateTimeField(db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(name="tick_rate", fields=["cube", "rate"])]

    def __str__(self) -> str:
        return self.rate
