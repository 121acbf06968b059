from django.db import models
from django.db.models import F, Q
from django.db.models.functions import Greatest, Least

from tracker.models.items import Item


class LinkType(models.Model):
    """A pair of texts, one for each end of a link. They may be the same."""

    name = models.CharField(max_length=100, unique=True, help_text="Such as: derives to")
    complement = models.CharField(max_length=100, unique=True, help_text="From the other end: is derived from")

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.name} / {self.complement}"


class Link(models.Model):
    """It reads `source` `type.name` `target`, and `target` `type.complement` `source`."""

    source = models.ForeignKey(Item, models.PROTECT, related_name="+")
    target = models.ForeignKey(Item, models.PROTECT, related_name="+")
    type = models.ForeignKey(LinkType, models.PROTECT, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(Least("source", "target"), Greatest("source", "target"), "type", name="link_once"),
            models.CheckConstraint(name="link_joins_two", condition=~Q(source=F("target"))),
        ]

    def __str__(self) -> str:
        return f"Link {self.pk}"
