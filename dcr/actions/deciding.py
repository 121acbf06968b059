"""What stewards decide, by the built-in transitions of a request's item."""

from django.db.models import Exists, OuterRef, Q

from dcr.actions import corrections
from dcr.actions.cases import holding_cases
from dcr.actions.settling import settle_now
from dcr.models import Decider, Request, Settings
from dcr.models.requests import BY_STEWARDS, REPLACED, WITHDRAWN
from dcr.stages import PROPOSED, Role
from tracker.common.actor import Actor
from tracker.common.errors import Forbidden
from tracker.public.items import Access, Move

STEWARDS = Actor.system("dcr")


def guard(move: Move) -> None:
    """The engine's four-eyes rule keeps out whoever raised the item or made the proposal. This closes the rest."""
    actor = move.access.actor
    if actor.is_system:
        raise Forbidden("Only a steward moves a request.", code="four_eyes")
    deciding = move.transition and move.transition.four_eyes
    if deciding and Request.objects.filter(pk=move.item.pk, requester=actor.name).exists():
        raise Forbidden("This needs a second person: you asked for this change.", code="four_eyes")


def approvable(access: Access) -> Q:
    return ~Q(Exists(Request.objects.filter(pk=OuterRef("pk"), requester=access.actor.name)))


def moved(move: Move) -> None:
    target, steward = move.target.role, move.access.actor.name
    with holding_cases(STEWARDS, [move.item.pk]) as cases:
        case = cases[move.item.pk]
        request = case.request
        if target == Role.APPLYING:
            request.overruled = request.overruled | {each.attribute: each.now for each in request.conflicts}
            request.clashes = []
            # What the vendor has validated stays validated when stewards clear its way.
            case.approve(Decider(request.approved_by or Decider.STEWARDS), steward)
        elif target == Role.REJECTED:
            case.reject(BY_STEWARDS, steward)
        elif target == Role.WITHDRAWN:
            case.reject(REPLACED if Request.objects.filter(replaces=request).exists() else WITHDRAWN, steward)
        elif target not in PROPOSED and move.source.role == Role.STUCK:
            request.problem, request.stuck = "", False
    settings = Settings.current()
    settle_now(settings, [request.pk, *corrections.resolve(STEWARDS, settings, [case], steward)])
