"""End of day: its settings, its runs, and which of the archive's files hold which items."""

from datetime import time
from typing import Self
from uuid import uuid4

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q

from tracker.common import schedules
from tracker.models.items import Item
from tracker.models.references import UNCHECKED


class EndOfDay(models.Model):
    """The one row of settings."""

    class Partition(models.TextChoices):
        OPENED = "opened", "The date on which an item was opened"
        CLOSED = "closed", "The date on which it was closed"

    id = models.SmallIntegerField(primary_key=True, default=1, editable=False)
    active = models.BooleanField("run every day", default=True)
    at = models.TimeField(default=time(0), help_text="The time of day, like 18:30.")
    time_zone = models.CharField(
        max_length=64,
        blank=True,
        validators=[schedules.validate_zone],
        help_text="Of that time, like Europe/London. By default, the business time zone.",
    )
    partition_by = models.CharField(
        max_length=6,
        choices=Partition,
        default=Partition.OPENED,
        help_text="Dates are those of the business time zone. After a change, the next run writes everything again.",
    )
    next_run_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        verbose_name = verbose_name_plural = "end of day"
        constraints = [models.CheckConstraint(name="one_end_of_day", condition=Q(id=1))]

    def __str__(self) -> str:
        return "End of day"

    @classmethod
    def current(cls) -> Self:
        """Unsaved, while nothing has been stored."""
        return cls.objects.first() or cls()

    @property
    def schedule(self) -> schedules.Daily:
        return schedules.Daily(self.at, schedules.zone_named(self.time_zone))


class ArchiveRun(models.Model):
    class State(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        INTERRUPTED = "interrupted"

    asked_by = models.TextField()
    due_at = models.DateTimeField(null=True, blank=True, unique=True, help_text="Of a scheduled run.")
    state = models.CharField(max_length=11, choices=State, default=State.WAITING)
    started_at = models.DateTimeField(null=True, blank=True)
    finished_at = models.DateTimeField(null=True, blank=True)
    written = models.BigIntegerField("items written", default=0)
    held = models.BigIntegerField("items in the archive", null=True, blank=True)
    error = models.TextField(blank=True)

    class Meta:
        verbose_name = "end of day run"

    def __str__(self) -> str:
        return f"Run {self.pk}"


class Archive(models.Model):
    """The one row that says how the files are laid out, and how far along the feed they have been planned."""

    id = models.SmallIntegerField(primary_key=True, default=1)
    mark = models.UUIDField(default=uuid4, help_text="Also in the folder, so that another database leaves it alone.")
    partition_by = models.CharField(max_length=6, blank=True)
    time_zone = models.TextField(blank=True)
    position = models.BigIntegerField(default=0)
    taken = models.IntegerField(default=0)

    def __str__(self) -> str:
        return "The archive"


class ArchivePart(models.Model):
    """Some of one date's items, which share a file in each of the archive's tables."""

    date = models.DateField(db_index=True)
    items = models.IntegerField(default=0)
    entries = models.BigIntegerField(default=0)
    sizes = ArrayField(models.BigIntegerField(), null=True, help_text="Of its files. Null until they are up to date.")

    def __str__(self) -> str:
        return f"Part {self.pk} of {self.date}"


class ArchivedItem(models.Model):
    """Where a closed item belongs. Without a part, it is waiting for one."""

    item = models.OneToOneField(Item, models.DO_NOTHING, primary_key=True, db_constraint=False, related_name="+")
    revision = models.BigIntegerField()
    date = models.DateField()
    part = models.ForeignKey(ArchivePart, models.DO_NOTHING, null=True, **UNCHECKED)

    class Meta:
        indexes = [
            models.Index(name="archived_in_part", fields=["part"], condition=~Q(part=None)),
            models.Index(name="archived_waiting", fields=["date", "item"], condition=Q(part=None)),
        ]

    def __str__(self) -> str:
        return f"#{self.item_id} in the archive"
