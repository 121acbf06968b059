"""The tables of the built-in hub."""

from django.contrib.postgres.indexes import GinIndex
from django.contrib.postgres.search import SearchVectorField
from django.db import models
from django.db.models import Q

from dcr.hubs.protocol import ID_KINDS, MAX_VENDOR_ID, TYPES


class HubProfile(models.Model):
    uri = models.TextField(unique=True)
    type = models.CharField(max_length=3)
    country = models.CharField(max_length=2)
    attributes = models.JSONField(help_text="For each, pairs of value and source. The first is the one that counts.")
    words = SearchVectorField()

    class Meta:
        indexes = [GinIndex(name="hub_profile_words", fields=["words"])]
        constraints = [models.CheckConstraint(name="hub_profile_type", condition=Q(type__in=TYPES))]

    def __str__(self) -> str:
        return self.uri


class HubVendorId(models.Model):
    """Several profiles may hold one id. That is how duplicates come to light."""

    profile = models.ForeignKey(HubProfile, models.PROTECT, related_name="+", db_index=False)
    kind = models.CharField(max_length=10)
    value = models.CharField(max_length=MAX_VENDOR_ID)

    class Meta:
        indexes = [models.Index(name="hub_vendor_id_value", fields=["value"])]
        constraints = [
            models.UniqueConstraint(name="hub_vendor_id_once", fields=["profile", "kind", "value"]),
            models.CheckConstraint(name="hub_vendor_id_whole", condition=Q(kind__in=ID_KINDS) & ~Q(value="")),
        ]

    def __str__(self) -> str:
        return self.value


class HubRequest(models.Model):
    class State(models.TextChoices):
        OPEN = "open"
        APPLIED = "applied"
        REJECTED = "rejected"

    uri = models.TextField(unique=True)
    type = models.CharField(max_length=3)
    country = models.CharField(max_length=2)
    entity = models.TextField(blank=True, help_text="For a new profile, empty until it has been made.")
    changes = models.JSONField(help_text="Triples of attribute, old value and new value.")
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    created_by = models.TextField()
    external_info = models.JSONField(default=dict)

    class Meta:
        constraints = [
            models.CheckConstraint(name="hub_request_applied_to", condition=~Q(state="applied", entity="")),
        ]

    def __str__(self) -> str:
        return self.uri


class HubRevision(models.Model):
    """What one request or import did to a profile."""

    profile = models.ForeignKey(HubProfile, models.PROTECT, related_name="+", db_index=False)
    at = models.DateTimeField()
    actor = models.TextField()
    cause = models.TextField(help_text="import or request.")
    request = models.TextField(blank=True, help_text="The change request's URI.")
    changes = models.JSONField(help_text="Rows of attribute, old value, new value and source.")

    class Meta:
        indexes = [models.Index(name="hub_revision_of_profile", fields=["profile", "id"])]
        constraints = [
            models.UniqueConstraint(name="hub_request_applied_once", fields=["request"], condition=~Q(request="")),
        ]

    def __str__(self) -> str:
        return f"Revision {self.pk}"
