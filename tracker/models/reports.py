"""What reports read. A sweep works it all out from the feed, and nothing else writes it."""

from datetime import UTC, datetime, timedelta
from enum import IntEnum

from django.db import models
from django.db.models import Q

from tracker.models.items import Item
from tracker.models.references import UNCHECKED

# Every zone's midnight falls on a quarter of an hour. A slot is a quarter's number, counted from EPOCH.
QUARTER = timedelta(minutes=15)
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
DAY = 96
"""In slots."""

# Where bands of duration begin, after band 0. Tallies hold bands' numbers, so a change needs them counted again.
BANDS = (timedelta(hours=1), timedelta(hours=4), timedelta(days=1), timedelta(days=7), timedelta(days=30))


class Counted(IntEnum):
    """What a tally counts. Unless said otherwise, its slot is when that happened."""

    OPENED = 1
    REOPENED = 2
    CLOSED = 3
    CLOSED_AFTER = 4
    """`detail` is a band."""
    CLOSED_BY = 5
    """`detail` is a user, or 0."""
    LEFT = 6
    """`queue` was left, and `detail` is a band."""
    MISSED = 7
    MISSED_IN = 8
    """`queue`'s TTL was missed."""
    STILL_OPEN = 9
    """By the slot in which they were opened."""
    HELD = 10
    """Open and assigned, in slot 0. `detail` is as `Holding.holder`."""


class CountedOfKey(IntEnum):
    ALERTS = 1
    STILL_OPEN = 2
    """In slot 0."""
    STILL_CLOSED = 3


class Milestone(models.Model):
    """A history entry that moved an item or marked it overdue, with what can be told only from its neighbours."""

    pk = models.CompositePrimaryKey("item", "seq")
    item = models.BigIntegerField()
    seq = models.BigIntegerField()
    at = models.DateTimeField()
    user = models.IntegerField(help_text="0 for the system.")
    queue = models.BigIntegerField(help_text="The one that it left or outstayed. 0 if that can no longer be told.")
    missed = models.BooleanField()
    reopened = models.BooleanField()
    stayed = models.DurationField(null=True, help_text="How long it had been in the open queue that it left.")
    took = models.DurationField(null=True, help_text="If this closed it, the time since it was opened or reopened.")
    resolution = models.BigIntegerField(help_text="What a closing was tallied under, for a reopening to undo.")

    class Meta:
        indexes = [models.Index(name="milestone_at", fields=["at"])]

    def __str__(self) -> str:
        return f"#{self.item}, milestone {self.seq}"


class Slotted(models.Model):
    """Everything is counted twice: in its quarter, and in its UTC day, which is known by its first slot."""

    kind = models.SmallIntegerField()
    daily = models.BooleanField()
    slot = models.IntegerField()
    audience = models.BigIntegerField()
    tracker = models.BigIntegerField()
    count = models.BigIntegerField()

    class Meta:
        abstract = True


class Tally(Slotted):
    pk = models.CompositePrimaryKey("kind", "daily", "slot", "audience", "tracker", "queue", "detail", "previous")
    queue = models.BigIntegerField()
    detail = models.BigIntegerField()
    # Leaving out those whose previous time lies in the same period counts each item once, whatever the period.
    previous = models.IntegerField(help_text="The slot in which the same last happened to these items, or -1.")
    seconds = models.FloatField(help_text="The sum of their durations.")

    def __str__(self) -> str:
        return f"{self.count} in slot {self.slot}"


class Key(models.Model):
    """A tracker, sym and alert key. Most are seen only once, so their first item is not tallied until they repeat."""

    id = models.BigIntegerField(primary_key=True, help_text="A hash of the three.")
    first = models.ForeignKey(Item, models.DO_NOTHING, **UNCHECKED)
    repeated = models.BooleanField()

    def __str__(self) -> str:
        return f"Key of #{self.first_id}"


class KeyTally(Slotted):
    pk = models.CompositePrimaryKey("key", "kind", "daily", "slot", "audience", "resolution")
    key = models.BigIntegerField()
    resolution = models.BigIntegerField()

    class Meta:
        indexes = [
            models.Index(
                name="keytally_noisiest",
                fields=["audience", "daily", "slot", "count"],
                include=["key", "tracker"],
                condition=Q(kind=CountedOfKey.ALERTS.value),
            )
        ]

    def __str__(self) -> str:
        return f"{self.count} in slot {self.slot}"


class Holding(models.Model):
    """Whom an open item is tallied under. One that is unassigned has a row only if it is urgent."""

    URGENT = 0

    item = models.OneToOneField(Item, models.DO_NOTHING, primary_key=True, db_constraint=False, related_name="+")
    holder = models.BigIntegerField(help_text="A user's id, or a group's negated.")

    def __str__(self) -> str:
        return f"Holding of #{self.pk}"


class Tallied(models.Model):
    """One row: how far along the feed the tallies are."""

    position = models.BigIntegerField(default=0)
    as_of = models.DateTimeField(null=True, blank=True, help_text="What was done before this has been counted.")

    def __str__(self) -> str:
        return f"Tallied to {self.position}"
