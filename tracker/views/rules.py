"""The pages of suppressions, their alerts, and routing rules."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.urls import path
from django.views.decorators.http import require_http_methods, require_safe

from tracker.access import Access, working_groups, working_users
from tracker.actions import rules as actions
from tracker.actions.configuration import Misconfigured
from tracker.actions.ingest import Outcome
from tracker.actions.releasing import release, release_all
from tracker.common.errors import Conflict, Invalid
from tracker.common.web import whole_number
from tracker.models import Tracker
from tracker.models.rules import Rule
from tracker.queries import rules, suppressed
from tracker.queries.lists import MAX_ID
from tracker.views.base import signed_in
from tracker.views.paging import page_by_id
from tracker.views.rule_forms import RoutingForm, RuleForm, SuppressionForm

_read_or_post = require_http_methods(["GET", "POST"])


@require_safe
@signed_in
def suppressions(request: HttpRequest, access: Access) -> HttpResponse:
    state = request.GET.get("state", "")
    page = page_by_id(request, rules.suppressions(access, state))
    page["rows"] = rules.suppression_rows(page["rows"], access.catalog)
    return render(
        request,
        "tracker/rules/suppressions.html",
        page | {"state": state, "states": rules.STATES, "settable": rules.settable(access)},
    )


@_read_or_post
@signed_in
def suppression(request: HttpRequest, access: Access, suppression: int) -> HttpResponse:
    rule = rules.suppression(access, suppression)
    if request.method == "POST":
        try:
            messages.success(request, _act(request, access, rule.pk))
        except (Invalid, Conflict) as refusal:
            messages.error(request, refusal.detail)
        return redirect(request.get_full_path())
    state = request.GET.get("state", "")
    page = page_by_id(request, suppressed.alerts(access, state).filter(rule=rule))
    context = {
        "rule": rules.suppression_rows([rule], access.catalog)[0],
        "kind": rule.get_kind_display(),
        "rows": [suppressed.alert_row(alert, access.catalog) for alert in page["rows"]],
        "state": state,
        "may_set": rules.may_set(access, rule.tracker_id),
        "may_release": rules.may_release(access, rule.tracker_id),
    }
    return render(request, "tracker/rules/suppression.html", page | context)


def _act(request: HttpRequest, access: Access, rule_id: int) -> str:
    if "end" in request.POST:
        actions.end_suppression(access.actor, rule_id)
        return "It has ended. What it holds stays held until it is released."
    if "all" in request.POST:
        released, pending = release_all(access.actor, rule_id)
    else:
        chosen = request.POST.getlist("one") or request.POST.getlist("alert")
        results = release(access.actor, [whole_number(each, "alert", 1, MAX_ID) for each in chosen])
        released, pending = sum(result.outcome != Outcome.RESENT for result in results.values()), 0
    return f"Released {released:,} alert{pluralize(released)}." + (f" {pending:,} more follow." if pending else "")


@_read_or_post
@signed_in
def edit_suppression(request: HttpRequest, access: Access, suppression: int | None = None) -> HttpResponse:
    stored = {"owner_user": access.actor.name, **_suggested(request)}
    if suppression is not None:
        (stored,) = rules.suppression_rows([rules.suppression(access, suppression)], access.catalog)
    tracker = actions.settable_tracker(access, stored["tracker"])
    form = SuppressionForm(request.POST or None, stored, actions.owners(access.catalog, tracker.pk))
    if saved := _save(request, access, form, tracker, actions.save_suppression):
        return redirect("suppression", saved.pk)
    return _form_page(request, access, form, tracker, "tracker/rules/suppression_form.html")


@_read_or_post
@signed_in
def routing(request: HttpRequest, access: Access) -> HttpResponse:
    if request.method == "POST":
        rule_id = whole_number(request.POST.get("rule"), "rule", 1, MAX_ID)
        if "delete" in request.POST:
            actions.delete_routing_rule(access.actor, rule_id)
        else:
            place = whole_number(request.POST.get("position"), "position", 0, MAX_ID)
            actions.save_routing_rule(access.actor, rule_id, position=place)
        return redirect("routing-rules")
    found = [rules.routing_row(rule, access.catalog) for rule in rules.routing_rules(access)]
    by_tracker = [
        (tracker, own, rules.may_set(access, tracker.pk))
        for tracker in access.trackers
        if (own := [row for row in found if row["tracker"] == tracker.name])
    ]
    return render(request, "tracker/rules/routing.html", {"by_tracker": by_tracker, "settable": rules.settable(access)})


@_read_or_post
@signed_in
def edit_routing(request: HttpRequest, access: Access, routing: int | None = None) -> HttpResponse:
    stored = _suggested(request)
    if routing is not None:
        stored = rules.routing_row(rules.routing_rule(access, routing), access.catalog)
    tracker = actions.settable_tracker(access, stored["tracker"])
    workers = working_users(access.catalog, tracker.pk), working_groups(access.catalog, tracker.pk)
    form = RoutingForm(request.POST or None, stored, workers)
    if _save(request, access, form, tracker, actions.save_routing_rule):
        return redirect("routing-rules")
    return _form_page(request, access, form, tracker, "tracker/rules/routing_form.html")


def _suggested(request: HttpRequest) -> dict[str, Any]:
    return {name: request.GET.get(name, "") for name in ("tracker", "kind", "condition")}


def _save(
    request: HttpRequest, access: Access, form: RuleForm, tracker: Tracker, save: Callable[..., Rule]
) -> Rule | None:
    if "save" not in request.POST or not form.is_valid():
        return None
    try:
        saved = save(access.actor, form.initial.get("id"), tracker=tracker.name, **form.given())
    except (Invalid, Conflict) as refusal:
        field = refusal.field if isinstance(refusal, Misconfigured) else ""
        form.add_error(field if field in form.fields else None, refusal.detail)
        return None
    messages.success(request, f"Saved {saved.name}.")
    return saved


def _form_page(request: HttpRequest, access: Access, form: RuleForm, tracker: Tracker, template: str) -> HttpResponse:
    """It always previews the condition that it shows."""
    context: dict[str, Any] = {"form": form, "tracker": tracker, "is_new": "id" not in form.initial}
    if "save" not in request.POST:
        # Only the condition is being tried, so what is still to be filled in is no fault.
        form.errors.clear()
    try:
        context["preview"] = actions.preview(access.actor, tracker.name, (form["condition"].value() or "").strip())
    except Invalid as refusal:
        context["preview_fault"] = refusal.detail
    return render(request, template, context, status=400 if form.errors else 200)


routes = [
    path("rules/", suppressions, name="suppressions"),
    path("rules/suppressions/new/", edit_suppression, name="new-suppression"),
    path("rules/suppressions/<int:suppression>/", suppression, name="suppression"),
    path("rules/suppressions/<int:suppression>/edit/", edit_suppression, name="edit-suppression"),
    path("rules/routing/", routing, name="routing-rules"),
    path("rules/routing/new/", edit_routing, name="new-routing-rule"),
    path("rules/routing/<int:routing>/", edit_routing, name="edit-routing-rule"),
]
