import pytest

from limits.actions.proposals import propose_limit
from limits.models import Limit
from tests.support.evidence import findings
from tests.support.jobs import refusals
from tests.support.limits_definitions import WRITTEN
from tracker.actions.bulk import orders

APPROVE = orders.Transition("Approve")


@pytest.fixture
def proposals(risk):
    return [
        propose_limit(
            actor, "Risk", "Positions", WRITTEN | {"name": actor.name, "scope": f"Desk={actor.name}"}, "New."
        ).item_id
        for actor in (risk.head, risk.manager)
    ]


def test_a_job_approves_only_what_its_user_could_approve_alone(risk, proposals):
    assert set(refusals(risk.manager, APPROVE, proposals)) == set(proposals)
    assert refusals(risk.approver, orders.Transition("Withdraw"), proposals) == dict.fromkeys(proposals, "forbidden")
    assert refusals(risk.head, APPROVE, proposals) == {proposals[0]: "four_eyes"}
    assert Limit.objects.get().terms.name == "manager"
    assert findings() == []


def test_a_job_snoozes_no_proposal(risk, proposals):
    assert set(refusals(risk.root, orders.Snooze(until_alert=True), proposals).values()) == {"cannot_be_hidden"}
