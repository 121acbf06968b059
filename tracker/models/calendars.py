from datetime import time

from django.db import models


class Calendar(models.Model):
    """Business hours and holidays."""

    name = models.CharField(max_length=100, unique=True)
    time_zone = models.CharField(max_length=64, blank=True, help_text="By default, the business time zone.")
    days = models.CharField(max_length=27, default="mon tue wed thu fri", help_text="With spaces between.")
    opens = models.TimeField(default=time(9))
    closes = models.TimeField(default=time(17), help_text="00:00 is the end of the day.")
    public_holidays = models.CharField(
        max_length=20, blank=True, help_text="A country, one of its regions, or a market: US, GB-ENG, NYSE."
    )
    holidays = models.TextField(blank=True, help_text="Further days off, like 2027-12-24, with spaces between.")

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name
