"""What people are told, and what they have asked to be told."""

from django.contrib.auth.models import User
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q

from tracker.common import clock
from tracker.models.items import Item
from tracker.models.references import UNCHECKED
from tracker.models.workflow import Audience


class Reason(models.TextChoices):
    """Why someone is told. Where several hold, the first is given."""

    MENTIONED = "mentioned", "Mentioned"
    ASSIGNED = "assigned", "Assigned"
    OVERDUE = "overdue", "Overdue"
    TRANSITIONED = "transitioned", "Moved"
    WATCHED = "watched", "Watched"
    MESSAGE = "message", "Message"


class Notice(models.Model):
    """A line of an inbox. With a `count` above one it is a digest, and the other fields tell of its latest event."""

    user = models.ForeignKey(User, models.CASCADE, related_name="+", db_index=False)
    reason = models.CharField(max_length=20, choices=Reason)
    item = models.ForeignKey(Item, models.DO_NOTHING, **UNCHECKED)
    seq = models.BigIntegerField(null=True, blank=True, help_text="The history entry that it tells of.")
    audience = models.ForeignKey(Audience, models.DO_NOTHING, **UNCHECKED)
    other_audience = models.ForeignKey(Audience, models.DO_NOTHING, null=True, blank=True, **UNCHECKED)
    text = models.TextField()
    at = models.DateTimeField()
    count = models.BigIntegerField(default=1)
    items = ArrayField(models.BigIntegerField(), help_text="The latest of the items that it stands for.")
    made_at = models.DateTimeField(db_index=True)
    read = models.BooleanField(default=False)
    unmailed = models.BigIntegerField(default=0, help_text="How many of its events still wait for a mail.")
    unmailed_since = models.DateTimeField(null=True, blank=True)

    class Meta:
        indexes = [
            models.Index(name="notice_inbox", fields=["user", "id"]),
            models.Index(name="notice_unread", fields=["user", "id"], condition=Q(read=False)),
            models.Index(name="notice_unmailed", fields=["user"], condition=Q(unmailed__gt=0)),
        ]

    def __str__(self) -> str:
        return f"Notice {self.pk}"


class Message(models.Model):
    """What a hook has to tell people, until the next dispatch makes notices of it."""

    item = models.ForeignKey(Item, models.DO_NOTHING, **UNCHECKED)
    text = models.TextField()
    users = ArrayField(models.BigIntegerField())
    groups = ArrayField(models.BigIntegerField())
    sender = models.ForeignKey(User, models.DO_NOTHING, null=True, blank=True, **UNCHECKED)
    at = models.DateTimeField(default=clock.now)

    def __str__(self) -> str:
        return f"Message {self.pk}"


class Watch(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    item = models.ForeignKey(Item, models.DO_NOTHING, **UNCHECKED)
    after = models.BigIntegerField(help_text="The item's revision when the watch began.")

    class Meta:
        verbose_name_plural = "watches"
        constraints = [models.UniqueConstraint(name="watch_once", fields=["item", "user"])]

    def __str__(self) -> str:
        return f"Watch of #{self.item_id}"


class Mailbox(models.Model):
    """A user without one wants mail, and has had none."""

    user = models.OneToOneField(User, models.CASCADE, primary_key=True, related_name="+")
    wanted = models.BooleanField(default=True)
    mailed_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        verbose_name_plural = "mailboxes"

    def __str__(self) -> str:
        return f"Mailbox of user {self.pk}"


class Bookmark(models.Model):
    """One row: how far along the feed notifications have been made. Whoever makes them locks it."""

    position = models.BigIntegerField(default=0)
    since = models.DateTimeField(help_text="History that is dated earlier is not news.")

    def __str__(self) -> str:
        return f"Position {self.position}"
