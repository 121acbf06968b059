"""Evidence packs, and the seals."""

from typing import Any

from django.http import HttpRequest, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_GET, require_http_methods

from tracker.access import Access
from tracker.actions.sealing import seal, sealed_pack
from tracker.common import signing
from tracker.common.transfers import streamed
from tracker.queries.evidence import bundle, seals
from tracker.queries.evidence.report import Report
from tracker.views.base import signed_in
from tracker.views.paging import PAGE_SIZE, cursor_of


@require_GET
@signed_in
def report(request: HttpRequest, access: Access, id: int) -> Any:
    return StreamingHttpResponse(Report(sealed_pack(access, id)).pieces("page", request))


@require_GET
@signed_in
def zipped(request: HttpRequest, access: Access, id: int) -> Any:
    return streamed(bundle.zipped(sealed_pack(access, id)), f"evidence-{id}.zip", bundle.MEDIA_TYPE)


@require_http_methods(["GET", "POST"])
@signed_in
def seal_list(request: HttpRequest, access: Access) -> Any:
    if request.method == "POST":
        seal(access.actor)
        return redirect("seals")
    rows = seals.newest(access, PAGE_SIZE + 1, cursor_of(request))
    onward = rows[PAGE_SIZE - 1]["number"] if len(rows) > PAGE_SIZE else None
    context = {"rows": rows[:PAGE_SIZE], "onward": onward, "key": signing.public_key()}
    return render(request, "evidence/seals.html", context)


@require_GET
@signed_in
def seal_download(request: HttpRequest, access: Access) -> Any:
    return streamed(seals.download(access), "seals.jsonl", seals.MEDIA_TYPE)


routes = [
    path("items/<int:id>/evidence/", report, name="evidence"),
    path("items/<int:id>/evidence/zip/", zipped, name="evidence-zip"),
    path("seals/", seal_list, name="seals"),
    path("seals/download/", seal_download, name="seals-download"),
]
