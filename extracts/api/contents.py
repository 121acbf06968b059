"""What is in a snapshot, and what changed between two. The pages share the downloads."""

from collections.abc import Mapping
from typing import Any

from django.http import FileResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import CharField, DictField, IntegerField, ListField, Serializer
from rest_framework.utils.urls import replace_query_param

from extracts.api.lists import cut_off_in
from extracts.api.snapshots import ExtractSnapshot, Facts
from extracts.models import Snapshot
from extracts.odata.resources import address
from extracts.odata.schema import FEEDS, Feed
from extracts.queries import browsing, snapshots
from extracts.queries.browsing import Extract
from extracts.queries.differences import Comparison
from tracker.common import decimals
from tracker.common.tables.writing import table_download
from tracker.common.web import whole_number
from tracker.public.api import PAGING, View
from tracker.public.items import Access

_EXTRACT = OpenApiParameter("extract", str, OpenApiParameter.PATH, enum=[each.name for each in browsing.EXTRACTS])
_KIND = OpenApiParameter("kind", str, OpenApiParameter.PATH, enum=["csv", "xlsx"])
_FILE = {(200, "application/octet-stream"): OpenApiTypes.BINARY}


def feed_of(extract: Extract) -> Feed:
    return next(feed for feed in FEEDS if feed.table == extract.model._meta.db_table)


def snapshot_at(access: Access, code: str, day: str, pin: str | None = None) -> Snapshot:
    """`pin` is the id of the one that an earlier page showed, which a rerun may have replaced."""
    (found,) = snapshots.at(access, [code], cut_off_in(day))
    return snapshots.begun_with(access, found, whole_number(pin, "A snapshot's id", 1, 2**63 - 1)) if pin else found


def comparison_of(access: Access, code: str, day: str, extract: str, since: str, query: Mapping) -> Comparison:
    before = snapshot_at(access, code, since, query.get("before"))
    return Comparison(browsing.extract_named(extract), before, snapshot_at(access, code, day, query.get("after")))


def snapshot_file(access: Access, code: str, day: str, extract: str, kind: str) -> FileResponse:
    """With the columns of OData."""
    snapshot, table = snapshot_at(access, code, day), browsing.extract_named(extract)
    properties = feed_of(table).properties
    rows = table.rows(snapshot).values_list(*(each.column for each in properties[2:-1])).iterator(5000)
    code, cut_off, loaded_at = snapshot.entity.code, snapshot.cut_off, snapshot.source_loaded_at
    lines = ((code, cut_off, *row, loaded_at) for row in rows)
    return table_download(f"{code} {table.name} {cut_off}", kind, [each.name for each in properties], lines)


def differences_file(compared: Comparison, kind: str) -> FileResponse:
    extract, before, after = compared.extract, compared.before, compared.after
    columns = feed_of(extract).properties[3:-1]
    header = [extract.key.capitalize(), "Change", "SignedQuantityChange"]
    header += [f"{each.name} {side}" for each in columns for side in ("before", "after")]
    lines = (
        [
            each.key,
            each.kind,
            each.moved,
            *(row and row[c.column] for c in columns for row in (each.before, each.after)),
        ]
        for each in compared.every()
    )
    return table_download(f"{after.entity} {extract.name} {before.cut_off} to {after.cut_off}", kind, header, lines)


class _Quantity(CharField):
    def to_representation(self, value: Any) -> str:
        return decimals.plain(value)


class ExtractTotal(Serializer):
    commodity = CharField()
    unit = CharField()
    rows = IntegerField()
    signed_quantity = _Quantity()
    signed_unpriced = _Quantity()


class ExtractSummary(Serializer):
    snapshot = ExtractSnapshot()
    odata = CharField(help_text="Where its rows are served.")
    totals = ExtractTotal(many=True, help_text="For each commodity and unit.")


class ExtractDifference(Serializer):
    key = CharField(help_text="The lot or contract.")
    change = CharField(source="kind", help_text="added, removed or changed.")
    changed_fields = ListField(source="fields", child=CharField())
    moved = _Quantity(allow_null=True, help_text="The change in its signed quantity. Null if its unit changed.")
    before = Facts(allow_null=True)
    after = Facts(allow_null=True)


class ExtractDifferences(Serializer):
    results = ExtractDifference(many=True)
    next = CharField(allow_null=True)
    counts = DictField(child=IntegerField(), help_text="Of each kind of change, over all pages.")


class Summary(View):
    @extend_schema(operation_id="summarise_extract", parameters=[_EXTRACT], responses=ExtractSummary)
    def get(self, request: Request, code: str, day: str, extract: str) -> Response:
        """The totals of a snapshot's inventory or physicals, and its OData address."""
        snapshot, table = snapshot_at(self.access(), code, day), browsing.extract_named(extract)
        odata = request.build_absolute_uri(address(feed_of(table), [snapshot.entity.code], snapshot.cut_off))
        summary = {"snapshot": snapshot, "odata": odata, "totals": browsing.totals(snapshot, table)}
        return Response(ExtractSummary(summary).data)


class Download(View):
    @extend_schema(operation_id="download_extract", parameters=[_EXTRACT, _KIND], responses=_FILE)
    def get(self, request: Request, code: str, day: str, extract: str, kind: str) -> FileResponse:
        """All of its rows, as a file."""
        return snapshot_file(self.access(), code, day, extract, kind)


class Differences(View):
    @extend_schema(operation_id="compare_extracts", parameters=[_EXTRACT, *PAGING], responses=ExtractDifferences)
    def get(self, request: Request, code: str, day: str, extract: str, since: str) -> Response:
        """The rows that differ from those of the date `since`. `next` stays with the same two snapshots."""
        compared = comparison_of(self.access(), code, day, extract, since, self.query(["before", "after"]))
        size, cursor = self.paging()
        found, counts = compared.page(cursor or 0, size)
        link, end = None, (cursor or 0) + size
        if end < sum(counts.values()):
            link = request.build_absolute_uri()
            for name, value in ("before", compared.before.pk), ("after", compared.after.pk), ("cursor", end):
                link = replace_query_param(link, name, value)
        return Response(ExtractDifferences({"results": found, "next": link, "counts": counts}).data)


class DifferencesDownload(View):
    @extend_schema(operation_id="download_extract_differences", parameters=[_EXTRACT, _KIND], responses=_FILE)
    def get(self, request: Request, code: str, day: str, extract: str, since: str, kind: str) -> FileResponse:
        """All of the differences, as a file."""
        return differences_file(comparison_of(self.access(), code, day, extract, since, {}), kind)


_ONE = "extract-snapshots/<str:code>/<str:day>/<slug:extract>"
routes = [
    path(f"{_ONE}/", Summary.as_view(), name="extract-summary"),
    path(f"{_ONE}.<slug:kind>", Download.as_view(), name="extract-download"),
    path(f"{_ONE}/since/<slug:since>/", Differences.as_view(), name="extract-differences"),
    path(f"{_ONE}/since/<slug:since>.<slug:kind>", DifferencesDownload.as_view(), name="extract-differences-download"),
]
