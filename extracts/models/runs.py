"""Triggers, the requests that they make, and what goes wrong with them."""

from django.db import models
from django.db.models import Q

from extracts.models.books import Book
from extracts.models.entities import Schedule, TradingEntity
from tracker.public.models import Item


class Status(models.TextChoices):
    START = "Start", "Start"
    READ_1 = "Read 1", "Read 1"
    WRITE_1 = "Write 1", "Write 1"
    READ_2 = "Read 2", "Read 2"
    WRITE_2 = "Write 2", "Write 2"
    DONE = "Done", "Done"
    FAILED = "Failed", "Failed"


class Trigger(models.Model):
    class Source(models.TextChoices):
        SCHEDULE = "schedule"
        BUTTON = "button"
        EVENT = "event"

    source = models.CharField(max_length=10, choices=Source)
    fired_at = models.DateTimeField()
    fired_by = models.CharField(max_length=150)
    schedule = models.ForeignKey(Schedule, models.SET_NULL, null=True, related_name="triggers")
    due_at = models.DateTimeField(null=True)
    tid = models.TextField("TID", blank=True)
    topic = models.TextField(blank=True)
    title = models.TextField(blank=True)
    message = models.TextField(blank=True)

    class Meta:
        verbose_name = "extract trigger"
        constraints = [models.UniqueConstraint(name="one_trigger_for_a_due_time", fields=["schedule", "due_at"])]

    def __str__(self) -> str:
        return f"Trigger {self.pk}"

    @property
    def origin(self) -> str:
        how = self.get_source_display()
        return how if self.source == self.Source.SCHEDULE else f"{how}, by {self.fired_by}"


class ExtractRequest(models.Model):
    """One entity's run. It waits at Start, with no `started_at`, until a listener takes it."""

    type = models.CharField(max_length=10, default="Race")
    trigger = models.ForeignKey(Trigger, models.PROTECT, related_name="requests")
    entity = models.ForeignKey(TradingEntity, models.PROTECT, related_name="requests")
    cut_off = models.DateField()
    item = models.ForeignKey(Item, models.PROTECT, related_name="+", help_text="The trigger's alert for this entity.")
    status = models.CharField(max_length=10, choices=Status, default=Status.START)
    attempts = models.PositiveSmallIntegerField(default=0)
    book = models.ForeignKey(Book, models.PROTECT, null=True, related_name="requests")
    requested_at = models.DateTimeField()
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)
    inventory_rows = models.PositiveIntegerField(null=True)
    physical_rows = models.PositiveIntegerField(null=True)
    detail = models.TextField(blank=True, help_text="Why it failed, or that a rival's result stands instead.")

    class Meta:
        indexes = [
            models.Index(name="extract_requests_unfinished", fields=["id"], condition=Q(finished_at=None)),
            models.Index(name="extract_requests_by_entity", fields=["entity", "-id"]),
            models.Index(name="extract_requests_by_date", fields=["cut_off"]),
            models.Index(name="extract_requests_failed", fields=["id"], condition=Q(status=Status.FAILED)),
        ]
        constraints = [
            models.CheckConstraint(
                name="extract_request_ends_done_or_failed",
                condition=Q(finished_at__isnull=False, status__in=[Status.DONE, Status.FAILED])
                | (Q(finished_at=None) & ~Q(status__in=[Status.DONE, Status.FAILED])),
            )
        ]

    def __str__(self) -> str:
        return f"Request {self.pk}"

    @property
    def seconds(self) -> float | None:
        """How long its last attempt took, once it has ended."""
        return (self.finished_at - self.started_at).total_seconds() if self.finished_at and self.started_at else None


class Step(models.Model):
    """A status that a request has had. One that a crash interrupted has them again, from Start."""

    request = models.ForeignKey(ExtractRequest, models.PROTECT, related_name="steps")
    status = models.CharField(max_length=10, choices=Status)
    at = models.DateTimeField()
    rows = models.PositiveIntegerField(null=True, help_text="How many it read or wrote, once it has.")

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.status


class Fault(models.Model):
    """What an item on the faults tracker is about, so that the load or run that mends it can close it."""

    class Kind(models.TextChoices):
        RUN = "run", "A failed, stuck or missed run"
        DATA_LATE = "data-late"
        EXTRACT_LATE = "extract-late"

    entity = models.ForeignKey(TradingEntity, models.PROTECT, related_name="faults")
    kind = models.CharField(max_length=12, choices=Kind)
    day = models.DateField(help_text="The run's cut-off, or the day on which something was due.")
    item = models.ForeignKey(Item, models.PROTECT, related_name="+")
    mended_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                name="one_standing_fault", fields=["entity", "kind", "day"], condition=Q(mended_at=None)
            )
        ]

    def __str__(self) -> str:
        return f"{self.kind} {self.day}"


class Heartbeat(models.Model):
    """When a part of the worker last did its round."""

    class Part(models.TextChoices):
        SCHEDULER = "scheduler"
        LISTENER = "listener"

    part = models.CharField(primary_key=True, max_length=10, choices=Part)
    at = models.DateTimeField()

    def __str__(self) -> str:
        return self.part
