"""Trace: what each stored event means for its request."""

import logging

from django.db import OperationalError, transaction

from dcr import external_info
from dcr.actions import chores, corrections
from dcr.actions.cases import Case, append_info, holding_cases, mark_sent
from dcr.actions.exceptions import Oddity, close_exceptions, raise_exceptions
from dcr.actions.settling import settle_now
from dcr.decision import Response, Verdict
from dcr.hubs.protocol import ONEKEY, OWN_ID_KIND
from dcr.models import Decider, Event, Request, Settings, Status, Validation
from dcr.stages import Role
from tracker.common import clock
from tracker.common.actor import Actor
from tracker.common.saving import save_changed
from tracker.public.items import catalog

logger = logging.getLogger(__name__)

TRACE = Actor.system("trace")
BATCH = 250

Outcome = Event.Outcome
State = Validation.State
_STATES = {None: State.PENDING, Verdict.APPROVE: State.APPROVED, Verdict.REJECT: State.REJECTED}
_ODD: dict[str, str] = {
    Outcome.CONTRADICTS: "contradicts the decision on request {request}",
    Outcome.UNMATCHED: "matches no request",
    Outcome.NOT_ASKED: "is for request {request}, which was not sent to the vendor",
    Outcome.ID_REUSED: "has the eventId of an earlier event that said something else",
}


def trace_now() -> None:
    """For a caller that has committed its events. If this gets nowhere, the sweep does it."""
    try:
        trace_batch()
    except OperationalError as error:
        logger.warning("Tracing is left to the worker: %s", error)


def trace_batch() -> int:
    """Trace the oldest events that are waiting, and return how many they were."""
    with transaction.atomic():
        catalog.hold()
        chores.lock(chores.Lock.TRACE)
        events = list(Event.objects.filter(outcome=Outcome.STORED).order_by("pk")[:BATCH])
        if not events:
            return 0
        settings, stored = Settings.current(), [(event, dict(vars(event))) for event in events]
        asked = Request.objects.filter(client_id__in={event.client_id for event in events})
        ids = dict(asked.values_list("client_id", "pk"))
        with holding_cases(TRACE, ids.values()) as cases:
            for event in events:
                event.request_id, event.traced_at = ids.get(event.client_id), clock.now()
                event.outcome = _trace(settings, event, cases.get(event.request_id or 0))
        overtaken = [case for case in cases.values() if case.started_in == Role.TO_WITHDRAW]
        corrected = corrections.resolve(TRACE, settings, overtaken, ONEKEY)
        _report(settings, events)
        save_changed(stored)
    settle_now(settings, [*cases, *corrected])
    return len(events)


def _trace(settings: Settings, event: Event, case: Case | None) -> Outcome:
    if event.reuses_id:
        return Outcome.ID_REUSED
    if case is None:
        return Outcome.UNMATCHED
    request, response = case.request, Response.read(event.payload)
    if request.route != Decider.VENDOR or request.held:
        return Outcome.NOT_ASKED
    own_id = f"{OWN_ID_KIND[request.type]}EidValidated"
    brings_id = response.verdict == Verdict.APPROVE and own_id in response.ids
    if standing := _verdict_on(request):
        other_id = brings_id and case.validation.response_ids.get(own_id) not in (None, response.ids[own_id])
        if response.verdict not in (None, standing) or (other_id and not request.awaits_ov):
            return Outcome.CONTRADICTS
        if not (request.awaits_ov and brings_id):
            return Outcome.SUPERFLUOUS
    elif response.verdict is None and _is_overtaken(response, case.validation):
        return Outcome.SUPERFLUOUS

    _record(case, event, response)
    if response.verdict == Verdict.APPROVE:
        case.approve(Decider.VENDOR, ONEKEY, awaits_ov=settings.wait_for_ok_ov_before_accept and not brings_id)
        return Outcome.APPROVED
    if response.verdict == Verdict.REJECT:
        case.reject(response.status, ONEKEY)
        return Outcome.REJECTED
    return Outcome.NOTED


def _verdict_on(request: Request) -> Verdict | None:
    if request.status == Status.REJECTED:
        return Verdict.REJECT
    return Verdict.APPROVE if request.approved_by else None


def _is_overtaken(response: Response, validation: Validation) -> bool:
    if not validation.response_payload:
        return False
    earlier, later = (
        each.updated_at or each.responded_at for each in (response, Response.read(validation.response_payload))
    )
    return bool(earlier and later and earlier < later)


def _record(case: Case, event: Event, response: Response) -> None:
    request, validation, now = case.request, case.validation, clock.now()
    # The answer shows that a submission whose receipt was lost did arrive.
    if validation.attempted and not validation.sent_at:
        mark_sent(request)
        request.problem, request.stuck = "", False
    validation.status = _STATES[response.verdict]
    validation.response_source_event_id = event.event_id
    validation.response_dt = response.responded_at or event.received_at
    validation.response_payload = event.payload
    validation.response_ids = dict(response.ids)
    validation.response_status = response.status
    validation.response_comments = response.comment
    validation.sys_updt_dt = now
    times = {"requested_at": request.requested_at, "received_at": event.received_at, "run_at": now}
    append_info(request, external_info.traced(response, **times))
    case.note(f"traced the vendor's answer {response.status}", event=event.event_id)


def _report(settings: Settings, events: list[Event]) -> None:
    early = {event.exception_id for event in events if event.exception_id}
    close_exceptions(TRACE, early, "found the request, which has now been registered")
    odd = [event for event in events if event.outcome in _ODD]
    for event, item in zip(odd, raise_exceptions(settings, [_oddity(event) for event in odd]), strict=True):
        event.exception_id = item


def _oddity(event: Event) -> Oddity:
    response = Response.read(event.payload)
    what = _ODD[event.outcome].format(request=event.request_id)
    facts = {
        "eventId": event.event_id,
        "sender": event.sender,
        "request": event.request_id,
        "comment": response.comment,
    }
    return Oddity(
        event.client_id,
        event.outcome,
        f"The vendor's answer {response.status} for {event.client_id} {what}. Nothing was changed.",
        {name: value for name, value in facts.items() if value} | dict(response.ids),
    )
