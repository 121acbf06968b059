from django.db import models
from django.db.models import Q

from tracker.models.items import Item
from tracker.models.references import UNCHECKED
from tracker.models.rules import SuppressedAlert, Suppression
from tracker.models.workflow import Tracker


class Fingerprint(models.Model):
    """Each that a tracker has heard of. Deliveries lock these rows, since a new episode has none of its own."""

    pk = models.CompositePrimaryKey("tracker_id", "fingerprint")
    tracker_id = models.BigIntegerField()
    fingerprint = models.TextField(db_collation="C")

    def __str__(self) -> str:
        return self.fingerprint


class Episode(models.Model):
    """One spell of firing of an Alertmanager or Grafana alert."""

    pk = models.CompositePrimaryKey("tracker", "fingerprint", "started_at")
    tracker = models.ForeignKey(Tracker, models.CASCADE, **UNCHECKED)
    fingerprint = models.TextField()
    started_at = models.DateTimeField(help_text="By the sender's clock.")
    item = models.ForeignKey(Item, models.PROTECT, null=True, help_text="The last that it raised.", **UNCHECKED)
    resolved_at = models.DateTimeField(null=True, blank=True, help_text="When word of its end arrived.")
    suppressed = models.ForeignKey(
        SuppressedAlert, models.PROTECT, null=True, help_text="Its last alert, until that is released.", **UNCHECKED
    )
    held_by = models.ForeignKey(
        Suppression, models.DO_NOTHING, null=True, help_text="It surfaces when this one ends.", **UNCHECKED
    )
    matched_as_of = models.DateTimeField(null=True, blank=True, help_text="When that rule had last been edited.")

    class Meta:
        indexes = [
            models.Index(name="episode_suppressed", fields=["suppressed"], condition=~Q(suppressed=None)),
            models.Index(name="episode_held", fields=["held_by"], condition=~Q(held_by=None)),
        ]

    def __str__(self) -> str:
        return f"{self.fingerprint} from {self.started_at}"
