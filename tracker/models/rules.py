"""Rules that act on a tracker's alerts as they arrive, and the alerts that they held back."""

from datetime import datetime

from django.contrib.auth.models import Group, User
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import F, Q

from tracker.common import clock
from tracker.models.items import Item, Severity
from tracker.models.references import UNCHECKED
from tracker.models.workflow import Owned, Stamped, Tracker


class Rule(Stamped):
    tracker = models.ForeignKey(Tracker, models.CASCADE, related_name="+")
    name = models.CharField(max_length=100)
    condition = models.TextField(blank=True, help_text="In the search language. Empty matches every alert.")

    class Meta:
        abstract = True
        constraints = [models.UniqueConstraint(name="%(class)s_name_once", fields=["tracker", "name"])]

    def __str__(self) -> str:
        return self.name


class Suppression(Rule, Owned):
    """Holds matching alerts back for a while. A maintenance window differs only in what it is called."""

    class Kind(models.TextChoices):
        RULE = "rule", "Suppression rule"
        MAINTENANCE = "maintenance", "Maintenance window"

    kind = models.CharField(max_length=11, choices=Kind, default=Kind.RULE)
    reason = models.TextField(max_length=2000)
    starts_at = models.DateTimeField("start", default=clock.now)
    ends_at = models.DateTimeField("end")
    # Apart from ends_at, so that applying its file again does not bring it back.
    ended_at = models.DateTimeField("ended early", null=True, blank=True)

    class Meta:
        ordering = ["id"]
        constraints = [
            *Rule.Meta.constraints,
            *Owned.Meta.constraints,
            models.CheckConstraint(
                name="suppression_ends_after_start",
                condition=Q(ends_at__gt=F("starts_at")),
                violation_error_message="Its end must come after its start.",
            ),
        ]

    def state_at(self, moment: datetime) -> str:
        if self.ended_at or self.ends_at <= moment:
            return "ended"
        return "active" if self.starts_at <= moment else "scheduled"

    @property
    def state(self) -> str:
        return self.state_at(clock.now())


class RoutingRule(Rule):
    position = models.PositiveIntegerField(default=0, help_text="Lower comes first.")
    active = models.BooleanField(default=True)
    assignee_user = models.ForeignKey(User, models.PROTECT, null=True, blank=True, related_name="+")
    assignee_group = models.ForeignKey(Group, models.PROTECT, null=True, blank=True, related_name="+")
    severity = models.SmallIntegerField(choices=Severity, null=True, blank=True)
    tags = ArrayField(models.TextField(), blank=True, default=list)

    class Meta:
        ordering = ["position", "id"]
        constraints = [
            *Rule.Meta.constraints,
            models.CheckConstraint(
                name="routingrule_one_assignee",
                condition=Q(assignee_user=None) | Q(assignee_group=None),
                violation_error_message="The assignee is a user or a group, not both.",
            ),
        ]


class SuppressedAlert(models.Model):
    id = models.BigIntegerField(primary_key=True, help_text="From the alerts' sequence. It keeps this once released.")
    tracker = models.ForeignKey(Tracker, models.PROTECT, **UNCHECKED)
    rule = models.ForeignKey(Suppression, models.PROTECT, **UNCHECKED)
    received_at = models.DateTimeField()
    sender = models.TextField()
    body = models.TextField()

    class Meta:
        indexes = [
            models.Index(name="suppressed_by_rule", fields=["rule", "id"]),
            models.Index(name="suppressed_of_tracker", fields=["tracker", "id"]),
            models.Index(name="suppressed_when", fields=["tracker", "received_at"]),
        ]

    def __str__(self) -> str:
        return f"Suppressed alert {self.pk}"


class Release(models.Model):
    """What became of a suppressed alert that was let in after all. Its key allows that once."""

    alert = models.OneToOneField(SuppressedAlert, models.PROTECT, primary_key=True, db_constraint=False)
    rule = models.ForeignKey(Suppression, models.PROTECT, **UNCHECKED)
    at = models.DateTimeField()
    actor = models.TextField()
    outcome = models.TextField()
    item = models.ForeignKey(Item, models.PROTECT, null=True, **UNCHECKED)

    class Meta:
        indexes = [models.Index(name="release_by_rule", fields=["rule", "alert"])]

    def __str__(self) -> str:
        return f"Release of alert {self.pk}"


class PendingRelease(models.Model):
    """What is left of a request to release all of a rule's alerts."""

    rule = models.OneToOneField(Suppression, models.CASCADE, primary_key=True, related_name="+")
    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    after = models.BigIntegerField(help_text="The last alert that has been dealt with.")
    through = models.BigIntegerField(help_text="The rule's last alert when it was asked for.")

    def __str__(self) -> str:
        return f"Release of rule {self.pk}"
