"""The ways in which a request comes to be: raised, uploaded, corrected, or registered from the hub."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from django.db import transaction

from dcr import external_info
from dcr.actions import chores, corrections
from dcr.actions.cases import holding_cases
from dcr.actions.configuring import stored_settings
from dcr.actions.entering import enter, new_request
from dcr.actions.tracing import trace_now
from dcr.asking import Asked, Wish
from dcr.decision import MAX_NAME, moment_of, text_in
from dcr.hubs.protocol import REQUEST_URI, ChangeRequest
from dcr.models import Decider, Event, Request, Settings, Status, Validation
from dcr.queries import grants, requests
from dcr.request_sheet import read_requests
from dcr.stages import CORRECTABLE
from tracker.common.actor import Actor
from tracker.common.errors import Conflict, Invalid, Refusal
from tracker.common.tables import quote
from tracker.public.items import Access, catalog, reporting_hook_faults


class Upload(NamedTuple):
    requests: list[Request]
    """After a dry run they are unsaved, and have no number."""
    skipped: list[str]


@reporting_hook_faults
def raise_request(actor: Actor, asked: Asked) -> Request:
    settings = _authorised(actor)
    (request,) = made = _checked(actor, settings, [asked])
    enter(actor, settings, made)
    return request


@reporting_hook_faults
def upload_requests(actor: Actor, data: bytes, *, dry_run: bool = False) -> Upload:
    """All of a spreadsheet's requests, or none."""
    settings = _authorised(actor)
    asked, skipped = read_requests(data)
    made = _checked(actor, settings, asked)
    with transaction.atomic():
        catalog.hold()
        chores.lock(chores.Lock.UPLOAD)
        _refuse_twins(asked, made)
        if not dry_run:
            enter(actor, settings, made)
    return Upload(made, skipped)


@reporting_hook_faults
def resubmit(
    actor: Actor, request_id: int, *, changes: Sequence[Wish] | None = None, country: str = "", comment: str = ""
) -> Request:
    """Make a new request, which is decided afresh. Without `changes`, it asks for the same values.

    Where the old one is still open, this proposes its withdrawal, and the new one is held until then.
    """
    old = requests.one(Access(actor), request_id)
    settings = _authorised(actor)
    if changes is None:
        changes = [Wish(attribute, new) for attribute, _, new in old.changes]
    asked = Asked(old.type, country or old.country, changes, old.proposal.entity, old.source, comment or old.comment)
    (request,) = made = _checked(actor, settings, [asked])
    request.replaces_id = old.pk
    with holding_cases(actor, [old.pk]) as cases:
        case = cases[old.pk]
        case.work.require_right()
        if successor := Request.objects.filter(replaces=old).first():
            raise Conflict(f"It has already been resubmitted, as request {successor.pk}.", code="already_resubmitted")
        if case.role not in CORRECTABLE:
            stage = case.work.catalog.queues[case.work.item.queue_id].label
            raise Conflict(f"A request in {stage} cannot be resubmitted.", code="wrong_queue")
        request.held = case.request.is_open
        enter(actor, settings, made)
        if request.held:
            corrections.propose(case, request)
        else:
            case.note(f"corrected and resubmitted it as #{request.pk}", replaced_by=request.pk)
    return request


@reporting_hook_faults
def register(actor: Actor, uri: str, *, country: str = "") -> Request:
    """Take on a change request that is already in the hub. `country` is for one that names none."""
    settings = _authorised(actor)
    found = settings.hub().change_request(uri) if REQUEST_URI.fullmatch(uri) else None
    if found is None:
        raise Invalid(f"The hub has no change request {quote(uri)}.", code="unknown_change_request")
    if found.state != "open":
        raise Conflict(f"{uri} has already been {found.state} in the hub.", code="already_decided")
    request = _taken_on(actor, settings, found, country)
    with transaction.atomic():
        catalog.hold()
        # Or else trace could find no request for an event just as this finds no event for its request.
        chores.lock(chores.Lock.TRACE)
        known = Request.objects.filter(hub_request=found.uri) | Request.objects.filter(client_id=request.client_id)
        if twin := known.first():
            raise Conflict(f"{uri} or its RequestClientID is already request {twin.pk}.", code="already_registered")
        enter(actor, settings, [request])
        early = Event.objects.filter(client_id=request.client_id, outcome=Event.Outcome.UNMATCHED)
        early.update(outcome=Event.Outcome.STORED)
    trace_now()
    return request


def _authorised(actor: Actor) -> Settings:
    grants.require_work(Access(actor), "raise data change requests")
    return stored_settings()


def _checked(actor: Actor, settings: Settings, asked: Sequence[Asked]) -> list[Request]:
    profiles = settings.hub().profiles({each.entity for each in asked} - {""})
    made, route = [], requests.routing()
    for each in asked:
        try:
            profile = profiles.get(each.entity)
            proposal = each.proposal(profile)
            made.append(new_request(proposal, profile, route(proposal), actor.name, each.source, each.comment))
        except Refusal as refusal:
            if not each.place:
                raise
            raise type(refusal)(f"{each.place}: {refusal.detail}", code=refusal.code) from None
    return made


def _refuse_twins(asked: Sequence[Asked], made: Sequence[Request]) -> None:
    """A file that is sent twice must not make each new profile twice."""
    still_open = Request.objects.filter(status=Status.PENDING, entity__in={each.entity for each in made})
    rows = still_open.values_list("pk", "type", "country", "entity", "changes")
    known = {(*what, str(sorted(changes))): f"request {pk}, which is open" for pk, *what, changes in rows}
    for each, request in zip(asked, made, strict=True):
        key = request.type, request.country, request.entity, str(sorted(request.changes))
        if key in known:
            raise Conflict(f"{each.place}: It asks for the same as {known[key]}.", code="already_asked")
        known[key] = each.place.lower()


def _taken_on(actor: Actor, settings: Settings, found: ChangeRequest, country: str) -> Request:
    theirs, info = found.proposal, found.external_info
    profile = settings.hub().profiles({theirs.entity} - {""}).get(theirs.entity)
    wishes = [Wish(each.attribute, each.new) for each in theirs.changes]
    proposal = Asked(theirs.type, theirs.country or country, wishes, theirs.entity).proposal(profile)
    # It was entered in the hub, so the hub's old values are the ones that a conflict is measured against.
    changes = [ours._replace(old=each.old) for ours, each in zip(proposal.changes, theirs.changes, strict=True)]
    proposal = replace(proposal, changes=changes)

    client_id, sent_at = text_in(info, external_info.CLIENT_ID, MAX_NAME), moment_of(info.get(external_info.SENT))
    if not client_id:
        sent_at = None
    route = Decider.VENDOR if sent_at else requests.routing()(proposal)
    request = new_request(proposal, profile, route, found.created_by or actor.name, client_id=client_id)
    request.hub_request = found.uri
    request.unshared = {key: value for key, value in request.unshared.items() if not info.get(key)}
    request.external_info = {**info, **request.unshared}
    request.validation.attempted = bool(client_id)
    if sent_at:
        request.validation.sent_at, request.validation.status = sent_at, Validation.State.SUBMITTED
    return request
