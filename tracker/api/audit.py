"""The configuration history and the access report."""

from itertools import islice

from django.http import FileResponse
from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from tracker.api import answers
from tracker.api.base import View
from tracker.api.schema import PAGING
from tracker.common.tables.writing import KINDS
from tracker.queries.audit import history, rights

_OF_HISTORY = [OpenApiParameter(name, description=about) for name, about in history.FILTERS.items()]
_OF_ACCESS = [
    OpenApiParameter("part", location="path", enum=[part.name for part in rights.PARTS]),
    *(OpenApiParameter(name, description=about) for name, about in rights.FILTERS.items()),
]
_KIND = OpenApiParameter("kind", enum=KINDS, default="csv")
_FILE = {(200, "application/octet-stream"): bytes}


class EditedField(serializers.Serializer):
    field = serializers.CharField()
    before = serializers.CharField()
    after = serializers.CharField()


class ConfigurationEdit(serializers.Serializer):
    area = serializers.CharField()
    action = serializers.CharField(help_text="added, changed or removed.")
    what = serializers.CharField()

    def get_fields(self) -> dict[str, serializers.Field]:
        # The name is taken, on a serializer.
        return super().get_fields() | {"fields": EditedField(many=True)}


class ConfigurationChange(serializers.Serializer):
    id = serializers.IntegerField()
    at = serializers.DateTimeField()
    actor = serializers.CharField()
    via = serializers.CharField(help_text="The way in.")
    origin = serializers.CharField(help_text="The caller's address and token, or a command's account.")
    edits = ConfigurationEdit(many=True)


class AccessPage(serializers.Serializer):
    results = serializers.ListField(
        child=serializers.DictField(),
        help_text=" ".join(f"Of {part.name}: {', '.join(part.columns.split())}." for part in rights.PARTS),
    )
    next = serializers.URLField(allow_null=True)


class Changes(View):
    @extend_schema(
        operation_id="list_configuration_changes",
        parameters=[*_OF_HISTORY, *PAGING],
        responses=answers.page_of(ConfigurationChange),
    )
    def get(self, request: Request) -> Response:
        """Changes to the configuration, newest first. For administrators."""
        found = history.History(self.access(), self.query(history.FILTERS))
        changes, cursor = self.newest(found.changes)
        return self.page(found.describe(changes), cursor)


class ChangesDownload(View):
    @extend_schema(operation_id="download_configuration_changes", parameters=[*_OF_HISTORY, _KIND], responses=_FILE)
    def get(self, request: Request) -> FileResponse:
        """The same as a file, with a line for each field."""
        given = self.query([*history.FILTERS, "kind"])
        return history.History(self.access(), given).download(given.get("kind", "csv"))


class AccessReport(View):
    @extend_schema(operation_id="access_report", parameters=[*_OF_ACCESS, *PAGING], responses=AccessPage)
    def get(self, request: Request, part: str) -> Response:
        """Who may do what. For administrators."""
        report = rights.Report(self.access(), self.query(rights.FILTERS))
        size, cursor = self.paging()
        rows = list(islice(islice(rights.part_named(part).rows(report), cursor, None), size + 1))
        return self.page(rows[:size], (cursor or 0) + size if len(rows) > size else None)


class AccessDownload(View):
    @extend_schema(operation_id="download_access_report", parameters=[*_OF_ACCESS, _KIND], responses=_FILE)
    def get(self, request: Request, part: str) -> FileResponse:
        """The same as a file."""
        given = self.query([*rights.FILTERS, "kind"])
        report = rights.Report(self.access(), given)
        return rights.part_named(part).download(report, given.get("kind", "csv"))


routes = [
    path("audit/changes/", Changes.as_view(), name="audit"),
    path("audit/changes/download/", ChangesDownload.as_view(), name="audit-download"),
    path("audit/access/<slug:part>/", AccessReport.as_view(), name="access-report"),
    path("audit/access/<slug:part>/download/", AccessDownload.as_view(), name="access-download"),
]
