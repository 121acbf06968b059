import hashlib

from django.contrib.auth.models import User
from django.db import models
from django.db.models import Q

from tracker.models.items import Item
from tracker.models.references import UNCHECKED
from tracker.models.workflow import Audience


class Kind:
    """The kinds of history entry. They are stored inside hashed bytes, so none is ever renamed."""

    CREATED = "created"
    REISSUED = "reissued"
    SEVERITY_RAISED = "severity_raised"
    TRANSITIONED = "transitioned"
    REOPENED = "reopened"
    ASSIGNED = "assigned"
    COMMENTED = "commented"
    EDITED = "edited"
    OVERDUE = "overdue"
    RESOLVED = "resolved"
    ATTACHED = "attached"
    SCANNED = "scanned"
    ATTACHMENT_DELETED = "attachment_deleted"
    COMMENT_DELETED = "comment_deleted"
    LOCKED = "locked"
    UNLOCKED = "unlocked"
    LOCK_OVERRIDDEN = "lock_overridden"
    LINKED = "linked"
    UNLINKED = "unlinked"
    PROGRESSED = "progressed"
    NOTED = "noted"
    RESTATED = "restated"
    SNOOZED = "snoozed"
    WOKEN = "woken"
    TAGGED = "tagged"
    ROUTED = "routed"


# What happened to an item apart from alerts arriving, however many did, and the routine of locking.
ACTIVITY = ~Q(kind__in=[Kind.CREATED, Kind.REISSUED, Kind.LOCKED, Kind.UNLOCKED])


class Entry(models.Model):
    """One link of an item's chain. `body` is the record; the other columns only help to find it."""

    pk = models.CompositePrimaryKey("item", "seq")
    item = models.ForeignKey(Item, models.PROTECT, **UNCHECKED)
    seq = models.BigIntegerField()
    at = models.DateTimeField()
    user = models.ForeignKey(User, models.PROTECT, null=True, **UNCHECKED)
    kind = models.TextField()
    other_audience = models.ForeignKey(
        Audience, models.PROTECT, null=True, help_text="That of another item which the entry names.", **UNCHECKED
    )
    body = models.TextField()
    digest = models.BinaryField(help_text="SHA-256 of the previous entry's digest followed by body.")

    class Meta:
        verbose_name_plural = "entries"
        indexes = [models.Index(name="entry_activity", fields=["item", "seq"], condition=ACTIVITY)]

    def __str__(self) -> str:
        return f"#{self.item_id}, entry {self.seq}"


class Comment(models.Model):
    """A comment's text lives outside the chain, which holds only its salted digest."""

    item = models.ForeignKey(Item, models.PROTECT, related_name="+", db_index=False)
    seq = models.BigIntegerField(help_text="The history entry that it belongs to.")
    text = models.TextField()
    salt = models.CharField(max_length=32)

    class Meta:
        constraints = [models.UniqueConstraint(name="comment_of_entry", fields=["item", "seq"])]

    def __str__(self) -> str:
        return f"Comment {self.pk}"

    @property
    def digest(self) -> str:
        return hashlib.sha256((self.salt + self.text).encode()).hexdigest()
