from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models


class Seal(models.Model):
    """A signed statement of where the chains that changed since the seal before had got to.

    `statement`, `signature` and `heads` are the seal. The other columns only help to find it.
    """

    number = models.BigIntegerField(primary_key=True)
    made_at = models.DateTimeField()
    position = models.BigIntegerField(help_text="The last change in the feed that it covers.")
    statement = models.TextField()
    signature = models.TextField()
    heads = models.TextField(help_text="A line for each item.")
    items = ArrayField(models.BigIntegerField())
    seqs = ArrayField(models.BigIntegerField())

    class Meta:
        indexes = [GinIndex(name="seal_items", fields=["items"])]

    def __str__(self) -> str:
        return f"Seal {self.number}"


class FormerName(models.Model):
    """History names queues, people and the like as they were called then. A trigger keeps each replaced name."""

    kind = models.TextField()
    row_id = models.BigIntegerField()
    name = models.TextField()
    noted_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(name="former_name_once", fields=["kind", "row_id", "name"])]

    def __str__(self) -> str:
        return self.name
