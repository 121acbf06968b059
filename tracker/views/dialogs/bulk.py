"""Asking what to do with the selected items, or with all that match the view, and starting the job."""

from collections import Counter
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.views.decorators.http import require_POST

from tracker import forms
from tracker.access import Access, working_groups, working_users
from tracker.actions import bulk
from tracker.actions.bulk import orders
from tracker.actions.comments import MAX_COMMENT_LENGTH
from tracker.actions.tagging import split_tags
from tracker.common.errors import Conflict, Forbidden, Invalid, NotFound
from tracker.common.transfers import uploaded
from tracker.common.web import whole_number
from tracker.queries import links
from tracker.queries.bulk import Choice, offers, require_within_limit
from tracker.queries.lists import MAX_ID
from tracker.queries.views import ItemView
from tracker.views.base import signed_in
from tracker.views.bulk import news
from tracker.views.dialogs.base import item_ids
from tracker.views.dialogs.moving import posted_answers
from tracker.views.snoozing import posted_until

_ASKED = ("assign", "attach", "comment", "link", "snooze", "tag", "transition")


@require_POST
@signed_in
def ask(request: HttpRequest, access: Access, action: str) -> HttpResponse:
    """It changes nothing, and is a POST because a selection can be too long for an address."""
    _require_known(action)
    places, catalog = _choice(request.POST).places(access), access.catalog
    require_within_limit(places.total())
    if not places:
        raise NotFound("There are no items to work here.")
    worked = {audience_id for audience_id, _ in places if access.works(audience_id)}
    if not worked:
        raise Forbidden("You may read these items, but not work them.")
    queues: Counter[int] = Counter()
    for (_, queue_id), count in places.items():
        queues[queue_id] += count
    known = [(catalog.queues[pk], count) for pk, count in queues.most_common() if pk in catalog.queues]
    context: dict[str, Any] = {
        "action": action,
        "selected": request.POST.get("selected", ""),
        "matching": request.POST.get("matching"),
        "count": places.total(),
        "read_only": sum(count for (audience_id, _), count in places.items() if audience_id not in worked),
        "queues": [(queue.tracker, queue, count) for queue, count in known],
        "trackers": list(dict.fromkeys(queue.tracker for queue, _ in known)),
        "link_texts": links.readings(catalog),
        "max_comment": MAX_COMMENT_LENGTH,
    }
    if action == "assign":
        for name, of in (("users", working_users), ("groups", working_groups)):
            context[name] = sorted({each for audience_id in worked for each in of(catalog, audience_id)})
    if action == "transition":
        schemas = [(offer, forms.schema_in(offer.transition.form)) for offer in offers(access, places)]
        if not schemas:
            raise Conflict("There is no transition that you may make on these items.")
        context["offers"] = [(offer, forms.fields(schema) if schema else []) for offer, schema in schemas]
    return render(request, f"tracker/bulk/{action}.html", context)


@require_POST
@signed_in
def start(request: HttpRequest, access: Access, action: str) -> HttpResponse:
    _require_known(action)
    order: orders.Order | UploadedFile = (
        uploaded(request) if action == "attach" else _order(access, action, request.POST)
    )
    choice = _choice(request.POST)
    expected = None if choice.wanted is None else whole_number(request.POST.get("expected"), "expected", 0, MAX_ID)
    return news(access, bulk.start(access.actor, order, choice, expected=expected))


def _require_known(action: str) -> None:
    if action not in _ASKED:
        raise NotFound("There is no such bulk action.")


def _choice(form: QueryDict) -> Choice:
    if "matching" in form:
        return Choice(wanted=ItemView.read(form.get("matching", "")).wanted)
    return Choice(item_ids(form.get("selected", ""), check=require_within_limit))


def _order(access: Access, action: str, form: QueryDict) -> orders.Order:
    match action:
        case "assign":
            kind, _, name = form.get("assignee", "").partition(":")
            return orders.Assign(*(name if kind == each else None for each in ("user", "group")))
        case "comment":
            return orders.Comment(form.get("comment", ""))
        case "link":
            if len(others := item_ids(form.get("item", ""))) != 1:
                raise Invalid("Give the number of one item.")
            return orders.Link(form.get("link", ""), others[0])
        case "snooze":
            return _snooze(form)
        case "tag":
            return orders.Tag(split_tags(form.get("add", "")), split_tags(form.get("remove", "")))
    name = form.get("transition", "")
    offered = [each.transition for each in offers(access, _choice(form).places(access)) if each.transition.name == name]
    answers = posted_answers(form, forms.schema_in(offered[0].form) if offered else None)
    return orders.Transition(name, form.get("comment", ""), form.get("resolution"), answers)


def _snooze(form: QueryDict) -> orders.Order:
    if form.get("snooze_for") == "wake":
        return orders.Wake()
    until = posted_until(form)
    return orders.Snooze(until, until is None or "until_alert" in form)
