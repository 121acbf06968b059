import pytest

from tests.support.cast import SYSTEM
from tests.support.engine import configure, found, kinds, refused, transition
from tests.support.evidence import findings
from tests.support.rules import HOUR, hours_later
from tests.support.surfaces import signed_in
from tracker.access import Access
from tracker.actions.creation import create_item
from tracker.actions.overdue import mark_overdue
from tracker.actions.snoozing import snooze, wake, wake_due
from tracker.actions.tagging import tag
from tracker.actions.transitions import make_transition
from tracker.actions.upkeep import fold_counts
from tracker.common import clock
from tracker.models import Item
from tracker.queries import history, lists
from tracker.queries.filters import ItemFilter


def last_entry(cast, item_id):
    return history.entries(Access(SYSTEM), cast.item(item_id), 1)[0]


def awake(cast):
    """The list, which its count must agree with."""
    listed = found(cast.analyst, snoozed="false")
    assert lists.counted(Access(cast.analyst), ItemFilter(snoozed="false"), 0, lists.Counts())[1] == (len(listed), True)
    return listed


def after(hours, sweep):
    with hours_later(hours):
        sweep(SYSTEM)


def needs_approval_now(cast, item_id):
    configure(transition("Investigate"), four_eyes=True)
    wake_due(SYSTEM)


WAKERS = {
    "hand": lambda cast, item_id: wake(cast.analyst, item_id),
    "time": lambda cast, item_id: after(11, wake_due),
    "severity": lambda cast, item_id: cast.alert(severity="high"),
    "move": lambda cast, item_id: make_transition(cast.analyst, item_id, "Investigate", comment="Looking."),
    "overdue": lambda cast, item_id: after(5, mark_overdue),
    "approval": needs_approval_now,
}


@pytest.mark.parametrize("cause", WAKERS)
def test_a_timed_snooze_outlasts_reissues_but_nothing_urgent(cast, cause):
    item_id = cast.alert()
    snooze(cast.analyst, item_id, until=clock.now() + 10 * HOUR)
    cast.alert()
    wake_due(SYSTEM)
    fold_counts()
    assert awake(cast) == []

    WAKERS[cause](cast, item_id)

    assert awake(cast) == [item_id]
    assert last_entry(cast, item_id)["data"]["cause"] == cause
    assert cast.item(item_id).snoozed_until is None
    assert findings() == []


def test_the_next_alert_wakes_an_item_once_and_a_resend_does_not(cast):
    item_id = cast.alert(id="1")
    snooze(cast.analyst, item_id, until=clock.now() + HOUR, until_alert=True)
    cast.send({"id": "1"})
    assert awake(cast) == []
    cast.send({}, {})
    assert awake(cast) == [item_id]
    assert kinds(item_id) == ["created", "snoozed", "reissued", "woken", "reissued"]
    assert findings() == []


def test_an_item_that_is_moved_to_an_approval_wakes_and_cannot_be_snoozed_there(cast):
    item_id = cast.alert()
    make_transition(cast.analyst, item_id, "Investigate")
    snooze(cast.analyst, item_id, until_alert=True)
    make_transition(cast.analyst, item_id, "Escalate")
    assert awake(cast) == [item_id]
    with refused(409, "cannot_be_hidden", "approval"):
        snooze(cast.admin, item_id, until_alert=True)


def test_snoozes_that_are_refused(cast):
    item_id, closed = cast.alert(), cast.close(cast.alert(sym="BP.L")).pk
    cast.send({"severity": "dire"})
    with refused(409, "cannot_be_hidden", "built in"):
        snooze(cast.admin, Item.objects.get(tracker__builtin="system").pk, until_alert=True)
    with refused(409, "item_closed"):
        snooze(cast.analyst, closed, until_alert=True)
    with refused(409, "takes_no_alerts"):
        snooze(cast.analyst, create_item(cast.analyst, "LateTrade", "By hand").pk, until_alert=True)
    for until in (None, clock.now() - HOUR, clock.now() + 9000 * HOUR):
        with refused(400, "invalid_snooze"):
            snooze(cast.analyst, item_id, until=until)


def test_tags_are_lower_case_in_any_script_and_on_the_record(cast):
    item_id = cast.alert()
    tag(cast.analyst, item_id, add=["VIP", "हिंदी", "desk:etf"])
    tag(cast.analyst, item_id, add=["vip"])
    assert tag(cast.analyst, item_id, remove=["Desk:ETF"]).tags == ["vip", "हिंदी"]
    assert kinds(item_id) == ["created", "tagged", "tagged"]
    assert found(cast.auditor, tag="vip") == [item_id]
    for bad in ("", "two words", 'a"b', "x" * 51, "\0"):
        with refused(400, "invalid_tag"):
            tag(cast.analyst, item_id, add=[bad])
    with refused(400, "too_many_tags"):
        tag(cast.analyst, item_id, add=[f"t{n}" for n in range(19)])
    assert findings() == []


def test_the_open_item_snoozes_until_a_typed_time_and_refuses_a_missing_one(cast):
    url, client = f"/items/{cast.alert()}/", signed_in(cast, "analyst")
    day = (clock.now() + 72 * HOUR).date()
    assert client.post(url, {"snooze": "", "snooze_for": "time", "snooze_until": ""}).status_code == 400
    shown = client.post(url, {"snooze": "", "snooze_for": "time", "snooze_until": f"{day}T09:30"}).text
    assert "Snoozed until <time" in shown
    assert f"{day}T09:30:00" in shown
