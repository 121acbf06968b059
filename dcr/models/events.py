from django.db import models
from django.db.models import Q

from dcr.models.fields import ExactJSON
from dcr.models.requests import Request
from tracker.public.models import Item

EVENT_TYPE = "ONEKEY_RESPONSE"
_USUAL = ["stored", "approved", "rejected"]


class Event(models.Model):
    """One answer of the vendor's, posted or polled."""

    class Outcome(models.TextChoices):
        STORED = "stored", "Not traced yet"
        APPROVED = "approved", "Approved the request"
        REJECTED = "rejected", "Rejected the request"
        NOTED = "noted", "Left the request pending"
        SUPERFLUOUS = "superfluous", "Added nothing"
        CONTRADICTS = "contradicts", "Contradicts the decision"
        UNMATCHED = "unmatched", "Matches no request"
        NOT_ASKED = "not_asked", "Answers a request that was not for the vendor"
        ID_REUSED = "id_reused", "Has another event's id"

    event_id = models.TextField("eventId")
    digest = models.TextField(help_text="Of the payload, whatever the order of its fields.")
    client_id = models.TextField("clientRequestId")
    payload = ExactJSON()
    sender = models.TextField()
    received_at = models.DateTimeField()
    reuses_id = models.BooleanField(help_text="Whether another payload came first under this eventId.")

    outcome = models.TextField(choices=Outcome, default=Outcome.STORED)
    traced_at = models.DateTimeField(null=True, blank=True)
    request = models.ForeignKey(Request, models.PROTECT, null=True, blank=True, related_name="events")
    exception = models.ForeignKey(Item, models.PROTECT, null=True, blank=True, related_name="+", db_index=False)

    class Meta:
        indexes = [
            models.Index(name="dcr_event_untraced", fields=["id"], condition=Q(outcome="stored")),
            models.Index(name="dcr_event_odd", fields=["outcome", "id"], condition=~Q(outcome__in=_USUAL)),
            models.Index(name="dcr_event_client", fields=["client_id"]),
        ]
        constraints = [
            models.UniqueConstraint(name="dcr_event_once", fields=["event_id", "digest"]),
            models.UniqueConstraint(name="dcr_event_first", fields=["event_id"], condition=Q(reuses_id=False)),
        ]

    def __str__(self) -> str:
        return self.event_id
