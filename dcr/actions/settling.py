"""Bringing the hub up to date with requests: it opens, applies or rejects each, and is given its externalInfo.

The built-in hub is called with the items locked, in the same transaction. Any other is called with no lock held.
Then each call is safe to repeat, and no steward can move a request that is being applied.
"""

from collections.abc import Collection
from contextlib import AbstractContextManager, nullcontext, suppress

from dcr import external_info
from dcr.actions import chores
from dcr.actions.cases import Case, append_info, holding_cases, requests_with
from dcr.actions.exceptions import Oddity, after_failure, raise_exceptions
from dcr.actions.waiting import HUB, news_of_ov, take_news
from dcr.decision import validated
from dcr.failure import Failure
from dcr.hubs.protocol import OWN_ID_KIND, Applied, Approval, Conflicted, Hub, Outcome, Refused, VendorId
from dcr.models import Chore, Decider, Request, Settings, Status
from dcr.models.settings import REQUESTS
from dcr.stages import Role
from tracker.public.items import catalog

BATCH = 250
# About an hour. Nobody can move a request that is being applied, so one that always fails must not stay there.
MOST_TRIES = 20


class _Loose:
    """Requests that are locked only while each step is recorded."""

    def __init__(self, ids: Collection[int]) -> None:
        self._ids = ids

    def requests(self) -> list[Request]:
        return requests_with(self._ids)

    def applying(self) -> list[Request]:
        queue = catalog.current().queue_with_role(REQUESTS, Role.APPLYING)
        return requests_with(Request.objects.filter(pk__in=self._ids, item__queue=queue).values_list("pk", flat=True))

    def holding(self, requests: list[Request]) -> AbstractContextManager[dict[int, Case]]:
        return holding_cases(HUB, [request.pk for request in requests])


class _Held:
    """Requests that stay locked throughout, and so are read and written once."""

    def __init__(self, cases: dict[int, Case]) -> None:
        self._cases = cases

    def requests(self) -> list[Request]:
        return [case.request for case in self._cases.values()]

    def applying(self) -> list[Request]:
        for case in self._cases.values():
            case.follow()
        return [case.request for case in self._cases.values() if case.role == Role.APPLYING]

    def holding(self, requests: list[Request]) -> AbstractContextManager[dict[int, Case]]:
        return nullcontext({request.pk: self._cases[request.pk] for request in requests})


def settle_now(settings: Settings, ids: Collection[int]) -> None:
    """Saves waiting for the worker, where the hub is our own."""
    if ids and (hub := settings.hub()).local:
        with holding_cases(HUB, ids) as cases:
            take_news(cases, news_of_ov(settings, {pk: case.request for pk, case in cases.items()}))
            _settle(settings, hub, _Held(cases))


def settle_batch() -> int:
    """Settle some of the requests that are due, and return how many were tried."""
    with chores.alone(chores.Lock.HUB) as alone:
        settings = Settings.current()
        hub = settings.hub()
        if not alone or not (tries := chores.claim(Chore.Kind.HUB, BATCH if hub.local else 1)):
            return 0
        try:
            if hub.local:
                settle_now(settings, tries)
            else:
                _settle(settings, hub, _Loose(tries))
        except Failure as failure:
            with holding_cases(HUB, tries) as cases:
                for pk, case in cases.items():
                    case.hinder(failure.detail, for_good=case.role == Role.APPLYING and tries[pk] >= MOST_TRIES)
            after_failure(settings, "hub", failure, max(tries.values()))
        return len(tries)


def _settle(settings: Settings, hub: Hub, batch: _Loose | _Held) -> None:
    latest = {request.pk: request for request in batch.requests()}
    for request in [each for each in latest.values() if each.is_open and not each.hub_request and not each.stuck]:
        latest[request.pk] = _open(hub, batch, request)
    if approved := [request for request in batch.applying() if request.hub_request]:
        latest |= _apply(settings, hub, batch, approved)
    if owing := [each for each in latest.values() if each.hub_request and (each.unshared or _to_reject(each))]:
        _tell(settings, hub, batch, owing)


def _open(hub: Hub, batch: _Loose | _Held, request: Request) -> Request:
    uri, refusal = "", ""
    try:
        (uri,) = hub.open([request.proposal], by=request.requester)
    except Failure as failure:
        refusal = _lasting(failure)
    with batch.holding([request]) as cases:
        case = cases[request.pk]
        case.request.hub_request = uri
        case.hinder(refusal, for_good=not uri)
    return case.request


