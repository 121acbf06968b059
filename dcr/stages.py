"""The roles of the queues that a request's item passes through."""

from enum import StrEnum


class Role(StrEnum):
    QUEUED = "queued"
    SUBMITTED = "submitted"
    REVIEW = "review"
    WAITING = "waiting"
    APPLYING = "applying"
    CONFLICT = "conflict"
    STUCK = "stuck"
    TO_APPROVE = "approval_proposed"
    TO_REJECT = "rejection_proposed"
    TO_WITHDRAW = "withdrawal_proposed"
    HELD = "correction_held"
    APPROVED = "approved"
    REJECTED = "rejected"
    WITHDRAWN = "withdrawn"


PROPOSED = (Role.TO_APPROVE, Role.TO_REJECT, Role.TO_WITHDRAW)
# Not APPLYING: the hub may be taking the request at this very moment.
BY_HAND = (Role.QUEUED, Role.SUBMITTED, Role.WAITING, Role.CONFLICT, Role.STUCK)
CORRECTABLE = (*BY_HAND, Role.REVIEW, Role.REJECTED, Role.WITHDRAWN)
