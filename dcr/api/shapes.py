"""The bodies and answers of the routes for requests and events."""

from collections.abc import Sequence
from typing import Any

from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers as fields

from dcr.asking import MAX_CHANGES, Wish
from dcr.models.events import EVENT_TYPE
from dcr.queries.filters import CHOICES
from tracker.public.api import Body


def filters(names: Sequence[str]) -> list[OpenApiParameter]:
    return [OpenApiParameter(name, str, enum=CHOICES.get(name)) for name in names]


def _one_of(name: str, **options: Any) -> fields.CharField:
    return fields.CharField(help_text=f"One of {', '.join(CHOICES[name])}.", **options)


def _optional(help_text: str) -> fields.CharField:
    return fields.CharField(required=False, allow_blank=True, help_text=help_text)


def _or_null(help_text: str | None = None) -> fields.CharField:
    return fields.CharField(allow_null=True, help_text=help_text)


class DcrWish(Body):
    attribute = fields.CharField()
    old = _optional("The value that you saw. If the profile has another now, the answer is a 409.")
    new = fields.CharField(allow_blank=True, help_text="Empty to remove the value.")

    def validate(self, attrs: dict[str, str]) -> Wish:
        return Wish(**attrs)


class NewDcr(Body):
    type = _one_of("type")
    country = fields.CharField(help_text="Two letters, like CA.")
    entity = _optional("The profile's URI. Without it, the request is for a new profile.")
    changes = DcrWish(many=True, max_length=MAX_CHANGES)  # type: ignore[call-arg]
    source = _optional("For the attributes that the vendor does not cover. Your username by default.")  # type: ignore[assignment]
    comment = _optional("It goes to the vendor too.")


class DcrCorrection(Body):
    changes = DcrWish(many=True, required=False, max_length=MAX_CHANGES)  # type: ignore[call-arg]
    country = _optional("For a new profile whose country was wrong.")
    comment = _optional("It replaces the request's own.")


class DcrRegistration(Body):
    change_request = fields.CharField(help_text="Its URI in the hub, like changeRequests/3FHKwRZD.")
    country = _optional("Where the hub's request names none.")


class DcrChange(fields.Serializer):
    attribute = fields.CharField()
    old = _or_null("The value at entry.")
    new = fields.CharField()


class DcrOverlap(fields.Serializer):
    attribute = fields.CharField()
    request = fields.IntegerField(help_text="Another open request that changes it.")


class DcrConflict(fields.Serializer):
    attribute = fields.CharField()
    at_entry = fields.CharField()
    now = fields.CharField()
    requested = fields.CharField()


class AskedDcr(fields.Serializer):
    id = fields.IntegerField(allow_null=True, help_text="Null only after a dry run.")
    type = _one_of("type")
    country = fields.CharField()
    entity = _or_null("Null until the hub has made the new profile.")
    label = fields.CharField()  # type: ignore[assignment]
    route = _one_of("route")
    changes = DcrChange(many=True)
    overlaps = DcrOverlap(many=True)


class Dcr(AskedDcr):
    id = fields.IntegerField()
    item = fields.IntegerField()
    status = _one_of("status")
    stage = _one_of("stage")
    queue = fields.CharField(help_text="The stage as people read it.")
    entered_at = fields.DateTimeField(help_text="When it came into this stage.")
    overdue = fields.BooleanField()
    request_client_id = fields.CharField()
    at_entry = fields.DictField(child=fields.CharField(), help_text="All of the profile's values at entry.")
    comment = fields.CharField()
    requester = fields.CharField()
    source = fields.CharField()  # type: ignore[assignment]
    requested_at = fields.DateTimeField()
    sent_at = fields.DateTimeField(allow_null=True)
    closed_at = fields.DateTimeField(allow_null=True)
    decided_by = _or_null("OneKey, or the steward who had the last word.")
    reason = _or_null("Why it was rejected.")
    waiting_for = _or_null("What an approved request waits for.")
    conflicts = DcrConflict(many=True)
    problem = _or_null("What last went wrong with the vendor or the hub.")
    replaces = fields.IntegerField(allow_null=True)
    replaced_by = fields.IntegerField(allow_null=True)
    change_request = _or_null("Its URI in the hub.")
    validation = fields.DictField(help_text="The validation record's eight columns.")
    externalInfo = fields.DictField()


class DcrUpload(fields.Serializer):
    results = AskedDcr(many=True)
    skipped = fields.ListField(child=fields.CharField(), help_text="What of the file was left out.")


class NewDcrEvent(fields.Serializer):
    eventId = fields.CharField()
    eventType = fields.CharField(help_text=f"Always {EVENT_TYPE}.")
    eventPayload = fields.DictField(help_text="It needs clientRequestId and requestStatus.")


class DcrEvent(NewDcrEvent):
    id = fields.IntegerField()
    sender = fields.CharField()
    received_at = fields.DateTimeField()
    traced_at = fields.DateTimeField(allow_null=True)
    outcome = _one_of("outcome")
    request = fields.IntegerField(allow_null=True)
    exception = fields.IntegerField(allow_null=True, help_text="The item that it raised.")


class DcrReceipt(fields.Serializer):
    outcome = fields.CharField(help_text="stored or repeated; in a list also rejected.")
    id = fields.IntegerField(required=False)
    code = fields.CharField(required=False)
    detail = fields.CharField(required=False)


class DcrReceipts(fields.Serializer):
    results = DcrReceipt(many=True)
