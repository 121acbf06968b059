import pytest

from tests.support.cast import SYSTEM
from tests.support.engine import configure, kinds, refused
from tests.support.evidence import findings
from tests.support.rules import HOUR, route
from tracker.access import Access
from tracker.actions.rules import save_routing_rule
from tracker.actions.upkeep import number_changes
from tracker.common import clock
from tracker.common.errors import Invalid
from tracker.configfile import export
from tracker.models import Item
from tracker.models.rules import RoutingRule, Suppression
from tracker.queries import events, history
from tracker.queries.lists import MAX_ID
from tracker.queries.recipients import Recipients
from tracker.queries.rows import item_row

FILE = """
suppressions:
  - {name: Upgrade, tracker: LateTrade, kind: maintenance, condition: "sym:BP.L", reason: New feed., owner: analysts,
     starts: "2001-03-07 18:00", ends: "2001-03-07T22:00:00Z"}
  - {name: Chatter, tracker: LateTrade, condition: "severity:info", reason: Being tuned., owner: analyst, ends: "%s"}
routing_rules:
  - {name: First, tracker: LateTrade, condition: "payload.qty>5", user: analyst, severity: high, tags: [Big]}
  - {name: Second, tracker: LateTrade, group: analysts}
"""


def routed(cast, **fields):
    row = item_row(cast.item(cast.alert(**fields)), Access(SYSTEM).catalog)
    return row["assignee"], row["severity"], row["tags"]


def test_the_first_rule_decides_assignee_and_severity_and_tags_add_up(cast):
    route(cast, "Large", "payload.qty>1000", assignee_user="supervisor", severity="critical", tags=["Large"])
    london = route(cast, "London", "sym:*.L", assignee_group="analysts", severity="low", tags=["uk", "null"])
    route(cast, "Off", tags=["never"], active=False)
    assert routed(cast, payload={"qty": 5000}) == ("supervisor", "critical", ["large", "null", "uk"])
    assert routed(cast, sym="BP.L") == ("analysts", "low", ["null", "uk"])
    assert routed(cast, sym="SAP.DE") == (None, "medium", [])
    save_routing_rule(cast.supervisor, london.pk, position=0)
    assert routed(cast, sym="AZN.L", payload={"qty": 5000})[:2] == ("analysts", "low")
    assert findings() == []


def test_routing_is_on_the_record_and_tells_the_assignee(cast):
    route(cast, "Mine", assignee_user="analyst", tags=["uk"])
    item_id = cast.alert()
    entry = history.entries(Access(SYSTEM), cast.item(item_id), 1)[0]
    assert entry["description"] == "assigned it to analyst and tagged it uk, by 'Mine'"
    number_changes()
    (event,) = told = events.unsafe_between(0, MAX_ID, clock.now() - HOUR, [])
    assert Recipients(Access(SYSTEM).catalog, told).of(event) == {"assigned": {cast.analyst.user_id}}


def test_a_reissue_is_not_routed_and_does_not_undo_a_lowered_severity(cast):
    route(cast, "Tests", "payload.test:true", severity="info")
    test = {"payload": {"test": True}}
    item_id = cast.send(test, test)[0].item
    assert kinds(item_id) == ["created", "routed", "reissued"]
    assert routed(cast)[1] == "medium"
    assert findings() == []


def test_an_assignee_must_work_the_tracker_and_one_who_no_longer_does_is_passed_over(cast):
    with refused(400, "invalid_assignee"):
        route(cast, "No", assignee_user="auditor")
    with refused(400, "misconfigured", "must set"):
        route(cast, "Idle")
    route(cast, "Mine", assignee_user="analyst", tags=["uk"])
    route(cast, "Ours", assignee_group="analysts")
    configure(cast.user("analyst"), is_active=False)
    assert routed(cast) == ("analysts", "medium", ["uk"])
    assert "analyst may not work" in Item.objects.get(tracker__builtin="system").summary


def test_a_file_sets_rules_and_their_order_and_an_export_repeats_them(cast, apply):
    text = FILE % (clock.now() + HOUR).isoformat()
    assert "+ routing rule First" in apply(text)
    assert apply(text) == []
    assert routed(cast, payload={"qty": 6}) == ("analyst", "high", ["big"])
    assert cast.send({"severity": "info"})[0].outcome == "suppressed"
    exported = export(SYSTEM)
    assert ("Chatter" in exported, "Upgrade" in exported, apply(exported)) == (True, False, [])
    apply("routing_rules: [{name: Second, tracker: LateTrade}, {name: First, tracker: LateTrade}]")
    assert routed(cast, sym="B", payload={"qty": 6}) == ("analysts", "high", ["big"])
    with pytest.raises(Invalid, match=r"0.yaml.*3.*did you mean severity"):
        apply("routing_rules:\n  - {name: First, tracker: LateTrade,\n     condition: 'sevrity:low'}")
    with pytest.raises(Invalid, match="needs reason and owner and ends"):
        apply("suppressions: [{name: Endless, tracker: LateTrade}]")


def test_the_admin_makes_rules_through_the_same_checks(cast, submit):
    given = {"tracker": cast.tracker.pk, "name": "Ours", "tags": "UK,big"}
    assert "did you mean severity" in submit(RoutingRule, given | {"condition": "sevrity:low"}).text
    assert submit(RoutingRule, given).status_code == 302
    assert routed(cast)[2] == ["big", "uk"]
    ends = {"ends_at_0": (clock.now() + 48 * HOUR).date(), "ends_at_1": "09:00"}
    given = {"tracker": cast.tracker.pk, "name": "Quiet", "reason": "Upgrade.", "owner_user": cast.analyst.user_id}
    assert submit(Suppression, given | ends).status_code == 302
    assert cast.send({})[0].outcome == "suppressed"
