"""Limits as they stand, every version that they have had, and the changes that were proposed."""

from functools import cached_property

import msgspec
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import F, Q

from limits.models.cubes import Cube
from limits.rules import KpiType
from limits.terms import FIELDS, Increase, Polling, Terms, as_data
from tracker.public.models import Item

PROPOSALS = "limit-proposals"


class Limit(models.Model):
    """The approved terms. The migration keeps live limits of one cube, name and polling from overlapping in dates."""

    cube = models.ForeignKey(Cube, models.PROTECT, related_name="limits")
    version = models.IntegerField(default=0, help_text="The number of its last version.")
    changed_at = models.DateTimeField(help_text="When that version was made.")

    name = models.TextField()
    limit_id = models.TextField("limit ID", blank=True)
    description = models.TextField(blank=True)
    measure = models.TextField()
    scope = models.TextField(blank=True)
    kpi_type = models.TextField("KPI type", choices=[(each.value, each.value) for each in KpiType])
    values = ArrayField(models.DecimalField(max_digits=38, decimal_places=10))
    absolute = models.BooleanField(default=False)
    warning_threshold = models.DecimalField(max_digits=7, decimal_places=4, null=True, blank=True)
    warning_values = ArrayField(models.DecimalField(max_digits=38, decimal_places=10), default=list, blank=True)
    currency = models.TextField(blank=True)
    start_date = models.DateField()
    end_date = models.DateField(null=True, blank=True)
    polling = models.TextField(choices=[(each.value, each.value) for each in Polling])
    rate = models.TextField(blank=True)
    increases = models.JSONField(default=list, blank=True)
    retired = models.BooleanField(default=False)

    unscheduled = models.BooleanField(default=False, help_text="It is evaluated only when someone asks.")
    review_on = models.DateField(
        null=True, blank=True, help_text="The next day on which it starts or expires, or an increase does."
    )

    class Meta:
        indexes = [
            models.Index(name="limit_name", fields=["name"]),
            models.Index(name="limit_reference", fields=["limit_id"], condition=~Q(limit_id="")),
            models.Index(name="limit_review", fields=["review_on"], condition=~Q(review_on=None)),
        ]
        constraints = [
            models.CheckConstraint(name="limit_dates", condition=Q(end_date=None) | Q(end_date__gte=F("start_date"))),
            models.CheckConstraint(
                name="limit_values",
                condition=Q(kpi_type__in=[each.value for each in KpiType if each.is_band], values__len=2)
                | Q(kpi_type__in=[each.value for each in KpiType if not each.is_band], values__len=1),
            ),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def terms(self) -> Terms:
        """Built anew each time, so keep it."""
        held = {name: getattr(self, name) for name in FIELDS}
        held["kpi_type"], held["polling"] = KpiType(self.kpi_type), Polling(self.polling)
        held["values"], held["warning_values"] = tuple(self.values), tuple(self.warning_values)
        held["increases"] = msgspec.convert(self.increases, tuple[Increase, ...]) if self.increases else ()
        return Terms(**held)

    def take(self, terms: Terms) -> None:
        for name in FIELDS:
            setattr(self, name, getattr(terms, name))
        self.values, self.warning_values = list(terms.values), list(terms.warning_values)
        self.increases = as_data(terms.increases)


class Proposal(models.Model):
    """Whether it is pending, approved or turned down is its item's queue."""

    class Kind(models.TextChoices):
        CREATE = "create", "New limit"
        CHANGE = "change", "Change"
        RETIRE = "retire", "Retirement"
        INCREASE = "increase", "Temporary increase"

    item = models.OneToOneField(Item, models.PROTECT, related_name="+")
    cube = models.ForeignKey(Cube, models.PROTECT, related_name="proposals")
    limit = models.ForeignKey(Limit, models.PROTECT, null=True, blank=True, related_name="proposals")
    kind = models.TextField(choices=Kind)
    before = models.JSONField(null=True, blank=True)
    after = models.JSONField()
    reason = models.TextField(blank=True)
    proposed_by = models.TextField()

    class Meta:
        constraints = [
            models.CheckConstraint(
                name="proposal_has_its_limit",
                condition=Q(kind="create", limit=None) | (~Q(kind="create") & Q(limit__isnull=False)),
            )
        ]

    def __str__(self) -> str:
        return f"#{self.item_id}"

    @property
    def outcome_id(self) -> int | None:
        """The id of its limit, which a new one has only once it is approved."""
        return self.version.limit_id if hasattr(self, "version") else self.limit_id

    @cached_property
    def terms_before(self) -> Terms | None:
        return Terms.from_data(self.before) if self.before else None

    @cached_property
    def terms_after(self) -> Terms:
        return Terms.from_data(self.after)


class LimitVersion(models.Model):
    class Cause(models.TextChoices):
        CREATE = "create", "Created"
        CHANGE = "change", "Changed"
        RETIRE = "retire", "Retired"
        INCREASE = "increase", "Raised temporarily"
        UNSCHEDULE = "unschedule", "Unscheduled"
        SCHEDULE = "schedule", "Scheduled again"

    limit = models.ForeignKey(Limit, models.PROTECT, related_name="versions", db_index=False)
    number = models.IntegerField()
    cause = models.TextField(choices=Cause)
    data = models.JSONField("terms")
    at = models.DateTimeField()
    by = models.TextField(help_text="Who approved it, or applied its file.")
    proposal = models.OneToOneField(Proposal, models.PROTECT, null=True, blank=True, related_name="version")

    class Meta:
        constraints = [models.UniqueConstraint(name="limit_version_number", fields=["limit", "number"])]

    def __str__(self) -> str:
        return f"Version {self.number}"

    @cached_property
    def terms(self) -> Terms:
        return Terms.from_data(self.data)


class Declaration(models.Model):
    """What a file said of a limit when it was last applied, which tells its edits from its repeats."""

    limit = models.OneToOneField(Limit, models.PROTECT, primary_key=True, related_name="+")
    said = models.JSONField()
    found = models.JSONField(help_text="The limit's terms once that file had been applied.")

    def __str__(self) -> str:
        return f"Declaration of limit {self.pk}"
