from typing import Any

from django.http import HttpRequest
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_GET

from tracker.access import Access
from tracker.queries import status
from tracker.views.base import signed_in
from tracker.views.metrics import metrics


@require_GET
@signed_in
def page(request: HttpRequest, access: Access) -> Any:
    return render(request, "status.html", {"status": status.read(access)})


routes = [path("status/", page, name="status"), path("metrics", metrics, name="metrics")]
