"""What reconciliation needs beside the alerts themselves. An id of 0 means no known tracker or audience."""

from datetime import UTC, datetime, timedelta

from django.contrib.postgres.fields import ArrayField
from django.db import models

from tracker.models.items import Item
from tracker.models.references import UNCHECKED
from tracker.models.workflow import Tracker

# Every zone's days are whole spans.
SPAN = timedelta(minutes=5)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def span_of(moment: datetime) -> datetime:
    return _EPOCH + (moment - _EPOCH) // SPAN * SPAN


class Intake(models.Model):
    """How many alerts a transaction was handed. While a span has such a row, its outcomes are counted afresh."""

    at = models.DateTimeField()
    tracker_id = models.BigIntegerField()
    audience_id = models.BigIntegerField()
    alerts = models.IntegerField()

    def __str__(self) -> str:
        return f"{self.alerts} received"


class Trace(models.Model):
    """Alerts that came together and of which no body is kept: resends, or word that alerts are resolved."""

    received_at = models.DateTimeField()
    tracker_id = models.BigIntegerField()
    audience_id = models.BigIntegerField()
    sender = models.TextField()
    outcome = models.TextField()
    names = ArrayField(models.TextField(), help_text="The sender's id of each, or Alertmanager's fingerprint.")
    items = ArrayField(models.BigIntegerField(null=True))

    class Meta:
        indexes = [models.Index(name="trace_of_tracker", fields=["tracker_id", "received_at"])]

    def __str__(self) -> str:
        return f"Trace {self.pk}"


class AlertCount(models.Model):
    """One span's count of an outcome, or of alerts received."""

    span = models.DateTimeField(db_index=True)
    tracker_id = models.BigIntegerField()
    audience_id = models.BigIntegerField()
    outcome = models.TextField()
    alerts = models.BigIntegerField()

    def __str__(self) -> str:
        return f"{self.alerts} {self.outcome}"


class AlertTotal(models.Model):
    """The sum of a tracker's counts of one kind. Outcomes from before alerts were counted are left out."""

    tracker_id = models.BigIntegerField()
    outcome = models.TextField()
    alerts = models.BigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(name="alert_total_once", fields=["tracker_id", "outcome"])]

    def __str__(self) -> str:
        return f"{self.alerts} {self.outcome}"


class Uncounted(models.Model):
    """One row, in a database that took alerts before it counted them as they came."""

    until = models.DateTimeField()

    def __str__(self) -> str:
        return f"Uncounted until {self.until}"


class Silence(models.Model):
    """A feed's silence, from when its item is raised until it ends."""

    tracker = models.OneToOneField(Tracker, models.CASCADE, primary_key=True, related_name="+")
    heard_at = models.DateTimeField(null=True, help_text="Of the last alert before it.")
    item = models.ForeignKey(Item, models.DO_NOTHING, **UNCHECKED)

    def __str__(self) -> str:
        return f"Silence of tracker {self.pk}"
