"""Limits and proposals, as REST takes and gives them."""

from collections.abc import Iterable
from functools import cache, partial
from typing import Any

from rest_framework import serializers

from limits.models import Limit, LimitVersion, Proposal
from limits.queries import proposals
from limits.queries.standings import standings
from limits.rules import KpiType
from limits.statuses import Status
from limits.terms import Polling
from tracker.common import tables
from tracker.public.api import Body, FileField
from tracker.public.items import Access


def _decimals(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), max_length=2, **options)


def _text(**options: Any) -> serializers.CharField:
    return serializers.CharField(required=False, allow_blank=True, **options)


class Written(Body):
    """The fields that `limits.drafting` reads pass through as they came, so every surface reads them alike.

    Null is kept for them: in a change, it takes a value away.
    """

    own: tuple[str, ...] = ("reason", "version", "server", "cube")

    def to_internal_value(self, data: Any) -> Any:
        if not isinstance(data, dict):
            return super().to_internal_value(data)
        terms = {name: data[name] for name in data if name in self.fields and name not in self.own}
        for name in self.fields.keys() - self.own:
            self.fields[name].required = False
        return super().to_internal_value({name: data[name] for name in data.keys() - terms}) | {"written": terms}


class LimitTerms(Written):
    name = serializers.CharField()
    limit_id = _text(help_text="Its reference in the golden source.")
    description = _text()
    measure = serializers.CharField()
    scope = _text(help_text="Like Desk=Rates|Book=*. Empty for the whole cube.")
    kpi_type = serializers.ChoiceField([each.value for each in KpiType])
    values = _decimals(help_text="The bound, or a band's lower and upper one.")
    absolute = serializers.BooleanField(required=False)
    warning_threshold = _text(allow_null=True, help_text="A percentage, like 90.")
    warning_values = _decimals(required=False)
    currency = _text()
    start_date = serializers.DateField()
    end_date = serializers.DateField(required=False, allow_null=True)
    polling = serializers.ChoiceField([each.value for each in Polling])
    rate = _text(help_text="For an Intraday limit: a cron rate, with seconds first.")


class NewLimit(LimitTerms):
    server = serializers.CharField()
    cube = serializers.CharField()
    reason = _text()


class LimitRetirement(Written):
    reason = _text()
    version = serializers.IntegerField(required=False, help_text="Refused if the limit has moved on from it.")


class LimitChange(LimitRetirement, LimitTerms):
    def get_fields(self) -> dict[str, serializers.Field]:
        fields = super().get_fields()
        for field in fields.values():
            field.required = False
        return fields


class LimitIncreaseTerms(serializers.Serializer):
    values = _decimals()
    warning_values = _decimals(required=False)
    start_date = serializers.DateField(required=False, help_text="By default, today.")
    end_date = serializers.DateField(help_text="The last day on which it holds.")


class LimitIncrease(LimitRetirement, LimitIncreaseTerms):
    pass


class LimitSheet(serializers.Serializer):
    file = FileField(help_text="CSV or XLSX.")
    decimal_mark = serializers.ChoiceField(tables.DECIMAL_MARKS, required=False)
    date_order = serializers.ChoiceField(tables.DATE_ORDERS, required=False)


class WholeLimitTerms(LimitTerms):
    increases = LimitIncreaseTerms(many=True)
    retired = serializers.BooleanField()


class StoredLimit(WholeLimitTerms):
    id = serializers.IntegerField()
    server = serializers.CharField()
    cube = serializers.CharField()
    version = serializers.IntegerField()
    unscheduled = serializers.BooleanField()
    status = serializers.CharField(help_text=f"One of {', '.join(Status.values)}.")


class StoredLimitVersion(serializers.Serializer):
    version = serializers.IntegerField()
    cause = serializers.CharField(help_text=f"One of {', '.join(LimitVersion.Cause.values)}.")
    at = serializers.DateTimeField()
    by = serializers.CharField()
    proposed_by = serializers.CharField(allow_null=True)
    item = serializers.IntegerField(allow_null=True)
    terms = WholeLimitTerms()


class LimitProposal(serializers.Serializer):
    id = serializers.IntegerField()
    item = serializers.IntegerField(help_text="Its transitions are Approve, Reject and Withdraw.")
    kind = serializers.CharField(help_text=f"One of {', '.join(Proposal.Kind.values)}.")
    state = serializers.CharField(help_text=f"One of {', '.join(proposals.STATES)}.")
    server = serializers.CharField()
    cube = serializers.CharField()
    limit = serializers.IntegerField(allow_null=True, help_text="A new limit has none until it is approved.")
    before = WholeLimitTerms(allow_null=True)
    after = WholeLimitTerms()
    reason = serializers.CharField()
    proposed_by = serializers.CharField()
    approvers = serializers.ListField(child=serializers.CharField(), help_text="While it is pending.")


class LimitUpload(serializers.Serializer):
    proposals = LimitProposal(many=True)
    unchanged = serializers.ListField(child=serializers.IntegerField(), help_text="Row numbers.")
    skipped = serializers.ListField(child=serializers.CharField(), help_text="Titles and notes that were left out.")


def limit_rows(limits: list[Limit]) -> list[dict[str, Any]]:
    standing_of = standings(limits)
    return [
        {"id": limit.pk, "server": limit.cube.server, "cube": limit.cube.name}
        | limit.terms.as_data()
        | {"version": limit.version, "unscheduled": limit.unscheduled, "status": standing_of[limit.pk].status.value}
        for limit in limits
    ]


def limit_row(limit: Limit) -> dict[str, Any]:
    return limit_rows([limit])[0]


def version_rows(versions: list[LimitVersion]) -> list[dict[str, Any]]:
    return [
        {
            "version": version.number,
            "cause": version.cause,
            "at": version.at,
            "by": version.by,
            "proposed_by": version.proposal.proposed_by if version.proposal else None,
            "item": version.proposal.item_id if version.proposal else None,
            "terms": version.data,
        }
        for version in versions
    ]


def proposal_rows(access: Access, found: Iterable[Proposal]) -> list[dict[str, Any]]:
    approvers = cache(partial(proposals.approvers, access))
    return [
        {
            "id": proposal.pk,
            "item": proposal.item_id,
            "kind": proposal.kind,
            "state": proposal.item.queue.role,
            "server": proposal.cube.server,
            "cube": proposal.cube.name,
            "limit": proposal.outcome_id,
            "before": proposal.before,
            "after": proposal.after,
            "reason": proposal.reason,
            "proposed_by": proposal.proposed_by,
            "approvers": approvers(proposal.cube_id, proposal.item.created_by_id) if proposal.item.is_open else [],
        }
        for proposal in found
    ]
