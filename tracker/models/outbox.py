from django.db import models
from django.db.models import Q

from tracker.common import clock
from tracker.models.items import Item
from tracker.models.references import UNCHECKED


class Delivery(models.Model):
    """Work that a transaction leaves to be done after its commit: a mail, a webhook's call or a hook."""

    class State(models.TextChoices):
        WAITING = "waiting"
        DONE = "done"
        FAILED = "failed"

    handler = models.TextField()
    payload = models.TextField()
    label = models.TextField("destination")
    item = models.ForeignKey(Item, models.DO_NOTHING, null=True, blank=True, **UNCHECKED)
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    attempts = models.PositiveSmallIntegerField(default=0)
    error = models.TextField("last error", blank=True)
    created_at = models.DateTimeField("created", default=clock.now)
    due_at = models.DateTimeField(default=clock.now, help_text="When it is next tried, or else when it ended.")

    class Meta:
        verbose_name_plural = "deliveries"
        indexes = [
            models.Index(name="delivery_waiting", fields=["label", "due_at", "id"], condition=Q(state="waiting")),
            models.Index(name="delivery_done", fields=["due_at"], condition=Q(state="done")),
            models.Index(name="delivery_failed", fields=["id"], condition=Q(state="failed")),
        ]

    def __str__(self) -> str:
        return f"Delivery {self.pk}"
