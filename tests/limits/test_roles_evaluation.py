"""What each role gets from the routes of evaluation."""

import pytest

from tests.support.limits_definitions import make_limit
from tests.support.limits_evaluation import stored, tick
from tests.support.surfaces import Case, ask

ROLES = ("anonymous", "nobody", "outsider", "loader", "viewer", "approver", "manager", "root")
READERS = ROLES[4:]
LIST = (401, 200, 200, 200, 200, 200, 200, 200)
ONE = (401, 404, 404, 404, 200, 200, 200, 200)
WORK = (401, 404, 404, 403, 403, 403, 200, 200)
CUBE = {"serverName": "Risk", "cubeName": "Positions"}
TERMS = {"measure": "Exposure", "scope": "Desk=*", "kpi_type": "Greater Than", "values": ["1"]}

CASES = [
    Case("limits-rest:evaluate", "post", WORK, CUBE),
    Case("limits-rest:evaluate-v1", "post", WORK, CUBE),
    Case("api:limit-alerts", "get", LIST, shows="Timbuktu"),
    Case("api:limit-statuses", "get", LIST, shows="Timbuktu"),
    Case("api:limit-status", "get", ONE, shows="Timbuktu"),
    Case("api:limit-history", "get", ONE, shows="Timbuktu"),
    Case("api:limit-contributors", "get", ONE, shows="Timbuktu"),
    Case("api:limit-what-if", "post", ONE, {"limit": "{id}"}, shows="Timbuktu"),
    Case("api:limit-what-if", "post", ONE, {"server": "Risk", "cube": "Positions", **TERMS}, shows="Timbuktu"),
]


@pytest.fixture
def known(risk):
    limit = make_limit(risk.cube)
    tick(risk.cube, Timbuktu=150)
    return {"id": limit.pk}


def test_each_role_gets_what_the_table_says(risk, known):
    for case in CASES:
        for role, status in zip(ROLES, case.statuses, strict=True):
            answer = ask(risk, role, case, known)
            assert answer.status_code == status, (case, role)
            if case.shows:
                assert (case.shows in answer.text) == (role in READERS), (case, role)


def test_a_read_only_token_evaluates_nothing(risk, known):
    assert ask(risk, "root", CASES[0], known, read_only=True).status_code == 403
    assert len(stored("pk")) == 1
