from limits.actions.proposals import propose_limit
from tests.support.engine import found
from tests.support.limits_definitions import WRITTEN, approve


def test_a_proposal_awaits_the_approvers_who_did_not_make_it(risk):
    proposal = propose_limit(risk.head, "Risk", "Positions", WRITTEN, "New desk.")
    awaited = [found(actor, approval="me") for actor in (risk.approver, risk.head, risk.manager)]
    assert awaited == [[proposal.item_id], [], []]
    approve(risk.approver, proposal)
    assert found(risk.approver, approval="me") == []
