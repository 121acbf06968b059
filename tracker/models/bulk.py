from django.contrib.auth.models import User
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q


class BulkJob(models.Model):
    """One action on many items. It is only bookkeeping: what it did is in each item's history."""

    class State(models.TextChoices):
        RUNNING = "running"
        DONE = "done"
        CANCELLED = "cancelled"
        STOPPED = "stopped"

    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    token = models.TextField(blank=True, help_text="The digest of the API token that started it.")
    action = models.TextField()
    arguments = models.TextField(help_text="JSON. Emptied at the end, since a comment can be deleted.")
    title = models.TextField()
    audiences = ArrayField(models.BigIntegerField(), help_text="Those of its items that the user could work.")
    state = models.CharField(max_length=10, choices=State, default=State.RUNNING)
    cause = models.TextField(blank=True, help_text="Why it stopped.")
    total = models.IntegerField()
    done = models.IntegerField(default=0)
    skipped = models.IntegerField(default=0)
    started_at = models.DateTimeField()
    finished_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        indexes = [models.Index(name="bulkjob_running", fields=["id"], condition=Q(state="running"))]

    def __str__(self) -> str:
        return self.title

    @property
    def is_running(self) -> bool:
        return self.state == self.State.RUNNING

    @property
    def remaining(self) -> int:
        return self.total - self.done - self.skipped

    @property
    def outcome(self) -> str:
        if self.done == self.total:
            return f"{self.total:,} item{'s' * (self.total > 1)} done."
        parts = [f"{self.done:,} of {self.total:,} done"] + [f"{self.skipped:,} skipped"] * bool(self.skipped)
        if self.is_running or not self.remaining:
            return f"{', '.join(parts)}."
        return f"{self.state.capitalize()}: {', '.join(parts)}, {self.remaining:,} left alone. {self.cause}".strip()


class BulkPart(models.Model):
    """Items that a job has yet to reach. They leave it in the transaction that works them."""

    job = models.ForeignKey(BulkJob, models.CASCADE, related_name="parts")
    items = ArrayField(models.BigIntegerField())
    versions = ArrayField(models.IntegerField(), help_text="As they were when the user confirmed.")
    singly = models.BooleanField(default=False, help_text="Whether they have proved to need a savepoint each.")

    def __str__(self) -> str:
        return f"Part {self.pk}"


class BulkSkip(models.Model):
    job = models.ForeignKey(BulkJob, models.CASCADE, related_name="skips", db_index=False, db_constraint=False)
    item = models.BigIntegerField(help_text="As the user gave it, so there may be no such item.")
    audience = models.BigIntegerField(null=True, blank=True, help_text="Whose readers may be told the reason.")
    code = models.TextField()
    detail = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(name="bulkskip_once", fields=["job", "item"])]

    def __str__(self) -> str:
        return self.detail
