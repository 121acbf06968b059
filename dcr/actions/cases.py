"""The frame around every change to a request. Actions change its facts; its stage and chores follow from those."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from dcr import external_info
from dcr.actions import chores
from dcr.actions.telling import tell_requesters
from dcr.models import Chore, Decider, Request, Settings, Status, Validation
from dcr.models.requests import REPLACED, WITHDRAWN
from dcr.stages import PROPOSED, Role
from tracker.common import clock
from tracker.common.actor import Actor
from tracker.common.saving import save_changed
from tracker.public.items import Work, advance, holding, note

Kind = Chore.Kind


def stage_of(request: Request) -> Role:
    if request.status == Status.APPROVED:
        return Role.APPROVED
    if request.status == Status.REJECTED:
        return Role.WITHDRAWN if request.reason in (WITHDRAWN, REPLACED) else Role.REJECTED
    if request.held:
        return Role.HELD
    if request.stuck:
        return Role.STUCK
    if request.clashes:
        return Role.CONFLICT
    if request.approved_by:
        return Role.WAITING if request.awaits_ov else Role.APPLYING
    if request.route == Decider.STEWARDS:
        return Role.REVIEW
    return Role.SUBMITTED if request.validation.sent_at else Role.QUEUED


def chores_of(request: Request, role: Role) -> set[str]:
    if request.hub_request:
        for_hub = bool(request.unshared) or (request.status == Status.REJECTED and not request.hub_closed)
    else:
        for_hub = request.is_open and not request.stuck
    unanswered = request.is_open and (request.awaits_ov or not request.approved_by)
    owed = {
        Kind.SUBMIT: role == Role.QUEUED and request.hub_request,
        Kind.POLL: unanswered and request.validation.sent_at,
        Kind.LOOK_FOR_OV: request.awaits_ov,
        Kind.HUB: role == Role.APPLYING or for_hub,
    }
    return {kind for kind, is_owed in owed.items() if is_owed}


def append_info(request: Request, keys: Mapping[str, str]) -> None:
    request.external_info = {**request.external_info, **keys}
    request.unshared = {**request.unshared, **keys}


def mark_sent(request: Request, receipt: str = "SUCCESS") -> None:
    validation = request.validation
    validation.sent_at = validation.sys_updt_dt = now = clock.now()
    if not validation.response_status:
        validation.status = Validation.State.SUBMITTED
    append_info(request, external_info.submitted(request.client_id, now, receipt))


def send_without_vendor(settings: Settings, request: Request) -> None:
    """With no vendor to call, a request counts as sent as soon as it could be."""
    if not settings.vendor_url and stage_of(request) == Role.QUEUED:
        mark_sent(request)


class Case:
    """A request whose item is locked. Give its lists and mappings new values: changes inside them are not seen."""

    def __init__(self, work: Work, request: Request) -> None:
        self.work, self.request, self.validation = work, request, request.validation
        self.started_in, self.stood_at = self.role, stage_of(request)
        self.stored = dict(vars(request)), dict(vars(self.validation))

    @property
    def role(self) -> Role:
        return Role(self.work.catalog.queues[self.work.item.queue_id].role)

    def note(self, text: str, **facts: Any) -> None:
        note(self.work, text, **facts)

    def place(self) -> None:
        advance(self.work, stage_of(self.request))

    def follow(self) -> None:
        """Only a decision overtakes what a steward has proposed."""
        if self.role not in PROPOSED:
            self.place()

    def approve(self, by: Decider, decider: str, *, awaits_ov: bool = False) -> None:
        request = self.request
        request.approved_by, request.decider, request.awaits_ov = by, decider, awaits_ov
        request.problem, request.stuck = "", False
        self.place()

    def reject(self, reason: str, decider: str) -> None:
        request = self.request
        request.reason, request.decider = reason, decider
        append_info(request, external_info.rejected())
        self.close(Status.REJECTED)

    def close(self, status: Status) -> None:
        request = self.request
        request.status, request.closed_at = status, clock.now()
        request.awaits_ov, request.clashes, request.problem, request.stuck = False, [], "", False
        self.place()

    def hinder(self, problem: str, *, for_good: bool) -> None:
        request = self.request
        if request.is_open and not request.stuck:
            request.problem, request.stuck = problem, for_good
            if for_good:
                self.note(f"cannot go on: {problem}")


@contextmanager
def holding_cases(actor: Actor, ids: Collection[int]) -> Iterator[dict[int, Case]]:
    """The caller authorises."""
    if not ids:
        yield {}
        return
    with holding(actor, ids) as works:
        cases = {request.pk: Case(works[request.pk], request) for request in requests_with(ids)}
        yield cases
        _finish(cases.values())


def requests_with(ids: Iterable[int]) -> list[Request]:
    return list(Request.objects.filter(pk__in=ids).select_related("validation").order_by("pk"))


def _finish(cases: Collection[Case]) -> None:
    for case in cases:
        case.follow()
    save_changed([(case.request, case.stored[0]) for case in cases])
    save_changed([(case.validation, case.stored[1]) for case in cases])
    tell_requesters(
        (case.work.item, case.request, stage) for case in cases if (stage := stage_of(case.request)) != case.stood_at
    )
    chores.arrange(
        Settings.current(),
        {case.request.pk: chores_of(case.request, case.role) for case in cases},
        moved=[case.request.pk for case in cases if case.role != case.started_in],
    )
