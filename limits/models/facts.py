"""What is known about each cube's facts. The facts themselves are in Parquet files, or with their source."""

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q

from limits.models.cubes import Cube
from tracker.common import clock


class Load(models.Model):
    """One file. For any one date, loads take effect in the order of their ids."""

    class State(models.TextChoices):
        WAITING = "waiting"
        LOADED = "loaded"
        WITHDRAWN = "withdrawn"
        DROPPED = "dropped"

    cube = models.ForeignKey(Cube, models.PROTECT, related_name="loads")
    state = models.CharField(max_length=9, choices=State)
    slice = models.CharField(max_length=100, blank=True)
    file_name = models.CharField(max_length=255)
    stored_as = models.UUIDField(unique=True)
    texts = ArrayField(models.TextField(), help_text="The stored columns, by their folded names.")
    numbers = ArrayField(models.TextField(), help_text="Those that are stored as numbers too.")
    rows = models.BigIntegerField()
    dates = models.IntegerField()
    first_day = models.DateField()
    last_day = models.DateField()
    notes = ArrayField(models.TextField(), help_text="What was left out, rounded or assumed.")
    doubt = models.TextField(blank=True, help_text="Why it needed confirmation.")
    sent_by = models.CharField(max_length=150)
    sent_at = models.DateTimeField()
    confirmed_by = models.CharField(max_length=150, blank=True)
    loaded_at = models.DateTimeField(null=True)
    withdrawn_by = models.CharField(max_length=150, blank=True)
    withdrawn_at = models.DateTimeField(null=True)
    reason = models.TextField(blank=True, help_text="Why it was withdrawn.")

    class Meta:
        indexes = [models.Index(fields=["cube", "-id"], name="loads_of_cube")]

    def __str__(self) -> str:
        return f"Load {self.pk}"


class Part(models.Model):
    """A load's facts for one date."""

    load = models.ForeignKey(Load, models.PROTECT, related_name="parts", db_index=False)
    cube = models.ForeignKey(Cube, models.PROTECT, related_name="+", db_index=False)
    day = models.DateField()
    slice = models.TextField(blank=True, help_text="Folded. Empty for a whole date.")
    rows = models.BigIntegerField()
    digest = models.CharField(max_length=40)
    in_force = models.BooleanField()

    class Meta:
        indexes = [models.Index(fields=["cube", "day"], name="parts_of_date")]
        constraints = [
            models.UniqueConstraint(fields=["load", "day"], name="one_part_a_date"),
            models.UniqueConstraint(
                fields=["cube", "day", "slice"], condition=Q(in_force=True), name="one_part_in_force"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.day} of load {self.load_id}"


class CubeDate(models.Model):
    """A date that has facts, as last seen. Pages read these, and so never wait for a source."""

    cube = models.ForeignKey(Cube, models.CASCADE, related_name="dates", db_index=False)
    day = models.DateField()
    rows = models.BigIntegerField()
    digest = models.TextField()
    arrived_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["cube", "day"], name="cube_date_once")]

    def __str__(self) -> str:
        return str(self.day)


class Supply(models.Model):
    """How a cube's source is doing. Whoever changes the cube's dates holds this row."""

    cube = models.OneToOneField(Cube, models.CASCADE, primary_key=True, related_name="supply")
    looked_at = models.DateTimeField(null=True)
    fault = models.TextField(blank=True, help_text="Why the source could not be read, the last time.")
    gap = models.TextField(blank=True, help_text="Why the latest facts are not all there.")

    def __str__(self) -> str:
        return f"Supply of cube {self.pk}"


class Arrival(models.Model):
    """A reason to evaluate. It is written with its cause, and deleted by the evaluation that has dealt with it."""

    class Cause(models.TextChoices):
        FACTS = "facts"
        WITHDRAWAL = "withdrawal"
        RATE = "rate"
        CUBE = "cube"
        LIMIT = "limit"
        RETRY = "retry"

    cube = models.ForeignKey(Cube, models.CASCADE, related_name="arrivals")
    day = models.DateField(null=True, help_text="A date whose facts are new, changed or gone. Otherwise the latest.")
    cause = models.CharField(max_length=10, choices=Cause)
    at = models.DateTimeField(default=clock.now)

    def __str__(self) -> str:
        return f"Arrival {self.pk}"
