from collections.abc import Collection
from typing import Any, Self

from django.contrib.auth.models import Group, User
from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.contrib.postgres.search import SearchVectorField
from django.db import models
from django.db.models import Q
from django.db.models.base import ModelState
from django.db.models.functions import Left

from tracker.common import exactjson
from tracker.models.references import OPTIONAL, UNCHECKED
from tracker.models.workflow import Audience, Queue, Resolution, Tracker

INDEXED_KEY_LENGTH = 100


class Severity(models.IntegerChoices):
    CRITICAL = 5, "critical"
    HIGH = 4, "high"
    MEDIUM = 3, "medium"
    LOW = 2, "low"
    INFO = 1, "info"


class Item(models.Model):
    audience = models.ForeignKey(Audience, models.PROTECT, **UNCHECKED)
    # One composite foreign key, made in the migration, ties these two to a queue of that tracker.
    tracker = models.ForeignKey(Tracker, models.PROTECT, **UNCHECKED)
    queue = models.ForeignKey(Queue, models.PROTECT, **UNCHECKED)
    closed_from = models.ForeignKey(Queue, models.PROTECT, **OPTIONAL)
    resolution = models.ForeignKey(Resolution, models.PROTECT, **OPTIONAL)
    assignee_user = models.ForeignKey(User, models.PROTECT, **OPTIONAL)
    assignee_group = models.ForeignKey(Group, models.PROTECT, **OPTIONAL)

    # The people whom four-eyes refuses.
    created_by = models.ForeignKey(User, models.PROTECT, **OPTIONAL)
    moved_by = models.ForeignKey(User, models.PROTECT, **OPTIONAL)
    edited_by = models.ForeignKey(User, models.PROTECT, **OPTIONAL)

    locked_by = models.ForeignKey(User, models.PROTECT, **OPTIONAL)
    locked_until = models.DateTimeField(null=True, blank=True)

    opened_at = models.DateTimeField()
    entered_at = models.DateTimeField(help_text="When it came into its queue.")
    closed_at = models.DateTimeField(null=True, blank=True)
    last_alert_at = models.DateTimeField(null=True, blank=True)
    issue_count = models.BigIntegerField(db_default=1)
    revision = models.BigIntegerField(help_text="Grows with every change: the seq of its last history entry.")
    version = models.IntegerField(help_text="Grows when what a decision rests on changes.")
    severity = models.SmallIntegerField(choices=Severity)
    overdue = models.BooleanField(db_default=False)
    snoozed = models.BooleanField(db_default=False)
    snoozed_until = models.DateTimeField(null=True, blank=True, help_text="Empty if only the next alert wakes it.")
    wakes_on_alert = models.BooleanField(db_default=False, help_text="Whether the next alert ends its snooze.")
    tags = ArrayField(models.TextField(), blank=True, db_default=[])

    reissue_key = models.UUIDField(null=True, blank=True, help_text="Set on the item that takes reissues.")
    standby_key = models.UUIDField(null=True, blank=True, help_text="Set on an open item whose key a newer item holds.")
    head = models.BinaryField(help_text="The digest of its last history entry.")

    sym = models.TextField(blank=True)
    alertkey = models.TextField(blank=True)
    summary = models.TextField(blank=True)
    # JSON as text keeps the sender's numbers and order of fields, and goes out again without being parsed.
    payload = models.TextField()
    edits = models.TextField(
        blank=True, db_default="", help_text="People's changes to the payload, as JSON. Null removes a field."
    )

    class Meta:
        # None of these holds a column that a reissue changes, so a reissue updates no index.
        indexes = [
            models.Index(name="item_place", fields=["audience", "queue", "id"]),
            models.Index(name="item_sym", fields=["sym", "id"]),
            models.Index(Left("alertkey", INDEXED_KEY_LENGTH), "id", name="item_alertkey", condition=~Q(alertkey="")),
            models.Index(name="item_user", fields=["assignee_user", "queue"], condition=~Q(assignee_user=None)),
            models.Index(name="item_group", fields=["assignee_group", "queue"], condition=~Q(assignee_group=None)),
            models.Index(name="item_stay", fields=["queue", "entered_at"], condition=Q(closed_at=None, overdue=False)),
            models.Index(name="item_locked", fields=["locked_until"], condition=~Q(locked_until=None)),
            models.Index(name="item_overdue", fields=["id"], condition=Q(overdue=True)),
            models.Index(name="item_snoozed", fields=["id"], condition=Q(snoozed=True)),
            models.Index(name="item_tagged", fields=["id"], condition=~Q(tags=[])),
            models.Index(name="item_by_hand", fields=["opened_at"], condition=~Q(created_by=None)),
            models.Index(name="item_standby", fields=["standby_key"], condition=~Q(standby_key=None)),
        ]
        constraints = [
            models.UniqueConstraint(name="item_reissue_key", fields=["reissue_key"], condition=~Q(reissue_key=None)),
            models.CheckConstraint(name="item_one_assignee", condition=Q(assignee_user=None) | Q(assignee_group=None)),
            models.CheckConstraint(
                name="item_resolved_when_closed", condition=Q(resolution=None) | Q(closed_at__isnull=False)
            ),
        ]

    def __str__(self) -> str:
        return f"#{self.pk}"

    @classmethod
    def from_db(cls, db: str | None, field_names: Collection[str], values: Collection[Any]) -> Self:  # type: ignore[override]
        """As unpickling makes one. Setting each field in turn took a third of a list's time."""
        item = cls.__new__(cls)
        item.__dict__.update(zip(field_names, values, strict=True), _state=ModelState())
        item._state.adding, item._state.db = False, db
        return item

    @property
    def is_open(self) -> bool:
        return self.closed_at is None

    @property
    def edited_fields(self) -> dict[str, Any]:
        return exactjson.loads(self.edits) if self.edits else {}

    @property
    def current_payload(self) -> dict[str, Any]:
        """The alerts' data with people's edits laid over it."""
        edits = self.edited_fields
        merged = exactjson.loads(self.payload) | edits
        return {name: value for name, value in merged.items() if value is not None or name not in edits}


class ItemWords(models.Model):
    """What search finds an item by. Kept apart, so that moving an item does not index its text again."""

    item = models.OneToOneField(Item, models.PROTECT, primary_key=True, db_constraint=False, related_name="searchable")
    # Lines, as common/words.py makes them.
    names = models.TextField(db_default="", help_text="Sym and key.")
    summary = models.TextField(db_default="")
    payload = models.TextField(db_default="")
    comments = models.TextField(db_default="")
    added = models.TextField(db_default="", help_text="What people put in edits and forms.")
    earlier = models.TextField(db_default="", help_text="Values that reissues have replaced.")
    words = SearchVectorField(help_text="Every word of the lines.")

    class Meta:
        indexes = [GinIndex(name="item_words", fields=["words"])]

    def __str__(self) -> str:
        return f"Words of #{self.pk}"
