from django.db import models
from django.db.models import Q

from tracker.models.items import Item
from tracker.models.references import UNCHECKED
from tracker.models.workflow import Tracker


class Alert(models.Model):
    """An alert as it was accepted. Its history entry holds the SHA-256 of `body`."""

    tracker = models.ForeignKey(Tracker, models.PROTECT, **UNCHECKED)
    item = models.ForeignKey(Item, models.PROTECT, **UNCHECKED)
    seq = models.BigIntegerField(help_text="The history entry that it made.")
    received_at = models.DateTimeField()
    arrived_at = models.DateTimeField(
        null=True, help_text="Set if it was counted in another span than it was stored in."
    )
    outcome = models.TextField()
    sender = models.TextField()
    body = models.TextField()

    class Meta:
        indexes = [
            models.Index(name="alert_of_item", fields=["item", "seq"]),
            models.Index(name="alert_of_tracker", fields=["tracker", "received_at"]),
            models.Index(name="alert_across_spans", fields=["arrived_at"], condition=~Q(arrived_at=None)),
        ]

    def __str__(self) -> str:
        return f"Alert {self.pk}"


class Receipt(models.Model):
    """The claim on a sender's own id, by which a resend is recognised."""

    digest = models.UUIDField(primary_key=True, help_text="Of the tracker and the sender's id.")
    alert = models.ForeignKey(Alert, models.PROTECT, **UNCHECKED)

    def __str__(self) -> str:
        return str(self.digest)


class RejectedAlert(models.Model):
    received_at = models.DateTimeField(db_index=True)
    sender = models.TextField()
    tracker = models.TextField(blank=True, help_text="The name that the alert gave, where it could be read.")
    addressed_id = models.BigIntegerField(null=True, help_text="The tracker that it is counted under, or 0.")
    audience_id = models.BigIntegerField(null=True)
    on_release = models.BooleanField(db_default=False, help_text="Whether it was suppressed when it arrived.")
    code = models.TextField()
    detail = models.TextField()
    raw = models.BinaryField(help_text="The bytes as they were sent.")

    def __str__(self) -> str:
        return f"Rejected alert {self.pk}"
