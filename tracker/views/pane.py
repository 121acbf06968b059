"""The open item: reading it, and acting on it."""

from typing import Any

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods

from tracker.access import Access, working_groups, working_users
from tracker.actions.assignment import assign
from tracker.actions.comments import MAX_COMMENT_LENGTH, add_comment
from tracker.actions.transitions import make_transition
from tracker.common.actor import Actor
from tracker.common.errors import Invalid, Refusal
from tracker.common.web import whole_number
from tracker.queries import history
from tracker.queries.lists import MAX_ID
from tracker.queries.paths import paths_from
from tracker.queries.rows import shown_item
from tracker.views.base import is_fetch, signed_in

ENTRIES_SHOWN = 50
ALERTS_SHOWN = 10


@require_http_methods(["GET", "POST"])
@signed_in
def pane(request: HttpRequest, access: Access, id: int) -> HttpResponse:
    if request.method == "GET" and not is_fetch(request):
        return redirect(f"{reverse('desk')}?item={id}")
    refusal = None
    if request.method == "POST":
        try:
            _act(access.actor, id, request.POST)
        except Refusal as error:
            refusal = error
    marks = {
        name: whole_number(request.GET[name], name, 1, MAX_ID)
        for name in ("seen", "entries_before", "alerts_before")
        if name in request.GET
    }
    shown = context(access, id, **marks) | {"refusal": refusal}
    return render(request, "tracker/pane.html", shown, status=refusal.status if refusal else 200)


def _act(actor: Actor, item_id: int, form: QueryDict) -> None:
    """The button that was pressed names the action."""
    text = form.get("text", "")
    if "comment" in form:
        add_comment(actor, item_id, text)
        return
    version = whole_number(form.get("version"), "version", 1, MAX_ID)
    if name := form.get("transition"):
        resolution = form.get(f"resolution:{name}")
        make_transition(actor, item_id, name, comment=text, resolution=resolution, version=version)
    elif "assign" in form:
        kind, _, name = (form.get("assign") or form.get("assignee") or "").partition(":")
        user, group = (name if kind == each else None for each in ("user", "group"))
        assign(actor, item_id, user=user, group=group, version=version)
    else:
        raise Invalid("Choose something to do.")


def context(
    access: Access,
    item_id: int,
    *,
    seen: int | None = None,
    entries_before: int | None = None,
    alerts_before: int | None = None,
) -> dict[str, Any]:
    """`seen` is the version that the reader last acted on or opened. They are told what has happened since."""
    item = access.item(item_id)
    catalog, works = access.catalog, access.works(item.audience_id)
    paths = paths_from(item, access)
    entries = history.activity(access, item, ENTRIES_SHOWN, entries_before)
    alerts = history.alerts(item, ALERTS_SHOWN + 1, alerts_before)
    return shown_item(item, catalog) | {
        "payload": item.current_payload,
        "news": history.news_since(item, seen) if seen and seen != item.version else "",
        "works": works,
        "paths": [path for path in paths if not path.refusal],
        "needs_second_person": [path.refusal for path in paths if path.refusal and path.refusal.code == "four_eyes"],
        "assignable_users": working_users(catalog, item.audience_id) if works else {},
        "assignable_groups": working_groups(catalog, item.audience_id) if works else {},
        "max_comment": MAX_COMMENT_LENGTH,
        "entries": entries,
        "entries_before": entries_before,
        "older_entries": entries[-1]["seq"] if entries[-1]["seq"] > 1 else None,
        "alerts": alerts[:ALERTS_SHOWN],
        "alerts_before": alerts_before,
        "older_alerts": alerts[ALERTS_SHOWN - 1]["seq"] if len(alerts) > ALERTS_SHOWN else None,
    }
