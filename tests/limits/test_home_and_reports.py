"""Items on built-in trackers reach Home and the reports through their cube."""

from limits.actions.proposals import propose_change
from tests.support.limits_definitions import make_limit
from tests.support.limits_evaluation import tick
from tests.support.surfaces import signed_in
from tracker.actions.tallying import catch_up


def test_a_cubes_people_get_its_breaches_and_proposals_and_others_get_none(risk):
    limit = make_limit(risk.cube)
    tick(risk.cube, Rates=150)
    propose_change(risk.manager, limit.pk, "change", {"values": 7})
    catch_up()

    def seen(role):
        client = signed_in(risk, role)
        needs = {each["name"] for each in client.get("/api/v1/home/").json()["needs"] if each["count"]}
        backlog = client.get("/api/v1/reports/backlog/").json()["rows"]
        return needs - {"urgent"}, sum(row["counts"]["open"]["count"] for row in backlog)

    assert seen("manager") == ({"limit-breaches", "limit-proposals"}, 2)
    assert seen("approver") == ({"limit-breaches", "limit-proposals", "approval"}, 2)
    assert seen("viewer") == (set(), 2)
    assert seen("outsider") == (set(), 0)
