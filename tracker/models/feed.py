"""What a transaction leaves for readers: which items it changed, and how queues' counts moved."""

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q

from tracker.models.references import UNCHECKED
from tracker.models.workflow import Audience, Queue


class Change(models.Model):
    """The history entries that were written together.

    Ids are not in commit order, so following them would miss rows. `position` is given after the commit.
    """

    position = models.BigIntegerField(null=True, blank=True)
    items = ArrayField(models.BigIntegerField())
    seqs = ArrayField(models.BigIntegerField())

    class Meta:
        indexes = [models.Index(name="change_unnumbered", fields=["id"], condition=Q(position=None))]
        constraints = [
            models.UniqueConstraint(name="change_position", fields=["position"], condition=~Q(position=None))
        ]

    def __str__(self) -> str:
        return f"Change {self.pk}"


class QueueCount(models.Model):
    """A delta. Writers only append, so they never wait for each other; a task folds the rows up."""

    audience = models.ForeignKey(Audience, models.DO_NOTHING, **UNCHECKED)
    queue = models.ForeignKey(Queue, models.DO_NOTHING, **UNCHECKED)
    delta = models.BigIntegerField()
    snoozed = models.BigIntegerField(db_default=0, help_text="The delta of those that are snoozed.")

    def __str__(self) -> str:
        return f"{self.delta:+}"
