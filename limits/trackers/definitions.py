from typing import Any

from django.template.loader import render_to_string

from limits import wording
from limits.actions.proposals import decided, guard
from limits.models import CubeRight
from limits.models.limits import PROPOSALS
from limits.queries import proposals
from limits.queries.proposals import APPROVED, PENDING, REJECTED, WITHDRAWN
from tracker.common.errors import Conflict
from tracker.public.items import Access, Blueprint, Stage, Step, granted
from tracker.public.models import Item


def _panel(access: Access, item: Item) -> str:
    proposal = proposals.of_item(item)
    context: dict[str, Any] = {
        "proposal": proposal,
        "limit_id": proposal.outcome_id,
        "lines": wording.compare(proposal.terms_before, proposal.terms_after),
        "is_open": item.is_open,
        "is_administrator": access.unrestricted,
    }
    if item.is_open:
        context["approvers"] = proposals.approvers(access, item.audience_id, item.created_by_id)
        granted = access.catalog.given.get((item.audience_id, CubeRight.APPROVE), frozenset())
        context["only_administrators"] = not any(
            person.is_active and person.groups & granted
            for pk, person in access.catalog.people.items()
            if pk != item.created_by_id
        )
        try:
            proposals.check_current(proposal, proposal.limit)
        except Conflict as refusal:
            context["obstacle"] = refusal.detail
    return render_to_string("limits/proposal_panel.html", context)


BLUEPRINTS = [
    Blueprint(
        PROPOSALS,
        "LimitProposals",
        "New limits, changes, retirements and temporary increases. None holds until a second person approves it.",
        [
            Stage(PENDING, "Proposed", "initial"),
            Stage(APPROVED, "Approved", "final"),
            Stage(REJECTED, "Rejected", "final"),
            Stage(WITHDRAWN, "Withdrawn", "final"),
        ],
        [
            Step("Approve", PENDING, APPROVED, four_eyes=True),
            Step("Reject", PENDING, REJECTED, min_comment=3),
            Step("Withdraw", PENDING, WITHDRAWN),
        ],
        display_name="Limit proposals",
        fixed=True,
        guard=guard,
        approvable=lambda access: granted(access, CubeRight.APPROVE),
        moved=decided,
        panel=_panel,
    )
]
