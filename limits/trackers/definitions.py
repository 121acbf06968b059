from limits.actions.proposals import decided, guard
from limits.models.limits import PROPOSALS
from limits.queries.proposals import APPROVED, PENDING, REJECTED, WITHDRAWN
from tracker.public.items import Blueprint, Stage, Step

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
            Step("Reject", PENDING, REJECTED, min_comment=1),
            Step("Withdraw", PENDING, WITHDRAWN),
        ],
        display_name="Limit proposals",
        fixed=True,
        guard=guard,
        moved=decided,
    )
]
