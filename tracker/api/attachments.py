"""Uploading, listing, downloading and deleting attachments, and deleting comments."""

from functools import partial

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from tracker.actions.attachments import attach, delete_attachment
from tracker.actions.comments import delete_comment
from tracker.actions.work import MOST_TOGETHER
from tracker.api import answers
from tracker.api.base import FileField, View
from tracker.api.schema import PAGING
from tracker.common.errors import Invalid, TooLarge
from tracker.common.transfers import Download, uploaded
from tracker.common.web import whole_number
from tracker.models.attachments import StoredFile
from tracker.queries import attachments
from tracker.queries.lists import MAX_ID

_FORM = "multipart/form-data"


class Upload(serializers.Serializer):
    file = FileField()


class UploadToMany(Upload):
    items = serializers.ListField(child=serializers.IntegerField(), help_text="Repeat it, or put commas between ids.")


class Attachment(serializers.Serializer):
    id = serializers.IntegerField()
    item = serializers.IntegerField()
    name = serializers.CharField()
    size = serializers.IntegerField(help_text="In bytes.")
    state = serializers.CharField(help_text=f"One of {', '.join(StoredFile.State.values)}.")
    threat = serializers.CharField(allow_null=True, help_text="What the virus scan found.")
    uploader = serializers.CharField()
    time = serializers.DateTimeField()


_PAGE = answers.page_of(Attachment)


def _require_only(request: Request, shape: type[Upload]) -> None:
    known = shape().fields.keys()
    if unknown := request._request.POST.keys() - known:
        raise Invalid(f"There is no field {min(unknown)[:40]!r}. There are: {', '.join(known)}.")


class ItemAttachments(View):
    @extend_schema(operation_id="list_attachments", parameters=PAGING, responses=_PAGE)
    def get(self, request: Request, id: int) -> Response:
        """The item's files, newest first."""
        return self.page_by("id", partial(attachments.of_item, self.access().item(id)))

    @extend_schema(operation_id="attach", request={_FORM: Upload}, responses={201: Attachment})
    def post(self, request: Request, id: int) -> Response:
        """Attach a file to the item."""
        upload = uploaded(request._request)
        _require_only(request, Upload)
        (made,) = attach(self.actor, [id], upload)
        return Response(attachments.attachment_row(made), 201)


class ManyAttachments(View):
    @extend_schema(operation_id="attach_to_many", request={_FORM: UploadToMany}, responses={201: _PAGE})
    def post(self, request: Request) -> Response:
        """Attach one file to all of these items, or to none."""
        upload = uploaded(request._request)
        _require_only(request, UploadToMany)
        listed = ",".join(request._request.POST.getlist("items"))
        if listed.count(",") >= MOST_TOGETHER:
            raise TooLarge(f"A file goes on at most {MOST_TOGETHER:,} items at once.", code="too_many_items")
        ids = [whole_number(each, "Each of items", 1, MAX_ID) for each in listed.split(",")]
        rows = [attachments.attachment_row(made) for made in attach(self.actor, ids, upload)]
        return Response({"results": rows, "next": None}, 201)


class OneAttachment(View):
    @extend_schema(operation_id="download_attachment", responses={(200, "application/octet-stream"): bytes})
    def get(self, request: Request, id: int, attachment_id: int) -> Download:
        """The file itself. One that is held or infected is a 409."""
        attachment = attachments.downloadable(self.access().item(id), attachment_id)
        return Download(attachment.file.path, attachment.name)

    @extend_schema(operation_id="delete_attachment", responses={204: None})
    def delete(self, request: Request, id: int, attachment_id: int) -> Response:
        """Take the file off this item. It needs the delete grant."""
        delete_attachment(self.actor, id, attachment_id)
        return Response(status=204)


class OneComment(View):
    @extend_schema(operation_id="delete_comment", responses={204: None})
    def delete(self, request: Request, id: int, seq: int) -> Response:
        """Delete the comment of the history entry with this seq. It needs the delete grant."""
        delete_comment(self.actor, id, seq)
        return Response(status=204)


routes = [
    path("attachments/", ManyAttachments.as_view(), name="attach-to-many"),
    path("items/<int:id>/attachments/", ItemAttachments.as_view(), name="attachments"),
    path("items/<int:id>/attachments/<int:attachment_id>/", OneAttachment.as_view(), name="attachment"),
    path("items/<int:id>/comments/<int:seq>/", OneComment.as_view(), name="comment"),
]
