from django.db.models import Q

from limits.actions.faults import CLEARED
from limits.models import CubeRight
from limits.models.evaluations import BREACHES, FAULTS
from limits.trackers import panels
from tracker.public.items import Access, Blueprint, Move, Stage, Step, granted

REASONS = ["Position reduced", "Limit changed", "Excess accepted", "Data error", "No action needed"]


def _reviewing(move: Move) -> None:
    """An approver works the cube's items only so as to decide on proposals."""
    move.access.require(CubeRight.WORK, move.item.audience_id, "review this cube's limits")


def _reviewable(access: Access) -> Q:
    return granted(access, CubeRight.WORK)


BLUEPRINTS = [
    Blueprint(
        BREACHES,
        "LimitBreaches",
        "Breaches and warnings, one for each limit and member. Recovery is recorded, and a person closes each.",
        [
            Stage("open", "Open", "initial"),
            Stage("review", "Under review"),
            Stage("recovered", "Recovered"),
            Stage("closed", "Closed", "final", REASONS),
        ],
        [
            Step("Review", "open", "review"),
            *(Step("Close", source, "closed", min_comment=10) for source in ("open", "review", "recovered")),
        ],
        display_name="Limit breaches",
        reopens=True,
        guard=_reviewing,
        approvable=_reviewable,
        panel=panels.of_breach,
    ),
    Blueprint(
        FAULTS,
        "LimitFaults",
        "What keeps a limit from being known: late data, a failed evaluation, an empty scope, a missing rate, expiry.",
        [Stage("open", "Open", "initial"), Stage("closed", "Closed", "final", [CLEARED, "Accepted"])],
        [Step("Close", "open", "closed", min_comment=10)],
        display_name="Limit faults",
        reopens=True,
        guard=_reviewing,
        approvable=_reviewable,
        panel=panels.of_fault,
    ),
]
