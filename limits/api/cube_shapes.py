"""What is sent to the routes of cubes, loads and rates, and what they answer."""

from typing import Any

from rest_framework import serializers
from rest_framework.serializers import BooleanField, CharField, ChoiceField, DateField, DateTimeField, IntegerField

from limits.models import Measure
from limits.queries.freshness import State
from tracker.common import decimals, tables
from tracker.common.errors import TooLarge
from tracker.public.api import Body, FileField

MOST_RATES = 10_000


class FactsUpload(Body):
    file = FileField(allow_empty_file=True, help_text="CSV, XLSX or Parquet.")
    as_of = DateField(required=False, help_text="The facts' date. A cube with a date column does without.")
    slice = CharField(required=False, help_text="Replace only this named part of the date.")
    confirm = BooleanField(required=False, help_text="Load it even if it is far smaller than what it replaces.")
    sheet = CharField(required=False)
    decimal_mark = ChoiceField(tables.DECIMAL_MARKS, required=False)
    date_order = ChoiceField(tables.DATE_ORDERS, required=False)


class LoadWithdrawal(Body):
    reason = CharField()


class CubeLoad(serializers.Serializer):
    id = IntegerField()
    state = CharField(help_text="loaded, waiting, withdrawn or dropped.")
    in_force = BooleanField(help_text="Whether any of its facts count now.")
    slice = CharField()
    file_name = CharField()
    rows = IntegerField()
    dates = IntegerField(help_text="How many it holds.")
    first_date = DateField(source="first_day")
    last_date = DateField(source="last_day")
    notes = serializers.ListField(child=CharField(), help_text="What was left out, rounded or assumed.")
    doubt = CharField(help_text="Why it needed confirmation.")
    sent_by = CharField()
    sent_at = DateTimeField()
    confirmed_by = CharField()
    withdrawn_by = CharField()
    withdrawn_at = DateTimeField(allow_null=True)
    reason = CharField()


class CubeDate(serializers.Serializer):
    date = DateField(source="day")
    rows = IntegerField()
    arrived_at = DateTimeField()


class CubeMeasure(serializers.Serializer):
    name = CharField()
    column = CharField()
    aggregate = CharField(help_text=f"One of {', '.join(Measure.Aggregate.values)}.")
    currency = CharField()
    unit = CharField()
    unit_level = CharField()


class CubeFreshness(serializers.Serializer):
    state = CharField(help_text=f"One of {', '.join(State)}.")
    cause = CharField()
    expected = DateField(help_text="Older facts are stale.")
    latest = CubeDate(allow_null=True)


class CubeSummary(serializers.Serializer):
    server = CharField()
    name = CharField()
    description = CharField()
    source = CharField()  # type: ignore[assignment]
    levels = serializers.ListField(child=CharField(), source="level_names")
    measures = CubeMeasure(many=True)
    slices = serializers.ListField(child=CharField(), source="slice_names")
    date_column = CharField()
    due = serializers.TimeField(allow_null=True)
    freshness = CubeFreshness()


class _Exact(serializers.DecimalField):
    def to_representation(self, value: Any) -> str:
        return decimals.plain(value)


class SentRate(Body):
    date = DateField(source="day")
    to = CharField(source="quote")
    rate = _Exact(None, None, help_text="What one `from` is worth in `to`.")

    def get_fields(self) -> dict[str, serializers.Field]:
        return {"from": CharField(source="base"), **super().get_fields()}


class SentRates(Body):
    rates = SentRate(many=True)

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict) and isinstance(sent := data.get("rates"), list) and len(sent) > MOST_RATES:
            raise TooLarge(f"Send at most {MOST_RATES:,} rates at once.", code="too_many_rates")
        return super().to_internal_value(data)


class ExchangeRate(SentRate):
    server = CharField(source="cube.server", allow_null=True)
    cube = CharField(source="cube.name", allow_null=True, help_text="Null for a rate that all cubes share.")
    set_by = CharField()
    set_at = DateTimeField()


class RatesStored(serializers.Serializer):
    changed = IntegerField(help_text="How many were new or different.")
