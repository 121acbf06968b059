from django.db import models

from tracker.models.items import Item
from tracker.models.references import UNCHECKED
from tracker.models.workflow import Tracker


class Episode(models.Model):
    """One spell of firing of an Alertmanager or Grafana alert."""

    pk = models.CompositePrimaryKey("tracker", "fingerprint", "started_at")
    tracker = models.ForeignKey(Tracker, models.CASCADE, **UNCHECKED)
    fingerprint = models.TextField()
    started_at = models.DateTimeField(help_text="By the sender's clock.")
    item = models.ForeignKey(Item, models.PROTECT, null=True, help_text="The last that it raised.", **UNCHECKED)
    resolved_at = models.DateTimeField(null=True, blank=True, help_text="When word of its end arrived.")

    def __str__(self) -> str:
        return f"{self.fingerprint} from {self.started_at}"
