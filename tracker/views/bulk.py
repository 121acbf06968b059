"""Bulk jobs: how far they have come, and what they skipped."""

from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.urls import path, reverse
from django.views.decorators.http import require_http_methods, require_safe

from tracker.access import Access
from tracker.actions.bulk import stepping
from tracker.common.tables.writing import table_download
from tracker.models.bulk import BulkJob
from tracker.queries import bulk
from tracker.views.base import signed_in
from tracker.views.paging import numbered_page, page_by_id


@require_safe
@signed_in
def jobs(request: HttpRequest, access: Access) -> HttpResponse:
    return render(request, "tracker/bulk/jobs.html", page_by_id(request, bulk.jobs(access)) | {"kept": stepping.KEEP})


@require_http_methods(["GET", "POST"])
@signed_in
def report(request: HttpRequest, access: Access, id: int) -> HttpResponseBase:
    if request.method == "POST":
        stepping.cancel(access.actor, id)
        return redirect("bulk-job", id)
    job = bulk.job(access, id)
    skips = bulk.skips(access, job).order_by("item")
    if "kind" in request.GET:
        rows = skips.values_list("item", "why", "because").iterator(2000)
        return table_download(f"skipped by job {id}", request.GET.get("kind", ""), ["Item", "Code", "Why"], rows)
    context = {"job": job, "reasons": bulk.reasons(access, job), "skips": numbered_page(request, skips)}
    return render(request, "tracker/bulk/job.html", context)


@require_http_methods(["GET", "POST"])
@signed_in
def progress(request: HttpRequest, access: Access, id: int) -> HttpResponse:
    """For the dialog, whose POST cancels the job."""
    return news(access, stepping.cancel(access.actor, id) if request.method == "POST" else bulk.job(access, id))


def news(access: Access, job: BulkJob) -> HttpResponse:
    reasons = [] if job.is_running else bulk.reasons(access, job)
    return JsonResponse(
        {
            "job": reverse("bulk-progress", args=[job.pk]),
            "running": job.is_running,
            "whole": job.done == job.total,
            "saying": f"{job.title}: {job.outcome}",
            "html": render_to_string("tracker/bulk/progress.html", {"job": job, "reasons": reasons}),
        }
    )


routes = [
    path("bulk/", jobs, name="bulk-jobs"),
    path("bulk/<int:id>/", report, name="bulk-job"),
    path("bulk/<int:id>/progress/", progress, name="bulk-progress"),
]
