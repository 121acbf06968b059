"""The app's two built-in trackers."""

from datetime import timedelta

from dcr.actions import deciding
from dcr.models.settings import EXCEPTIONS, REQUESTS
from dcr.stages import BY_HAND, PROPOSED, Role
from dcr.trackers import panels
from tracker.public.items import Blueprint, Stage, Step

_HOUR, _DAY = timedelta(hours=1), timedelta(days=1)
_AMBER, _RED = "#b26a00", "#c62828"
_REASON = 5

_REQUESTS = Blueprint(
    REQUESTS,
    "DataChangeRequests",
    "Requests to add or change a healthcare professional or organisation.",
    [
        Stage(Role.QUEUED, "Queued", "initial", ttl=_HOUR),
        Stage(Role.SUBMITTED, "With vendor", ttl=10 * _DAY),
        Stage(Role.REVIEW, "Steward review", ttl=2 * _DAY),
        Stage(Role.WAITING, "Waiting for OV", ttl=5 * _DAY),
        Stage(Role.APPLYING, "Applying", ttl=_HOUR),
        Stage(Role.CONFLICT, "Conflict", color=_RED, ttl=_DAY),
        Stage(Role.STUCK, "Stuck", color=_RED, ttl=_DAY),
        Stage(Role.TO_APPROVE, "Approval proposed", color=_AMBER, ttl=_DAY),
        Stage(Role.TO_REJECT, "Rejection proposed", color=_AMBER, ttl=_DAY),
        Stage(Role.TO_WITHDRAW, "Withdrawal proposed", color=_AMBER, ttl=_DAY),
        Stage(Role.HELD, "Correction held", color=_AMBER, ttl=_DAY),
        Stage(Role.APPROVED, "Approved", "final"),
        Stage(Role.REJECTED, "Rejected", "final"),
        Stage(Role.WITHDRAWN, "Withdrawn", "final"),
    ],
    [
        Step("Approve", Role.REVIEW, Role.APPLYING, four_eyes=True),
        Step("Reject", Role.REVIEW, Role.REJECTED, four_eyes=True, min_comment=_REASON),
        Step("Try again", Role.STUCK, Role.QUEUED),
        *(Step("Propose approval", role, Role.TO_APPROVE, min_comment=_REASON) for role in BY_HAND),
        *(Step("Propose rejection", role, Role.TO_REJECT, min_comment=_REASON) for role in BY_HAND),
        *(Step("Propose withdrawal", role, Role.TO_WITHDRAW, min_comment=_REASON) for role in (*BY_HAND, Role.REVIEW)),
        Step("Confirm approval", Role.TO_APPROVE, Role.APPLYING, four_eyes=True),
        Step("Confirm rejection", Role.TO_REJECT, Role.REJECTED, four_eyes=True),
        Step("Confirm withdrawal", Role.TO_WITHDRAW, Role.WITHDRAWN, four_eyes=True),
        # From Queued, a request goes straight on to where it belongs.
        *(Step("Drop proposal", role, Role.QUEUED) for role in PROPOSED),
    ],
    display_name="Data change requests",
    fixed=True,
    guard=deciding.guard,
    approvable=deciding.approvable,
    moved=deciding.moved,
    panel=panels.of_request,
)

_EXCEPTIONS = Blueprint(
    EXCEPTIONS,
    "DataChangeExceptions",
    "Answers that match no request or contradict a decision, likely duplicates, and a failing vendor or hub.",
    [Stage("open", "Open", "initial", ttl=2 * _DAY), Stage("closed", "Closed", "final")],
    [Step("Close", "open", "closed", min_comment=_REASON)],
    display_name="Data change exceptions",
    reopens=True,
    panel=panels.of_exception,
)

BLUEPRINTS = [_REQUESTS, _EXCEPTIONS]
