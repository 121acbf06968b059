from typing import Any

from django.http import HttpRequest
from django.urls import path
from django.views.decorators.http import require_GET

from tracker.access import Access
from tracker.common.transfers import Download
from tracker.queries import attachments
from tracker.views.base import signed_in


@require_GET
@signed_in
def download(request: HttpRequest, access: Access, id: int, attachment_id: int) -> Any:
    attachment = attachments.downloadable(access.item(id), attachment_id)
    return Download(attachment.file.path, attachment.name)


routes = [path("items/<int:id>/attachments/<int:attachment_id>/", download, name="attachment")]
