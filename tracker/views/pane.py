"""The open item: reading it, and acting on it."""

from itertools import takewhile
from typing import Any

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST

from tracker import blueprints
from tracker.access import Access, working_groups, working_users
from tracker.actions.assignment import assign
from tracker.actions.attachments import delete_attachment
from tracker.actions.comments import MAX_COMMENT_LENGTH, add_comment, delete_comment
from tracker.actions.links import remove_link
from tracker.actions.locks import lock, unlock
from tracker.actions.transitions import make_transition
from tracker.actions.watching import watch
from tracker.common.errors import Conflict, Invalid, Refusal
from tracker.common.web import whole_number
from tracker.live.window import LINKS_SHOWN
from tracker.models import Grant, Kind
from tracker.queries import attachments, history, links, locks, precedents
from tracker.queries.lists import MAX_ID
from tracker.queries.notifications import is_watching
from tracker.queries.paths import paths_from
from tracker.queries.rows import shown_item
from tracker.views import snoozing
from tracker.views.alert_chart import alert_chart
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
            _act(access, id, request.POST)
        except Refusal as error:
            refusal = error
    marks = {
        name: whole_number(request.GET[name], name, 1, MAX_ID)
        for name in ("seen", "counted", "entries_before", "alerts_before")
        if name in request.GET
    }
    shown = context(access, id, **marks) | {"refusal": refusal}
    return render(request, "tracker/pane.html", shown, status=refusal.status if refusal else 200)


@require_POST
@signed_in
def keep_lock(request: HttpRequest, access: Access, id: int) -> HttpResponse:
    """The page's script asks as editing begins, goes on and ends."""
    (unlock if "release" in request.POST else lock)(access.actor, id)
    return HttpResponse(status=204)


def _act(access: Access, item_id: int, form: QueryDict) -> None:
    """The button that was pressed names the action."""
    actor = access.actor
    if "comment" in form:
        add_comment(actor, item_id, form.get("text", ""))
    elif "transition" in form:
        move_as_posted(access, item_id, form)
    elif "assign" in form:
        kind, _, name = (form.get("assign") or form.get("assignee") or "").partition(":")
        user, group = (name if kind == each else None for each in ("user", "group"))
        assign(actor, item_id, user=user, group=group, version=_number(form, "version"))
    elif "unlink" in form:
        other, _, text = form.get("unlink", "").partition(" ")
        remove_link(actor, item_id, whole_number(other, "unlink", 1, MAX_ID), text)
    elif "delete_comment" in form:
        delete_comment(actor, item_id, _number(form, "delete_comment"))
    elif "delete_attachment" in form:
        delete_attachment(actor, item_id, _number(form, "delete_attachment"))
    elif "override" in form:
        lock(actor, item_id, override=True)
    elif "watch" in form:
        watch(actor, item_id, form["watch"] == "on")
    elif snoozing.BUTTONS.intersection(form):
        snoozing.act(access, item_id, form)
    else:
        raise Invalid("Choose something to do.")


def _number(form: QueryDict, name: str) -> int:
    return whole_number(form.get(name), name, 1, MAX_ID)


def move_as_posted(access: Access, item_id: int, form: QueryDict, answers: dict[str, Any] | None = None) -> None:
    """`unwarned` is the count of alerts on a page that has not yet said that more arrived."""
    name, item = form.get("transition", ""), access.item(item_id)
    closes = any(path.target.is_final for path in paths_from(item, access) if path.transition.name == name)
    if closes and form.get("unwarned") and item.issue_count > _number(form, "unwarned"):
        raise Conflict("More alerts have arrived since you opened this item. To close it all the same, ask again.")
    make_transition(
        access.actor,
        item_id,
        name,
        comment=form.get("text", ""),
        resolution=form.get(f"resolution:{name}"),
        form=answers,
        version=_number(form, "version"),
    )


def context(
    access: Access,
    item_id: int,
    *,
    seen: int | None = None,
    counted: int | None = None,
    entries_before: int | None = None,
    alerts_before: int | None = None,
) -> dict[str, Any]:
    """The reader is told what happened since the version they have `seen`, and the alerts first `counted`."""
    item = access.item(item_id)
    catalog, works = access.catalog, access.works(item.audience_id)
    paths = paths_from(item, access)
    entries = history.activity(access, item, ENTRIES_SHOWN, entries_before)
    alerts = history.alerts(item, ALERTS_SHOWN + 1, alerts_before)
    linked = links.of_item(access, item, LINKS_SHOWN + 1)
    rival = locks.rival(item, access)
    may_change = works and not rival
    progressed = takewhile(lambda entry: entry["kind"] == Kind.PROGRESSED, [] if entries_before else entries)
    blueprint = blueprints.by_key.get(catalog.trackers[item.tracker_id].builtin)
    return shown_item(item, catalog) | {
        **snoozing.context(access, item),
        "panel": blueprint.panel(access, item) if blueprint and blueprint.panel else "",
        "payload": item.current_payload,
        "news": history.news_since(item, seen) if seen and seen != item.version else "",
        "arrived": max(item.issue_count - counted, 0) if counted and item.is_open else 0,
        "skipped": [entry for entry in progressed if "skipped" in entry["data"]],
        "works": works,
        "rival": rival,
        "may_change": may_change,
        "may_delete": may_change and access.holds(Grant.DELETE, item.audience_id),
        "may_override": works and access.holds(Grant.OVERRIDE_LOCK, item.audience_id),
        "precedents": precedents.of_item(access, item),
        "alert_chart": alert_chart(item),
        "is_watching": is_watching(access, item),
        "links": [shown_item(each.other, catalog) | {"text": each.reading.text} for each in linked[:LINKS_SHOWN]],
        "has_more_links": len(linked) > LINKS_SHOWN,
        "linked_versions": links.versions(linked[:LINKS_SHOWN]),
        "attachments": attachments.of_item(item),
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
