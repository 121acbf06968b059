from limits.models.evaluations import BREACHES, FAULTS
from limits.models.limits import PROPOSALS
from tracker.public.items import Need, to_work_on

NEEDS = [
    Need("limit-breaches", "Limit breaches", to_work_on(BREACHES), "bad"),
    Need("limit-proposals", "Limit proposals", to_work_on(PROPOSALS), "warn"),
    Need("limit-faults", "Limits that are not known", to_work_on(FAULTS), "unknown"),
]
