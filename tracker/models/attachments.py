from django.contrib.auth.models import User
from django.db import models
from django.db.models import Q

from tracker.models.items import Item
from tracker.models.references import OPTIONAL


class StoredFile(models.Model):
    """One upload's bytes, however many items hold them. They live outside the chain, which has their salted digest."""

    class State(models.TextChoices):
        HELD = "held", "Waiting for the virus scan"
        AVAILABLE = "available", "Available"
        INFECTED = "infected", "Infected"

    path = models.TextField(unique=True, help_text="Its generated name in the storage.")
    size = models.BigIntegerField()
    salt = models.CharField(max_length=32)
    digest = models.CharField(max_length=64, help_text="SHA-256 of the salt followed by the bytes.")
    state = models.CharField(max_length=10, choices=State, default=State.HELD)
    threat = models.TextField(blank=True, help_text="What the scan found.")
    stored_at = models.DateTimeField()
    scan_at = models.DateTimeField(null=True, blank=True, help_text="When a held file is next given to the scanner.")
    told_through = models.BigIntegerField(db_default=0, help_text="The last attachment whose item has the verdict.")
    discard_at = models.DateTimeField(null=True, blank=True, help_text="Set while no item holds it.")

    class Meta:
        indexes = [
            models.Index(name="file_to_scan", fields=["scan_at"], condition=~Q(scan_at=None)),
            models.Index(name="file_to_discard", fields=["discard_at"], condition=~Q(discard_at=None)),
        ]

    def __str__(self) -> str:
        return self.path


class Attachment(models.Model):
    item = models.ForeignKey(Item, models.PROTECT, related_name="+", db_index=False)
    seq = models.BigIntegerField(help_text="The history entry that it belongs to.")
    file = models.ForeignKey(StoredFile, models.PROTECT, related_name="attachments")
    name = models.TextField()
    uploader = models.TextField()
    user = models.ForeignKey(User, models.PROTECT, **OPTIONAL)
    at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(name="attachment_of_entry", fields=["item", "seq"])]

    def __str__(self) -> str:
        return self.name
