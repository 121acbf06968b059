"""Starting runs, following them, and finding out why they do not come."""

from functools import partial
from itertools import zip_longest
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_GET, require_http_methods

from extracts.actions import triggers
from extracts.api.lists import cut_off_in, narrowed
from extracts.models import Heartbeat, Right, Status
from extracts.odata.probe import read_service
from extracts.queries import entities, health, runs, snapshots, status
from tracker.common.errors import Invalid
from tracker.common.schedules import today
from tracker.public.items import Access
from tracker.public.pages import filters_of, page_by_id, signed_in


@require_http_methods(["GET", "POST"])
@signed_in
def home(request: HttpRequest, access: Access) -> HttpResponse:
    if request.method == "POST":
        return _start(request, access)
    given = filters_of(request, ("trading_entity", "cut_off", "status"))
    rows = narrowed(runs.requests(access), given)
    context = {
        "entities": entities.visible(access),
        "runnable": entities.allowing(access, Right.RUN),
        "may_load": entities.allowing(access, Right.LOAD).exists(),
        "statuses": Status.values,
        "given": given,
        "today": today(),
        "yesterday": cut_off_in("-1"),
        "listening": health.pulses()[Heartbeat.Part.LISTENER].alive,
    }
    return render(request, "extracts/runs.html", context | page_by_id(request, rows))


def _start(request: HttpRequest, access: Access) -> HttpResponse:
    try:
        day = cut_off_in(request.POST.get("cut_off", ""))
        made = triggers.fire(access.actor, ",".join(request.POST.getlist("entities")), day.isoformat().replace("-", ""))
    except Invalid as refusal:
        messages.error(request, refusal.detail if request.POST.get("entities") else "Choose at least one entity.")
        return redirect("extracts:home")
    return redirect("extracts:run", made[0].pk) if len(made) == 1 else redirect("extracts:home")


@require_GET
@signed_in
def one_run(request: HttpRequest, access: Access, id: int) -> HttpResponse:
    run = runs.request(access, id)
    steps = list(run.steps.all())
    ends = [each.at for each in steps[1:]]
    context: dict[str, Any] = {
        "run": run,
        "steps": [(step, end and (end - step.at).total_seconds()) for step, end in zip_longest(steps, ends)],
        "snapshot": snapshots.current(access).filter(entity=run.entity, cut_off=run.cut_off).first(),
        "may_run": access.holds(Right.RUN, run.entity_id),
    }
    return render(request, "extracts/run.html", context)


@require_GET
@signed_in
def status_page(request: HttpRequest, access: Access) -> HttpResponse:
    return render(request, "extracts/status.html", {"checks": status.checks(access, partial(read_service, request))})


routes = [
    path("", home, name="home"),
    path("runs/<int:id>/", one_run, name="run"),
    path("status/", status_page, name="status"),
]
