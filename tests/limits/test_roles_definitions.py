"""What each role gets from the routes that define limits."""

import pytest
from django.db import transaction

from limits.actions.proposals import propose_change
from tests.support.limits_definitions import WRITTEN, make_limit
from tests.support.surfaces import Case, File, ask, give_tokens

SECRET = "Zanzibar"
ROLES = ("anonymous", "nobody", "outsider", "loader", "viewer", "manager", "approver", "root")
READERS = ROLES[4:]
SHEET = {"file": File("limits.csv", f"server,cube,name,value\nRisk,Positions,{SECRET},5\n".encode())}
INCREASE = {"start_date": "2020-01-01", "end_date": "2090-01-01"}
CUBE = "server=Risk&cube=Positions"


def listing(anonymous):
    return (anonymous, *[200] * 7)


def reading(anonymous):
    return (anonymous, 404, 404, 404, 200, 200, 200, 200)


def proposing(anonymous, done, loader=404):
    return (anonymous, 404, 404, loader, 403, done, 403, done)


def approving(anonymous, done):
    return (anonymous, 404, 404, 404, 403, 403, done, done)


CASES = [
    Case("limits:limits", "get", listing(302), shows=SECRET),
    Case("limits:download-limits", "get", listing(302), shows=SECRET, query="kind=csv"),
    Case("limits:limit", "get", reading(302), shows=SECRET),
    Case("limits:new-limit", "get", proposing(302, 200, 403), query=CUBE),
    Case("limits:new-limit", "post", proposing(302, 302, 403), WRITTEN | {"value": "1"}, query=CUBE),
    Case("limits:change-limit", "get", proposing(302, 200)),
    Case("limits:change-limit", "post", proposing(302, 302), WRITTEN | {"value": "1"}),
    Case("limits:increase-limit", "post", proposing(302, 302), INCREASE | {"value": "200"}),
    Case("limits:retire-limit", "post", proposing(302, 302), {"reason": "Gone."}),
    Case("limits:upload-limits", "post", (302, 403, 400, 403, 403, 200, 403, 200), SHEET),
    Case("limits:schedule-limit", "post", approving(302, 302)),
    Case("limits:unschedule-limit", "post", approving(302, 302)),
    Case("api:limits", "get", listing(401), shows=SECRET),
    Case("api:limits", "post", proposing(401, 201, 403), {"server": "Risk", "cube": "Positions", **WRITTEN}),
    Case("api:limit", "get", reading(401), shows=SECRET),
    Case("api:limit-versions", "get", reading(401), shows=SECRET),
    Case("api:limit-change", "post", proposing(401, 201), {"values": ["1"]}),
    Case("api:limit-increase", "post", proposing(401, 201), INCREASE | {"values": ["200"]}),
    Case("api:limit-retire", "post", proposing(401, 201), {"reason": "Gone."}),
    Case("api:limit-schedule", "post", approving(401, 200)),
    Case("api:limit-schedule", "delete", approving(401, 200)),
    Case("api:limit-sheet", "get", listing(401), shows=SECRET),
    Case("api:limit-sheet", "post", (401, 403, 400, 403, 403, 201, 403, 201), SHEET),
    Case("api:limit-proposals", "get", listing(401), shows=SECRET),
    Case("api:limit-proposal", "get", reading(401), shows=SECRET),
    Case("limits-rest:unschedule", "post", approving(401, 200), {"limitsName": SECRET}),
    Case("limits-rest:unschedule-v1", "post", approving(401, 200), {"limitsName": SECRET}),
]


@pytest.fixture
def call(risk):
    limit = make_limit(risk.cube, name=SECRET)
    proposal = propose_change(risk.manager, limit.pk, "change", {"values": 7})
    give_tokens(risk, ROLES)

    def undone(role, case, **options):
        with transaction.atomic():
            known = {"id": proposal.pk if case.route == "api:limit-proposal" else limit.pk}
            answer = ask(risk, role, case, known, **options)
            transaction.set_rollback(True)
        return answer

    return undone


def test_each_role_gets_what_its_grants_allow(call):
    for case in CASES:
        answers = [call(role, case) for role in ROLES]
        assert tuple(each.status_code for each in answers) == case.statuses, case
        if case.shows:
            seeing = [role for role, each in zip(ROLES, answers, strict=True) if case.shows.encode() in each.getvalue()]
            assert tuple(seeing) == READERS, case


def test_a_read_only_token_changes_nothing(call):
    for case in CASES:
        if case.method != "get" and not case.route.startswith("limits:"):
            assert call("root", case, read_only=True).status_code == 403, case
