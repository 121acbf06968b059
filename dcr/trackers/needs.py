from dcr.models.settings import EXCEPTIONS, REQUESTS
from dcr.stages import PROPOSED, Role
from tracker.public.items import Need, to_work_on

_WITH_A_STEWARD = (Role.REVIEW, Role.CONFLICT, Role.STUCK, Role.HELD, *PROPOSED)

NEEDS = [
    Need("data-changes", "Data changes waiting for a steward", to_work_on(REQUESTS, *_WITH_A_STEWARD), "warn"),
    Need("data-change-exceptions", "Data change exceptions", to_work_on(EXCEPTIONS), "warn"),
]
