"""The bodies and answers of rules and suppressed alerts."""

from rest_framework.serializers import (
    BooleanField,
    CharField,
    ChoiceField,
    DateTimeField,
    DictField,
    IntegerField,
    ListField,
    Serializer,
)

from tracker.api.base import Body
from tracker.models import Severity, rules
from tracker.queries.lists import MAX_ID


def _blankable(help_text: str = "") -> CharField:
    return CharField(required=False, allow_blank=True, help_text=help_text)


class NewPreview(Body):
    tracker = CharField()
    condition = CharField(allow_blank=True, help_text="In the search language. Empty matches every alert.")


class SuppressionChange(Body):
    name = CharField(required=False)
    kind = ChoiceField(rules.Suppression.Kind.values, required=False)
    condition = _blankable()
    reason = CharField(required=False)
    owner_user = _blankable("You, if neither a user nor a group is named.")
    owner_group = _blankable()
    starts_at = DateTimeField(required=False, help_text="Now, by default.")
    ends_at = DateTimeField(required=False)


class NewSuppression(NewPreview, SuppressionChange):
    name = CharField()
    reason = CharField()
    ends_at = DateTimeField()


class RoutingRuleChange(Body):
    name = CharField(required=False)
    condition = _blankable()
    position = IntegerField(required=False, min_value=0, max_value=2**31 - 1, help_text="From 0. Last, by default.")
    active = BooleanField(required=False)
    assignee_user = _blankable("An empty name clears the assignee.")
    assignee_group = _blankable()
    severity = ChoiceField(Severity.labels, required=False, allow_blank=True)
    tags = ListField(child=CharField(), required=False)


class NewRoutingRule(NewPreview, RoutingRuleChange):
    name = CharField()


class NewRelease(Body):
    alerts = ListField(child=IntegerField(min_value=1, max_value=MAX_ID))


class _Rule(Serializer):
    id = IntegerField()
    tracker = CharField()
    name = CharField()
    condition = CharField()
    fault = CharField(allow_null=True, help_text="Why it is not working.")
    created_at = DateTimeField()
    created_by = CharField()
    modified_at = DateTimeField()
    modified_by = CharField()


class Suppression(_Rule):
    kind = CharField(help_text="rule or maintenance.")
    reason = CharField()
    owner_user = CharField(allow_null=True)
    owner_group = CharField(allow_null=True)
    starts_at = DateTimeField()
    ends_at = DateTimeField()
    ended_at = DateTimeField(allow_null=True, help_text="When it was ended early.")
    state = CharField(help_text="scheduled, active or ended.")
    suppressed = IntegerField()
    held = IntegerField(help_text="Those that have not been released.")
    releasing = BooleanField(help_text="Whether a release of all is under way.")


class RoutingRule(_Rule):
    position = IntegerField()
    active = BooleanField()
    assignee_user = CharField(allow_null=True)
    assignee_group = CharField(allow_null=True)
    severity = CharField(allow_null=True)
    tags = ListField(child=CharField())


class MatchedAlert(Serializer):
    received_at = DateTimeField()
    item = IntegerField(allow_null=True, help_text="Null if it is suppressed.")
    alert = DictField()


class Preview(Serializer):
    examined = IntegerField()
    since = DateTimeField(allow_null=True, help_text="When the oldest of those arrived.")
    matched = IntegerField()
    severities = DictField(child=IntegerField())
    examples = MatchedAlert(many=True)


class SuppressedAlert(Serializer):
    id = IntegerField()
    tracker = CharField()
    rule = IntegerField()
    rule_name = CharField()
    sender = CharField()
    received_at = DateTimeField()
    alert = DictField()
    released_at = DateTimeField(allow_null=True)
    released_by = CharField(allow_null=True)
    outcome = CharField(allow_null=True, help_text="Of its release.")
    item = IntegerField(allow_null=True)


class ReleasedAll(Serializer):
    released = IntegerField()
    pending = IntegerField(help_text="These follow in the background.")
