"""What each role gets from the board, the figures' pages and their downloads."""

from limits.actions.proposals import propose_change
from limits.models import LimitAlert
from tests.support.limits_definitions import make_limit
from tests.support.limits_evaluation import tick
from tests.support.surfaces import Case, ask

ROLES = ("anonymous", "nobody", "outsider", "loader", "viewer", "approver", "manager", "root")
READERS = ROLES[4:]
LIST = (200, 200, 200, 200, 200, 200, 200)
ONE = (404, 404, 404, 200, 200, 200, 200)
SECRET = "Timbuktu"
TRIED = {"try": "", "measure": "Exposure", "scope": "Desk=*", "kpi_type": "Greater Than", "value": "1"}


def _reading(route, statuses, query=""):
    return Case(route, "get", (401 if route.startswith("api:") else 302, *statuses), shows=SECRET, query=query)


CASES = [
    *(_reading(route, LIST) for route in ("limits:home", "limits:alerts", "api:limit-board")),
    *(_reading(f"limits:{name}", ONE) for name in ("limit-history", "limit-contributors", "alert", "proposal-trial")),
    *(_reading(f"limits:download-{name}", LIST, "kind=csv") for name in ("board", "alerts")),
    *(_reading(f"limits:download-{name}", ONE, "kind=csv") for name in ("history", "contributors")),
    *(_reading(f"api:limit-{name}-sheet", LIST) for name in ("board", "alert")),
    *(_reading(f"api:limit-{name}-sheet", ONE) for name in ("history", "contributor")),
    Case("limits:evaluate-cube", "post", (302, 404, 404, 403, 403, 403, 302, 302)),
    Case("limits:evaluate-limit", "post", (302, 404, 404, 404, 403, 403, 302, 302)),
    Case(
        "limits:new-limit", "post", (302, 404, 404, 403, 403, 403, 200, 200), TRIED, query="server=Risk&cube=Positions"
    ),
]


def test_each_role_gets_what_the_table_says(risk):
    limit = make_limit(risk.cube)
    tick(risk.cube, **{SECRET: 150})
    proposal = propose_change(risk.manager, limit.pk, "change", {"values": 7})
    ids = {"limits:alert": LimitAlert.objects.get().pk, "limits:proposal-trial": proposal.pk}

    for case in CASES:
        known = {"id": ids.get(case.route, limit.pk), "server": "Risk", "name": "Positions"}
        for role, status in zip(ROLES, case.statuses, strict=True):
            answer = ask(risk, role, case, known)
            assert answer.status_code == status, (case, role)
            if case.shows:
                assert (SECRET.encode() in answer.getvalue()) == (role in READERS), (case, role)
