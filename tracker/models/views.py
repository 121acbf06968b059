from django.contrib.auth.models import Group, User
from django.db import models


class SavedView(models.Model):
    """A question, and never its answer: each reader gets the items that they may see."""

    owner = models.ForeignKey(User, models.CASCADE, related_name="+", db_index=False)
    name = models.CharField(max_length=80)
    query = models.TextField(blank=True, help_text="As in the desk's address.")
    shared_with = models.ForeignKey(Group, models.SET_NULL, null=True, blank=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(name="saved_view_name", fields=["owner", "name"])]

    def __str__(self) -> str:
        return self.name
