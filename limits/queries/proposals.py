"""Proposals: who sees them, who can approve them, and whether they still can be."""

from django.db.models import QuerySet

from limits import drafting
from limits.models import Cube, CubeRight, Limit, Proposal
from limits.models.limits import PROPOSALS
from limits.queries.fitting import Namesakes, check_fit
from tracker.common.errors import Conflict, Invalid, NotFound
from tracker.public.items import Access, users_holding
from tracker.public.models import Item

STATES = PENDING, APPROVED, REJECTED, WITHDRAWN = "pending", "approved", "rejected", "withdrawn"
"""The roles of the tracker's queues."""


def visible(access: Access) -> QuerySet[Proposal]:
    return Proposal.objects.filter(cube__in=access.visible(Cube)).select_related("cube", "item__queue", "version")


def pending(access: Access) -> QuerySet[Proposal]:
    """By audience and queue, which is how items are indexed."""
    queue = access.catalog.queue_with_role(PROPOSALS, PENDING)
    return visible(access).filter(item__audience__in=access.visible(Cube), item__queue=queue)


def one(access: Access, pk: int) -> Proposal:
    if found := visible(access).filter(pk=pk).first():
        return found
    raise NotFound(f"There is no proposal {pk} that you may see.")


def of_item(item: Item) -> Proposal:
    """For an item that is known to be visible."""
    return Proposal.objects.select_related("cube", "limit", "version").get(item=item)


def tracker_name(access: Access) -> str:
    return access.catalog.builtin[PROPOSALS].name


def may_propose(access: Access) -> list[int]:
    """The ids of the cubes on which the actor may."""
    return [pk for pk in access.visible(Cube) if access.holds(CubeRight.WORK, pk)]


def approvers(access: Access, cube_id: int, proposer_id: int | None) -> list[str]:
    return [name for name, pk in users_holding(access.catalog, CubeRight.APPROVE, cube_id).items() if pk != proposer_id]


def check_current(proposal: Proposal, limit: Limit | None) -> None:
    """Refuse a proposal that the limit, its namesakes, its cube or the calendar have overtaken."""
    after = proposal.terms_after
    if limit and limit.terms != proposal.terms_before:
        raise Conflict(
            f"{limit.name} has changed since this was proposed, and approving would undo that. Propose it afresh.",
            code="proposal_outdated",
        )
    if after.retired:
        return
    try:
        check_fit(proposal.cube, after)
        if proposal.kind == Proposal.Kind.INCREASE:
            drafting.check_increase(after, after.increases[-1])
    except Invalid as refusal:
        raise Conflict(f"This can no longer be approved. {refusal.detail}", code="proposal_outdated") from None
    Namesakes([proposal.cube_id], [after.name]).refuse_overlap(proposal.cube_id, after, limit)
