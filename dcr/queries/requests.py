"""Requests and events, as pages and REST read them."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import islice
from typing import Any

from django.db.models import F, QuerySet

from dcr.hubs.protocol import OWN_ID_KIND, Proposal, folded
from dcr.models import Decider, Event, Request, Route, Status, Validation
from dcr.models.events import EVENT_TYPE
from dcr.models.settings import ANY
from dcr.queries import grants
from dcr.queries.filters import matching
from tracker.common.errors import NotFound
from tracker.public.items import Access

Row = dict[str, Any]

MOST_OVERLAPS = 10


def routing() -> Callable[[Proposal], str]:
    """Who decides a proposal, by the rules as they are now."""
    rules = {(each.country, each.type): each.to for each in Route.objects.all()}

    def route(asked: Proposal) -> str:
        keys = ((country, type) for country in (asked.country, ANY) for type in (asked.type, ANY))
        return next((rules[key] for key in keys if key in rules), Decider.VENDOR)

    return route


def visible(access: Access, filters: Mapping[str, str] | None = None) -> QuerySet[Request]:
    """Newest first, as `rows` takes them. `filters` are of `filters.FILTERS`."""
    found = Request.objects.select_related("validation", "item").annotate(successor=F("replaced_by")).order_by("-pk")
    return found.filter(matching(access, filters or {})) if grants.sees(access) else found.none()


def one(access: Access, request_id: int) -> Request:
    if (request := visible(access).filter(pk=request_id).first()) is None:
        raise NotFound(f"There is no request {request_id} that you may see.")
    return request


def visible_events(access: Access, filters: Mapping[str, str] | None = None) -> QuerySet[Event]:
    """Newest first. `filters` are of `filters.EVENT_FILTERS`."""
    found = Event.objects.filter(matching(access, filters or {})).order_by("-pk")
    return found if grants.sees(access) else found.none()


def open_on(access: Access, entities: set[str]) -> dict[tuple[str, str], list[int]]:
    """The open requests on each profile and folded attribute."""
    found = defaultdict(list)
    for pk, entity, changes in (
        visible(access).filter(entity__in=entities - {""}, status=Status.PENDING).values_list("pk", "entity", "changes")
    ):
        for attribute, *_ in changes:
            found[entity, folded(attribute)].append(pk)
    return found


def _overlaps(request: Request, others: Mapping[tuple[str, str], list[int]]) -> list[Row]:
    """Other open requests that change the same attribute. `others` is from `open_on`."""
    found = (
        {"attribute": attribute, "request": pk}
        for attribute, *_ in (request.changes if request.is_open else ())
        for pk in others.get((request.entity, folded(attribute)), ())
        if pk != request.pk
    )
    return list(islice(found, MOST_OVERLAPS))


def rows(access: Access, requests: Sequence[Request]) -> list[Row]:
    """`requests` are from `visible`."""
    return [row | _progress(access, each) for row, each in zip(asked_rows(access, requests), requests, strict=True)]


def asked_rows(access: Access, requests: Sequence[Request]) -> list[Row]:
    """What is known of requests even before they are stored."""
    others = open_on(access, {request.entity for request in requests if request.is_open})
    return [_asked(request) | {"overlaps": _overlaps(request, others)} for request in requests]


def _asked(request: Request) -> Row:
    return {
        "id": request.pk,
        "type": request.type,
        "country": request.country,
        "entity": request.entity or None,
        "label": request.label,
        "route": request.route,
        "changes": [
            {"attribute": attribute, "old": old or None, "new": new} for attribute, old, new in request.changes
        ],
    }


def _progress(access: Access, request: Request) -> Row:
    queue = access.catalog.queues[request.item.queue_id]
    return {
        "item": request.pk,
        "status": request.status,
        "stage": queue.role,
        "queue": queue.label,
        "entered_at": request.item.entered_at,
        "overdue": request.item.overdue,
        "request_client_id": request.client_id,
        "at_entry": request.at_entry,
        "comment": request.comment,
        "requester": request.requester,
        "source": request.source,
        "requested_at": request.requested_at,
        "sent_at": request.validation.sent_at,
        "closed_at": request.closed_at,
        "decided_by": request.decider or None,
        "reason": request.reason or None,
        "waiting_for": _waiting_for(request),
        "conflicts": [each._asdict() for each in request.conflicts],
        "problem": request.problem or None,
        "replaces": request.replaces_id,
        "replaced_by": vars(request)["successor"],
        "change_request": request.hub_request or None,
        "validation": {name.upper(): getattr(request.validation, name) for name in Validation.COLUMNS},
        "externalInfo": request.external_info,
    }


def _waiting_for(request: Request) -> str | None:
    if not request.awaits_ov:
        return None
    kind = OWN_ID_KIND[request.type]
    event = f"an approving event with {kind}EidValidated"
    if request.creates:
        return f"The OV URI of the new {request.type}, which takes {event}."
    return f"The OV URI of {request.entity}: its {kind} id must come by an import, or by {event}."


def event_row(event: Event) -> Row:
    return {
        "id": event.pk,
        "eventId": event.event_id,
        "eventType": EVENT_TYPE,
        "eventPayload": event.payload,
        "sender": event.sender,
        "received_at": event.received_at,
        "traced_at": event.traced_at,
        "outcome": event.outcome,
        "request": event.request_id,
        "exception": event.exception_id,
    }
