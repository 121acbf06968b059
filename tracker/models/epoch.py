from django.db import models


class Epoch(models.Model):
    """One row, which database triggers give a new value whenever anything in the catalog changes."""

    id = models.SmallIntegerField(primary_key=True)
    value = models.TextField()

    def __str__(self) -> str:
        return self.value