def _apply(settings: Settings, hub: Hub, batch: _Loose | _Held, requests: list[Request]) -> dict[int, Request]:
    approvals = [_approval(settings, request) for request in requests]
    try:
        outcomes = hub.apply(approvals)
    except Failure as failure:
        outcomes = [Refused(_lasting(failure))] * len(requests)
    taken = {each: got.entity for each, got in zip(requests, outcomes, strict=True) if isinstance(got, Applied)}
    profiles = hub.profiles(set(taken.values())) if settings.wait_for_ok_ov_before_accept else {}
    duplicates = []
    # The hub has taken them, and a search that it refuses must not keep them open.
    with suppress(Failure):
        duplicates = _duplicates(hub, taken)
    with batch.holding(requests) as cases:
        for request, outcome in zip(requests, outcomes, strict=True):
            profile, own = profiles.get(taken.get(request, "")), _own_id(request)
            _record(cases[request.pk], outcome, profile.ov_uri(own.value if own else "") if profile else "")
        raise_exceptions(settings, duplicates)
    return {pk: case.request for pk, case in cases.items()}


def _approval(settings: Settings, request: Request) -> Approval:
    by_vendor = request.approved_by == Decider.VENDOR
    return Approval(
        request.hub_request,
        request.to_apply,
        request.source,
        settings.covered if by_vendor else (),
        validated(request.validation.response_ids) if by_vendor else (),
        request.decider,
        bool(request.overruled),
    )


def _record(case: Case, outcome: Outcome, ov_uri: str) -> None:
    request = case.request
    match outcome:
        case Applied(entity):
            request.entity, request.hub_closed = entity, True
            by_vendor = request.approved_by == Decider.VENDOR
            append_info(request, external_info.approved(request.type, entity, by_vendor=by_vendor, ov_uri=ov_uri))
            case.note(f"{'created' if request.creates else 'changed'} the profile {entity}")
            case.close(Status.APPROVED)
        case Conflicted(clashes):
            request.clashes, request.problem = [list(each) for each in clashes], ""
            names = ", ".join(each.attribute for each in clashes)
            case.note(f"applied nothing, since the profile has changed since entry: {names}", clashes=request.clashes)
        case Refused(reason):
            case.hinder(reason, for_good=True)


def _own_id(request: Request) -> VendorId | None:
    ids = validated(request.validation.response_ids) if request.approved_by == Decider.VENDOR else []
    return next((each for each in ids if each.kind == OWN_ID_KIND[request.type]), None)


def _duplicates(hub: Hub, taken: dict[Request, str]) -> list[Oddity]:
    """One id of the vendor's is one person or place. People also hold their workplace's id, which is no duplicate."""
    ids = {own: request.type for request in taken if (own := _own_id(request))}
    shared = {own: uris for own, uris in (hub.holders(ids.keys()) if ids else {}).items() if len(uris) > 1}
    profiles = hub.profiles({uri for uris in shared.values() for uri in uris}) if shared else {}
    alike = {
        own: [uri for uri in uris if uri in profiles and profiles[uri].type == ids[own]] for own, uris in shared.items()
    }
    return [
        Oddity(own.value, "duplicate", f"{len(uris)} profiles hold the id {own.value}.", {"profiles": uris[:100]})
        for own, uris in alike.items()
        if len(uris) > 1
    ]


def _to_reject(request: Request) -> bool:
    return request.status == Status.REJECTED and not request.hub_closed


def _tell(settings: Settings, hub: Hub, batch: _Loose | _Held, requests: list[Request]) -> None:
    info = {request.hub_request: request.unshared for request in requests if request.unshared}
    rejected = {request.hub_request for request in requests if _to_reject(request)}
    refusals: dict[str, Refused] = {}
    try:
        hub.merge_external_info(info)
    except Failure as failure:
        refusals |= dict.fromkeys(info, Refused(_lasting(failure)))
    try:
        refusals |= hub.reject(rejected) if rejected else {}
    except Failure as failure:
        refusals |= dict.fromkeys(rejected, Refused(_lasting(failure)))
    with batch.holding(requests) as cases:
        oddities = []
        for request in (case.request for case in cases.values()):
            # More keys may have been appended during the call.
            given = info.get(request.hub_request, {})
            request.unshared = {key: value for key, value in request.unshared.items() if given.get(key) != value}
            request.hub_closed |= request.hub_request in rejected
            if refused := refusals.get(request.hub_request):
                summary = f"The hub could not be brought into line with request {request.pk}. {refused.reason}"
                oddities.append(Oddity(request.client_id, "hub", summary, {"request": request.pk}))
        raise_exceptions(settings, oddities)


def _lasting(failure: Failure) -> str:
    """The cause of a failure that would only happen again. Any other is raised."""
    if failure.retry:
        raise failure
    return failure.detail
