"""The configuration history. Only triggers write it."""

from django.db import models


class ConfigurationChange(models.Model):
    """What one action, request or command did."""

    key = models.TextField(unique=True)
    at = models.DateTimeField(db_index=True)
    actor = models.TextField()
    via = models.TextField()
    origin = models.TextField()

    def __str__(self) -> str:
        return f"Change {self.pk}"


class ConfigurationEdit(models.Model):
    """One row, whole. Its foreign keys hold names as they were then, and its secrets are left out."""

    change = models.ForeignKey(ConfigurationChange, models.PROTECT, related_name="edits")
    table = models.TextField()
    row_id = models.BigIntegerField()
    before = models.JSONField(null=True)
    after = models.JSONField(null=True)

    class Meta:
        indexes = [models.Index(name="edit_of_row", fields=["table", "row_id"])]

    def __str__(self) -> str:
        return f"{self.table} {self.row_id}"
