from django.db import models


class Shared(models.Model):
    """A setting that every process on this database must have alike."""

    name = models.TextField(primary_key=True)
    value = models.TextField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.name
