"""Evaluations, alerts and figures, as REST takes and gives them."""

from decimal import Decimal
from typing import Any, NamedTuple

from rest_framework.serializers import (
    BooleanField,
    CharField,
    DateField,
    DateTimeField,
    IntegerField,
    ListField,
    Serializer,
)

from limits.api.limit_shapes import LimitTerms
from limits.queries.history import DATES, MOST_DATES
from limits.statuses import Status
from tracker.common.decimals import plain
from tracker.public.api import MAX_ID, Body

_STATUS = f"One of {', '.join(Status.values)}."


def _figure(help_text: str = "") -> CharField:
    return CharField(allow_null=True, help_text=help_text)


class EvaluationRequest(Body):
    kpiName = CharField(required=False, help_text="A limit's name. Without it, all the cube's limits are evaluated.")
    cubeName = CharField()
    serverName = CharField()
    asOfDate = DateField(required=False, help_text="By default, the latest date that has facts.")


class EvaluationFault(Serializer):
    limit = IntegerField()
    name = CharField()
    status = CharField(help_text=_STATUS)
    detail = CharField()


class EvaluationAnswer(Serializer):
    response = CharField()
    asOfDate = DateField()
    limits = IntegerField()
    breaches = IntegerField()
    warnings = IntegerField()
    stale = BooleanField(help_text="The latest facts were evaluated, and they are old or incomplete.")
    unknown = IntegerField(help_text="How many of the limits could not be checked in full.")
    faults = EvaluationFault(many=True, help_text="The first 100 of those.")


class StoredLimitAlert(Serializer):
    id = IntegerField()
    limit = IntegerField()
    limit_id = CharField(help_text="The limit's reference in the golden source.")
    name = CharField()
    start_date = DateField()
    end_date = DateField(allow_null=True)
    polling = CharField()
    currency = CharField()
    scope = CharField()
    result = CharField(help_text="BREACH or WARNING.")
    measure = CharField()
    measure_value = CharField(help_text="With its sign, in the limit's currency.")
    kpi_type = CharField()
    absolute = BooleanField()
    limit_value = CharField(help_text="The bound. Of a band, the nearer one.")
    limit_values = ListField(child=CharField())
    level_member = CharField(help_text="Empty where the scope is checked as a whole.")
    cube = CharField()
    server = CharField()
    query = CharField(help_text="The SQL that found it.")
    breach_count = IntegerField(help_text="Always 1.")
    as_of = DateField()
    evaluated_at = DateTimeField()
    evaluated_by = CharField()
    session_id = CharField(help_text="Made when the server starts.")
    item = IntegerField()


class StatusReason(Serializer):
    status = CharField(help_text=_STATUS)
    detail = CharField()


class LimitStanding(Serializer):
    limit = IntegerField()
    name = CharField()
    status = CharField(help_text=_STATUS)
    label = CharField()  # type: ignore[assignment]
    reasons = StatusReason(many=True, help_text="Every status that applies, worst first.")
    as_of = DateField(allow_null=True)
    age_days = IntegerField(allow_null=True)
    arrived_at = DateTimeField(allow_null=True)
    checked_at = DateTimeField(allow_null=True)
    level_member = _figure("The worst member.")
    measure_value = _figure()
    utilisation = _figure("In percent, rounded down.")
    breaches = IntegerField(allow_null=True)
    warnings = IntegerField(allow_null=True)


class LimitPoint(Serializer):
    as_of = DateField()
    status = CharField(help_text=_STATUS)
    member = CharField(help_text="The worst one.")
    value = _figure()
    utilisation = _figure()
    bounds = ListField(child=CharField())
    warning_bounds = ListField(child=CharField())
    members = IntegerField()
    breaches = IntegerField()
    warnings = IntegerField()
    fault = CharField()
    cause = CharField()


class LimitTrial(LimitTerms):
    own = ("server", "cube", "limit", "dates")

    server = CharField(required=False)
    cube = CharField(required=False)
    limit = IntegerField(required=False, min_value=1, max_value=MAX_ID, help_text="Try changes to this limit instead.")
    dates = IntegerField(default=DATES, min_value=1, max_value=MOST_DATES, help_text="How many of the last to try.")


class LimitTrialAnswer(Serializer):
    dates = IntegerField()
    breached = IntegerField(help_text="How many of the dates had a breach.")
    warned = IntegerField(help_text="How many had a warning and no breach.")
    unknown = IntegerField(help_text="How many had neither, but could not be checked in full.")
    points = LimitPoint(many=True, help_text="Oldest first.")


class LimitContributor(Serializer):
    member = CharField()
    value = _figure()
    facts = IntegerField()
    share = _figure("In percent of the whole, for a sum or a count.")


class LimitBreakdown(Serializer):
    as_of = DateField()
    level = CharField()
    levels = ListField(child=CharField(), help_text="Those that it can be broken down by.")
    value = _figure()
    facts = IntegerField()
    members = IntegerField()
    contributors = LimitContributor(many=True)
    rest = _figure("What the members that are not listed add up to.")


def row_of(record: NamedTuple) -> dict[str, Any]:
    return {name: _sent(value) for name, value in record._asdict().items()}


def _sent(value: Any) -> Any:
    if isinstance(value, list):
        return [row_of(each) if hasattr(each, "_asdict") else _sent(each) for each in value]
    return plain(value) if isinstance(value, Decimal) else value
