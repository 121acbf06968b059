"""Storing new requests, each with its item."""

from collections import defaultdict
from collections.abc import Sequence

from django.db import transaction
from django.utils.crypto import get_random_string
from django.utils.text import Truncator

from dcr import external_info
from dcr.actions import chores
from dcr.actions.cases import chores_of, send_without_vendor, stage_of
from dcr.asking import checked_source
from dcr.hubs.protocol import Hub, Profile, Proposal, Value
from dcr.models import Request, Settings, Validation
from dcr.models.settings import REQUESTS
from dcr.queries import grants
from tracker.common import clock
from tracker.common.actor import Actor
from tracker.public.items import Access, Draft, catalog, open_items

CLIENT_ID_LENGTH = 8
LONGEST_LABEL = 200
LONGEST_SUMMARY = 300


def new_request(
    proposal: Proposal,
    profile: Profile | None,
    route: str,
    requester: str,
    source: str = "",
    comment: str = "",
    *,
    client_id: str = "",
) -> Request:
    """Unsaved, as is its validation record."""
    client_id, now = client_id or get_random_string(CLIENT_ID_LENGTH), clock.now()
    asked = {each.attribute: [Value(each.new, source)] for each in proposal.changes}
    named = profile or Profile(f"New {proposal.type}", proposal.type, proposal.country, asked)
    info = external_info.entered(proposal, client_id, now)
    request = Request(
        client_id=client_id,
        type=proposal.type,
        country=proposal.country,
        entity=proposal.entity,
        creates=not proposal.entity,
        label=named.label[:LONGEST_LABEL],
        changes=[list(each) for each in proposal.changes],
        at_entry={name: profile.value(name) for name in profile.attributes} if profile else {},
        source_ids=[list(each) for each in named.vendor_ids],
        comment=comment.strip(),
        requester=requester,
        source=checked_source(source.strip() or requester),
        requested_at=now,
        route=route,
        external_info=info,
        unshared=info,
    )
    request.validation = Validation(sys_updt_dt=now)
    return request


@transaction.atomic
def enter(actor: Actor, settings: Settings, requests: Sequence[Request]) -> None:
    grants.require_work(Access(actor, catalog.hold()), "raise data change requests")
    for request in requests:
        send_without_vendor(settings, request)
    if (hub := settings.hub()).local:
        _enter_in_hub(actor, hub, requests)

    by_stage, validations = defaultdict(list), [request.validation for request in requests]
    for request in requests:
        by_stage[stage_of(request)].append(request)
    owed = {}
    for role, alike in by_stage.items():
        ids = open_items(actor, REQUESTS, [_draft(settings, request) for request in alike], role=role)
        for pk, request in zip(ids, alike, strict=True):
            request.pk = pk
            owed[pk] = chores_of(request, role)
    Request.objects.bulk_create(requests, 500)
    Validation.objects.bulk_create(validations, 500)
    chores.arrange(settings, owed)


def _enter_in_hub(actor: Actor, hub: Hub, requests: Sequence[Request]) -> None:
    new = [request for request in requests if not request.hub_request]
    for request, uri in zip(new, hub.open([request.proposal for request in new], by=actor.name), strict=True):
        request.hub_request = uri
    hub.merge_external_info({request.hub_request: request.unshared for request in requests})
    for request in requests:
        request.unshared = {}


def _draft(settings: Settings, request: Request) -> Draft:
    if request.creates:
        summary = f"New {request.type} in {request.country}: {', '.join(new for *_, new in request.changes if new)}"
    else:
        summary = "; ".join(f"{name}: {old or '(none)'} → {new or '(none)'}" for name, old, new in request.changes)
    payload = {"RequestClientID": request.client_id, "type": request.type, "country": request.country}
    if request.entity:
        payload["entity"] = request.entity
    return Draft(settings.pk, Truncator(summary).chars(LONGEST_SUMMARY), request.label, payload=payload)
