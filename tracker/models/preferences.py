from django.contrib.auth.models import User
from django.db import models


class Preference(models.Model):
    """What a user has chosen for themselves. One who has never chosen has no row."""

    user = models.OneToOneField(User, models.CASCADE, primary_key=True, related_name="+")
    time_zone = models.CharField(max_length=64, blank=True, help_text="Empty for the business zone.")

    def __str__(self) -> str:
        return f"Preferences of user {self.pk}"
