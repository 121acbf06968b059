"""A correction of an open request is held until that request is withdrawn, so that no steward ends one alone."""

from collections.abc import Iterable

from dcr.actions.cases import Case, holding_cases, send_without_vendor
from dcr.models import Request, Settings, Status
from dcr.models.requests import WITHDRAWN
from dcr.stages import Role
from tracker.common.actor import Actor
from tracker.public.items import advance


def propose(case: Case, correction: Request) -> None:
    """`correction` has been entered as held."""
    case.note(f"proposed to replace it with the correction #{correction.pk}", replaced_by=correction.pk)
    advance(case.work, Role.TO_WITHDRAW)
    with holding_cases(case.work.actor, [correction.pk]) as cases:
        cases[correction.pk].note(f"asked for this once a second steward confirms the withdrawal of #{case.request.pk}")


def resolve(actor: Actor, settings: Settings, cases: Iterable[Case], decider: str) -> list[int]:
    """The withdrawal of `cases` was proposed. Release or end the corrections of those that have moved on since.

    Returns the corrections.
    """
    moved_on = {case.request.pk: case.request for case in cases if case.role != Role.TO_WITHDRAW}
    held = dict(Request.objects.filter(replaces__in=moved_on, held=True).values_list("pk", "replaces"))
    with holding_cases(actor, held) as corrections:
        for pk, case in corrections.items():
            old, request = moved_on[held[pk]], case.request
            request.held = False
            if old.status == Status.REJECTED:
                case.note(f"let it go ahead, since #{old.pk} has closed")
                send_without_vendor(settings, request)
            else:
                case.note(f"ended it, since #{old.pk} has not been withdrawn")
                request.replaces_id = None
                case.reject(WITHDRAWN, decider)
    return list(held)
