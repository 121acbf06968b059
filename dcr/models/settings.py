"""The app's one set of settings. It is also the audience of every request, event and profile."""

from typing import Self

from django.db import models
from django.db.models import Q

from tracker.public.models import Audience, AudienceGrant, Grant

REQUESTS, EXCEPTIONS = "dcr-requests", "dcr-exceptions"


class Permit(models.TextChoices):
    VIEW = "view_dcrs", "Read requests and profiles"
    WORK = "work_dcrs", "Raise, correct and decide requests"
    EVENTS = "post_dcr_events", "Post the vendor's events"


class Settings(Audience):
    uses = (REQUESTS, EXCEPTIONS)

    only = models.BooleanField(default=True, unique=True, editable=False)
    wait_for_ok_ov_before_accept = models.BooleanField(
        "wait for the OV URI before accepting",
        default=False,
        help_text="Keep an approved request open until its profile in the hub holds the vendor's id.",
    )

    class Meta:
        verbose_name = verbose_name_plural = "data change settings"
        permissions = Permit.choices
        constraints = [models.CheckConstraint(name="dcr_settings_only", condition=Q(only=True))]

    def __str__(self) -> str:
        return "Data changes"

    @classmethod
    def current(cls) -> Self:
        """Until they are first needed, the settings are the defaults, unsaved."""
        return cls.objects.first() or cls()


class SettingsGrant(AudienceGrant):
    implies = {Permit.VIEW: Grant.VIEW, Permit.WORK: Grant.WORK}

    content_object = models.ForeignKey(Settings, models.CASCADE, related_name="grants")


class Route(models.Model):
    def __str__(self) -> str:
        return "Route"
