"""A request, its validation record, and what is still to be done for it."""

from dataclasses import replace

from django.db import models
from django.db.models import Q

from dcr.hubs.protocol import Change, Clash, Proposal
from dcr.models.fields import ExactJSON
from tracker.public.models import Item

WITHDRAWN, REPLACED, BY_STEWARDS = "Withdrawn", "Replaced", "Rejected by stewards"


class Status(models.TextChoices):
    PENDING = "PENDING"
    APPROVED = "APPROVED"
    REJECTED = "REJECTED"


class Decider(models.TextChoices):
    VENDOR = "vendor"
    STEWARDS = "stewards"


class Request(models.Model):
    """It has its item's number, and is written only while that item is locked."""

    item = models.OneToOneField(Item, models.PROTECT, primary_key=True, related_name="+")
    client_id = models.TextField("RequestClientID")
    type = models.TextField()
    country = models.TextField()
    entity = models.TextField(blank=True, help_text="Empty until the hub has made the new profile.")
    creates = models.BooleanField(help_text="Whether it asks for a new profile.")
    label = models.TextField(help_text="The profile's name.")
    changes = ExactJSON(help_text="Each attribute, its value at entry, and the new one.")
    at_entry = ExactJSON(help_text="All of the profile's values at entry.")
    source_ids = ExactJSON(help_text="The vendor's ids that the profile held at entry.")
    comment = models.TextField(blank=True)
    requester = models.TextField()
    source = models.TextField()
    requested_at = models.DateTimeField()
    route = models.TextField(choices=Decider)
    replaces = models.OneToOneField("self", models.PROTECT, null=True, blank=True, related_name="replaced_by")

    status = models.TextField(choices=Status, default=Status.PENDING)
    approved_by = models.TextField(choices=Decider, blank=True, help_text="The hub may have yet to take it.")
    decider = models.TextField(blank=True, help_text="OneKey, or the steward who had the last word.")
    reason = models.TextField(blank=True, help_text="Why it was rejected: the vendor's status, or a few words.")
    closed_at = models.DateTimeField(null=True, blank=True)
    held = models.BooleanField(default=False, help_text="Whether the request that it replaces is still open.")
    awaits_ov = models.BooleanField("waits for the OV URI", default=False)
    clashes = ExactJSON(default=list, help_text="What has changed in the profile since entry.")
    overruled = ExactJSON(default=dict, help_text="The newer values that stewards have agreed to overwrite.")
    problem = models.TextField(blank=True, help_text="What last went wrong with the vendor or the hub.")
    stuck = models.BooleanField(default=False, help_text="Whether the problem needs a person.")

    hub_request = models.TextField(blank=True, help_text="The hub's own change request.")
    hub_closed = models.BooleanField(default=False)
    external_info = ExactJSON("externalInfo")
    unshared = ExactJSON(help_text="The keys of externalInfo that the hub has yet to be given.")

    class Meta:
        indexes = [
            models.Index(name="dcr_request_open", fields=["item"], condition=Q(status=Status.PENDING)),
            models.Index(name="dcr_request_entity", fields=["entity", "status"]),
        ]
        constraints = [
            models.UniqueConstraint(name="dcr_request_client_id", fields=["client_id"]),
            models.UniqueConstraint(name="dcr_request_in_hub", fields=["hub_request"], condition=~Q(hub_request="")),
            models.CheckConstraint(
                name="dcr_request_closed_when_decided",
                condition=Q(status=Status.PENDING, closed_at=None)
                | Q(status__in=[Status.APPROVED, Status.REJECTED], closed_at__isnull=False),
            ),
            models.CheckConstraint(
                name="dcr_request_approved_when_taken",
                condition=~Q(status=Status.APPROVED) | (Q(hub_closed=True) & ~Q(entity="") & ~Q(approved_by="")),
            ),
        ]

    def __str__(self) -> str:
        return f"Request {self.pk}"

    @property
    def is_open(self) -> bool:
        return self.status == Status.PENDING

    @property
    def proposal(self) -> Proposal:
        changes = [Change(*each) for each in self.changes]
        return Proposal(self.type, self.country, "" if self.creates else self.entity, changes)

    @property
    def to_apply(self) -> Proposal:
        """The proposal, measured against the values that stewards last saw."""
        asked = self.proposal
        changes = [each._replace(old=self.overruled.get(each.attribute, each.old)) for each in asked.changes]
        return replace(asked, changes=changes)

    @property
    def conflicts(self) -> list[Clash]:
        return [Clash(*each) for each in self.clashes]


class Validation(models.Model):
    """The record of the vendor's part. Submit, monitor and trace each write its status."""

    class State(models.TextChoices):
        NEW = "NEW"
        FAILED = "FAILED"
        SUBMITTED = "SUBMITTED"
        MONITORED = "MONITORED"
        PENDING = "PENDING"
        APPROVED = "APPROVED"
        REJECTED = "REJECTED"

    request = models.OneToOneField(Request, models.PROTECT, primary_key=True, related_name="validation")
    attempted = models.BooleanField(default=False, help_text="Stored before it is sent, since that may not be.")
    sent_at = models.DateTimeField(null=True, blank=True)

    status = models.TextField("STATUS", choices=State, default=State.NEW)
    response_source_event_id = models.TextField("RESPONSE_SOURCE_EVENT_ID", blank=True)
    response_dt = models.DateTimeField("RESPONSE_DT", null=True, blank=True)
    response_payload = ExactJSON("RESPONSE_PAYLOAD", default=dict)
    response_ids = ExactJSON("RESPONSE_IDS", default=dict)
    response_status = models.TextField("RESPONSE_STATUS", blank=True)
    response_comments = models.TextField("RESPONSE_COMMENTS", blank=True)
    sys_updt_dt = models.DateTimeField("SYS_UPDT_DT")

    COLUMNS = (
        "status",
        "response_source_event_id",
        "response_dt",
        "response_payload",
        "response_ids",
        "response_status",
        "response_comments",
        "sys_updt_dt",
    )

    class Meta:
        verbose_name = "validation record"

    def __str__(self) -> str:
        return f"Validation of request {self.pk}"


class Chore(models.Model):
    """A step that the worker owes a request. A finished request has none, and so costs a sweep nothing."""

    class Kind(models.TextChoices):
        SUBMIT = "submit"
        POLL = "poll"
        LOOK_FOR_OV = "ov"
        HUB = "hub"

    request = models.ForeignKey(Request, models.PROTECT, related_name="chores", db_index=False, db_constraint=False)
    kind = models.TextField(choices=Kind)
    due_at = models.DateTimeField()
    tries = models.IntegerField(db_default=0)

    class Meta:
        indexes = [models.Index(name="dcr_chore_due", fields=["kind", "due_at"])]
        constraints = [models.UniqueConstraint(name="dcr_chore_once", fields=["request", "kind"])]

    def __str__(self) -> str:
        return f"{self.kind} for request {self.request_id}"
