"""Evidence packs, and the seals."""

from functools import partial

from django.http import StreamingHttpResponse
from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from tracker.actions.sealing import seal, sealed_pack
from tracker.api import answers
from tracker.api.base import View
from tracker.api.schema import PAGING
from tracker.common.transfers import streamed
from tracker.common.web import whole_number
from tracker.queries.evidence import bundle, seals
from tracker.queries.lists import MAX_ID


class Seal(serializers.Serializer):
    number = serializers.IntegerField()
    made_at = serializers.DateTimeField()
    items = serializers.IntegerField(help_text="How many items' chains it holds.")
    digest = serializers.CharField(help_text="SHA-256 of the statement, which the next seal repeats.")
    statement = serializers.CharField(help_text="The signed text. It is JSON, and names the public key.")
    signature = serializers.CharField(help_text="Ed25519, in hexadecimal.")


class Sealing(serializers.Serializer):
    made = serializers.IntegerField(help_text="How many seals it took. None, if nothing had changed.")


class Evidence(View):
    @extend_schema(operation_id="download_evidence", responses={(200, bundle.MEDIA_TYPE): bytes})
    def get(self, request: Request, id: int) -> StreamingHttpResponse:
        """The item's evidence pack: a report, its files, and its chained bytes. A case's holds its linked items."""
        self.query()
        return streamed(bundle.zipped(sealed_pack(self.access(), id)), f"evidence-{id}.zip", bundle.MEDIA_TYPE)


class Seals(View):
    @extend_schema(operation_id="list_seals", parameters=PAGING, responses=answers.page_of(Seal))
    def get(self, request: Request) -> Response:
        """The seals without their heads, newest first. For administrators."""
        return self.page_by("number", partial(seals.newest, self.access()))

    @extend_schema(operation_id="seal", request=None, responses=Sealing)
    def post(self, request: Request) -> Response:
        """Seal now whatever is not sealed yet. For administrators."""
        return Response({"made": seal(self.actor)})


class SealDownload(View):
    @extend_schema(
        operation_id="download_seals",
        parameters=[OpenApiParameter("after", int, description="Only the seals after this number.")],
        responses={(200, seals.MEDIA_TYPE): bytes},
    )
    def get(self, request: Request) -> StreamingHttpResponse:
        """Whole seals, oldest first, one a line, to be kept elsewhere. For administrators."""
        after = whole_number(self.query(["after"]).get("after", 0), "after", 0, MAX_ID)
        return streamed(seals.download(self.access(), after), "seals.jsonl", seals.MEDIA_TYPE)


routes = [
    path("items/<int:id>/evidence/", Evidence.as_view(), name="evidence"),
    path("seals/", Seals.as_view(), name="seals"),
    path("seals/download/", SealDownload.as_view(), name="seals-download"),
]
