"""What answers look like, for the OpenAPI schema. A test holds real answers to these."""

from functools import cache

from drf_spectacular.utils import inline_serializer
from rest_framework import serializers
from rest_framework.serializers import BooleanField, CharField, ChoiceField, DateTimeField, DictField, IntegerField

from tracker.models import Severity


class Problem(serializers.Serializer):
    title = CharField()
    status = IntegerField()
    code = CharField(help_text="Stable, for programs.")
    detail = CharField(help_text="The cause, for people.")


class Alert(serializers.Serializer):
    tracker = CharField(help_text="actionTracker is accepted for this.")
    sym = CharField(help_text="What the alert is about.")
    alertkey = CharField(required=False, help_text="With sym, what makes an alert a reissue.")
    time = DateTimeField(required=False)
    severity = ChoiceField(Severity.labels, required=False)
    summary = CharField(required=False)
    payload = DictField(required=False)
    id = CharField(required=False, help_text="Your own. The same id on the same tracker is a resend.")


class Outcome(serializers.Serializer):
    outcome = ChoiceField(["created", "reissued", "reopened", "resent", "resolved", "suppressed", "rejected"])
    item = IntegerField(required=False, allow_null=True)
    code = CharField(required=False, help_text="Of a rejected alert.")
    detail = CharField(required=False, help_text="Of a rejected alert.")


class Outcomes(serializers.Serializer):
    results = Outcome(many=True)


class Item(serializers.Serializer):
    id = IntegerField()
    tracker = CharField()
    queue = CharField()
    state = CharField(help_text="open or closed.")
    sym = CharField()
    alertkey = CharField()
    severity = ChoiceField(Severity.labels)
    summary = CharField()
    payload = DictField()
    issue_count = IntegerField()
    assignee = CharField(allow_null=True)
    assignee_type = CharField(allow_null=True, help_text="user or group.")
    resolution = CharField(allow_null=True)
    overdue = BooleanField()
    snoozed = BooleanField()
    snoozed_until = DateTimeField(allow_null=True)
    wakes_on_alert = BooleanField(help_text="Whether the next alert ends its snooze.")
    tags = serializers.ListField(child=CharField())
    locked_by = CharField(allow_null=True, help_text="The user who is editing it.")
    version = IntegerField(help_text="Grows when the queue, assignee, severity or edited payload changes.")
    revision = IntegerField(help_text="Grows with every change.")
    opened_at = DateTimeField()
    entered_at = DateTimeField(help_text="When it came into its queue.")
    last_alert_at = DateTimeField(allow_null=True)
    closed_at = DateTimeField(allow_null=True)


class Entry(serializers.Serializer):
    seq = IntegerField()
    kind = CharField()
    actor = CharField()
    at = DateTimeField()
    version = IntegerField()
    description = CharField()
    comment = CharField(allow_null=True)
    data = DictField()  # type: ignore[assignment]
    digest = CharField(help_text="SHA-256, chained to the entry before.")


class KeptAlert(serializers.Serializer):
    seq = IntegerField(help_text="The history entry that it made.")
    outcome = CharField()
    sender = CharField()
    received_at = DateTimeField()
    id = CharField(allow_null=True)
    sym = CharField()
    alertkey = CharField()
    time = DateTimeField(allow_null=True)
    severity = ChoiceField(Severity.labels)
    summary = CharField()
    payload = DictField()


class Path(serializers.Serializer):
    name = CharField()
    to = CharField()
    resolutions = serializers.ListField(child=CharField())
    min_comment = IntegerField()
    four_eyes = BooleanField()
    popup = BooleanField()
    form = DictField(allow_null=True, help_text="A JSON Schema.")


class HeldLock(serializers.Serializer):
    locked_by = CharField()
    locked_until = DateTimeField()


class Link(serializers.Serializer):
    id = IntegerField(help_text="The other item's.")
    name = CharField(help_text="Its summary, or else its sym.")
    link = CharField(help_text="As it reads from this item.")
    tracker = CharField()
    queue = CharField()


class Skipped(serializers.Serializer):
    id = IntegerField()
    code = CharField()
    detail = CharField()


class Progressed(serializers.Serializer):
    progressed = serializers.ListField(child=IntegerField())
    skipped = Skipped(many=True)


class Assignee(serializers.Serializer):
    name = CharField()
    type = CharField(help_text="user or group.")


@cache
def page_of(row: type[serializers.Serializer]) -> serializers.Serializer:
    fields = {"results": row(many=True), "next": serializers.URLField(allow_null=True)}
    return inline_serializer(f"{row.__name__}Page", fields)
