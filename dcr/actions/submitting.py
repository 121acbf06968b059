"""Submit: each request goes to the vendor once, whatever fails in between."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from dcr.actions import chores
from dcr.actions.cases import Case, holding_cases, mark_sent
from dcr.actions.exceptions import after_failure
from dcr.failure import Failure
from dcr.hubs.protocol import VendorId
from dcr.models import Chore, Request, Settings, Validation
from dcr.stages import Role
from dcr.vendor.protocol import Receipt, Submission, Vendor
from tracker.common import clock
from tracker.common.actor import Actor

SUBMIT = Actor.system("submit")
BATCH = 40
SENDERS = 8

ARRIVED = Receipt(True, "SUCCESS")


def submit_batch() -> int:
    """Send some of the requests that are due, and return how many were tried."""
    with chores.alone(chores.Lock.SUBMIT) as alone:
        if not alone or not (tries := chores.claim(Chore.Kind.SUBMIT, BATCH)):
            return 0
        settings = Settings.current()
        with holding_cases(SUBMIT, tries) as cases:
            queued = [case.request for case in cases.values() if case.role == Role.QUEUED]
            doubtful = [request for request in queued if request.validation.attempted]
            for request in queued:
                request.validation.attempted = True
        vendor = settings.vendor()
        results = _send(vendor, queued, doubtful) if vendor else dict.fromkeys(queued, ARRIVED)
        with holding_cases(SUBMIT, [request.pk for request in results]) as cases:
            for request, result in results.items():
                _record(cases[request.pk], result)
        if failures := {each.pk: got for each, got in results.items() if isinstance(got, Failure) and got.retry}:
            gravest = max(failures.values(), key=lambda failure: failure.after.total_seconds() if failure.after else 0)
            after_failure(settings, "vendor", gravest, max(tries[pk] for pk in failures))
        return len(tries)


def _send(vendor: Vendor, requests: Sequence[Request], doubtful: Sequence[Request]) -> dict[Request, Receipt | Failure]:
    """The `doubtful` were attempted before, and are sent again only if the vendor says that it never got them."""
    results: dict[Request, Receipt | Failure] = {}
    if doubtful:
        try:
            known = {answer.client_id for answer in vendor.trace([request.client_id for request in doubtful])}
            results |= {request: ARRIVED for request in doubtful if request.client_id in known}
        except Failure as failure:
            results |= dict.fromkeys(requests if failure.after else doubtful, failure)
    unsent = [request for request in requests if request not in results]
    with ThreadPoolExecutor(SENDERS, thread_name_prefix="submit") as senders:
        return results | dict(zip(unsent, senders.map(partial(_send_one, vendor, []), unsent), strict=True))


def _send_one(vendor: Vendor, pleas: list[Failure], request: Request) -> Receipt | Failure:
    """`pleas` gathers the batch's answers that ask for a pause."""
    if pleas:
        return pleas[0]
    ids = [VendorId(*each) for each in request.source_ids]
    try:
        return vendor.submit(
            Submission(request.client_id, request.proposal, request.requested_at, ids, request.comment)
        )
    except Failure as failure:
        if failure.after and failure.retry:
            pleas.append(failure)
        return failure


def _record(case: Case, result: Receipt | Failure) -> None:
    request, validation = case.request, case.validation
    if validation.sent_at:
        return
    if isinstance(result, Receipt) and result.success:
        mark_sent(request, result.status)
        request.problem = request.problem if request.stuck else ""
        case.note(f"sent it to the vendor as {request.client_id}")
    elif request.is_open and not request.approved_by:
        if isinstance(result, Receipt):
            result = Failure(f"The vendor turned it down with {result.status}. {result.errors}".strip(), retry=False)
        validation.status, validation.sys_updt_dt = Validation.State.FAILED, clock.now()
        case.hinder(result.detail, for_good=not result.retry)
