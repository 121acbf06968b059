from limits.models.cubes import Cube, CubeGrant, CubeRight, Measure
from limits.models.evaluations import Episode, Evaluation, Fault, LimitAlert, Reading, Tick
from limits.models.facts import Arrival, CubeDate, Load, Part, Supply
from limits.models.limits import Declaration, Limit, LimitVersion, Proposal
from limits.models.rates import Rate

__all__ = [
    "Arrival",
    "Cube",
    "CubeDate",
    "CubeGrant",
    "CubeRight",
    "Declaration",
    "Episode",
    "Evaluation",
    "Fault",
    "Limit",
    "LimitAlert",
    "LimitVersion",
    "Load",
    "Measure",
    "Part",
    "Proposal",
    "Rate",
    "Reading",
    "Supply",
    "Tick",
]
