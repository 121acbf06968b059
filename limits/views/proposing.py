"""The pages that propose a limit, a change to one, or a spreadsheet of them."""

from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods

from limits import sheets, wording
from limits.actions.proposals import Kind, propose_change, propose_limit, require_proposer
from limits.actions.uploading import BadRows, require_any_cube, upload_limits
from limits.models import Proposal
from limits.queries import limits
from limits.queries.cubes import known_cube, visible_cubes
from limits.queries.proposals import may_propose
from limits.views import trials
from limits.views.asking import SPANS
from limits.views.limit_forms import IncreaseForm, ProposalForm, SheetForm, TermsForm, initial
from tracker.common.errors import Conflict, Invalid, TooLarge
from tracker.common.schedules import today
from tracker.common.transfers import uploaded
from tracker.public.items import Access
from tracker.public.pages import is_fetch, signed_in

_form_page = require_http_methods(["GET", "POST"])
_TITLES: dict[str, str] = {Kind.CHANGE: "Change {}", Kind.RETIRE: "Retire {}", Kind.INCREASE: "Raise {} temporarily"}
_MOST_LISTED = 200


@_form_page
@signed_in
def new(request: HttpRequest, access: Access) -> HttpResponse:
    if "cube" in request.GET:
        cube = known_cube(access, request.GET.get("server", ""), request.GET["cube"])
    else:
        require_any_cube(access)
        cubes = list(visible_cubes(access).filter(pk__in=may_propose(access)))
        if len(cubes) != 1:
            return render(request, "limits/choose_cube.html", {"title": "New limit", "cubes": cubes})
        (cube,) = cubes
    require_proposer(access, cube)
    form = TermsForm(cube, request.POST or None, initial={"start_date": today()})
    return _answer(
        request,
        form,
        lambda reason: propose_limit(access.actor, cube.server, cube.name, form.written(), reason),
        {"title": "New limit", "cube": cube, "kind": Kind.CREATE},
    )


@_form_page
@signed_in
def change(request: HttpRequest, access: Access, id: int, kind: str) -> HttpResponse:
    limit = limits.one(access, id)
    require_proposer(access, limit.cube)
    terms, sent = limit.terms, request.POST if request.method == "POST" else None
    shown = initial(terms) | {"version": limit.version}
    context = {"title": _TITLES[kind].format(limit.name), "cube": limit.cube, "limit": limit, "kind": kind}
    form: ProposalForm
    if kind == Kind.CHANGE:
        form = TermsForm(limit.cube, sent, initial=shown)
    else:
        days = {"start_date": max(today(), terms.start_date), "end_date": None}
        form = (IncreaseForm if kind == Kind.INCREASE else ProposalForm)(sent, initial=shown | days)
        context["lines"] = wording.compare(None, terms)
    return _answer(
        request,
        form,
        lambda reason: propose_change(access.actor, id, kind, form.written(), reason, form.cleaned_data["version"]),
        context,
    )


def _answer(
    request: HttpRequest, form: ProposalForm, propose: Callable[[str], Proposal], context: dict[str, Any]
) -> HttpResponse:
    context |= {"form": form, "spans": SPANS}
    if "try" in request.POST:
        limit = context.get("limit")
        context |= trials.of_form(form, context["cube"], limit.terms if limit else None)
        return render(request, "limits/trial.html" if is_fetch(request) else "limits/propose.html", context)
    status = 400 if form.is_bound else 200
    if form.is_valid():
        try:
            return redirect(reverse("desk", query={"item": propose(form.cleaned_data["reason"]).item_id}))
        except (Invalid, Conflict) as refusal:
            form.show(refusal)
            status = refusal.status
    return render(request, "limits/propose.html", context, status=status)


@_form_page
@signed_in
def upload(request: HttpRequest, access: Access) -> HttpResponse:
    require_any_cube(access)
    context: dict[str, Any] = {"title": "Upload limits", "columns": sheets.COLUMNS, "most": sheets.MAX_ROWS}
    status, ways = 200, {}
    if request.method == "POST":
        try:
            data = uploaded(request, sheets.MAX_BYTES).read()
            ways = {name: request.POST.get(name) for name in ("decimal_mark", "date_order")}
            done = upload_limits(access.actor, data, **ways)
            context |= {"done": done, "listed": done.proposals[:_MOST_LISTED]}
        except (Invalid, TooLarge) as refusal:
            context["faults"] = refusal.faults if isinstance(refusal, BadRows) else [refusal.detail]
            status = refusal.status
    return render(request, "limits/upload_limits.html", {"form": SheetForm(initial=ways), **context}, status=status)
