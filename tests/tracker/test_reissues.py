import pytest

from tests.support.cast import SYSTEM
from tests.support.engine import chain_is_whole, configure, found, kinds, queue, refused
from tracker.actions.creation import create_item
from tracker.actions.editing import edit_payload
from tracker.actions.transitions import make_transition
from tracker.models import Severity


def reopen(cast, item_id):
    make_transition(cast.supervisor, item_id, "Reopen")


def test_without_reissues_every_alert_makes_an_item(cast):
    configure(cast.tracker, reissues=False)
    assert len({result.item for result in cast.send({}, {})} | {cast.alert()}) == 3


def test_an_alert_is_a_reissue_only_if_sym_and_alertkey_both_match(cast):
    first = cast.alert(sym="A", alertkey="B")
    others = [{"sym": "A"}, {"sym": "AB"}, {"sym": "a", "alertkey": "B"}, {"sym": "A", "alertkey": "B "}]
    assert {result.outcome for result in cast.send(*others)} == {"created"}
    assert cast.send({"sym": "A", "alertkey": "B"}) == [("reissued", first, None)]
    assert cast.item(first).issue_count == 2


def test_an_absent_alertkey_is_the_empty_one(cast):
    assert cast.alert() == cast.alert(alertkey="") == cast.alert(alertkey=None)


@pytest.mark.parametrize("together", [True, False])
def test_severity_rises_and_never_falls(cast, together):
    alerts = [{"severity": name} for name in ("low", "high", "info", "high")]
    results = cast.send(*alerts) if together else [cast.send(alert)[0] for alert in alerts]
    item = cast.item(results[0].item)
    assert (item.severity, item.issue_count, item.version, item.revision) == (Severity.HIGH, 4, 2, 5)
    assert kinds(item.pk) == ["created", "reissued", "severity_raised", "reissued", "reissued"]
    assert chain_is_whole(item.pk)


def test_a_noisy_item_can_be_moved_on_the_version_that_was_read(cast):
    item_id = cast.alert()
    cast.send({}, {}, {})
    assert (cast.item(item_id).version, cast.item(item_id).revision) == (1, 4)
    assert make_transition(cast.analyst, item_id, "Investigate", version=1).version == 2


def test_a_reissue_leaves_the_item_where_and_with_whom_it_is(cast):
    before = make_transition(cast.analyst, cast.alert(), "Investigate")
    after = cast.item(cast.alert())
    assert (after.queue, after.entered_at, after.assignee_user) == (before.queue, before.entered_at, before.moved_by)
    assert after.last_alert_at > before.last_alert_at


@pytest.mark.parametrize("together", [True, False])
@pytest.mark.parametrize(("use_reissue_data", "shown"), [(False, "first"), (True, "second")])
def test_a_reissue_replaces_the_data_only_where_the_tracker_says_so(cast, use_reissue_data, shown, together):
    configure(cast.tracker, use_reissue_data=use_reissue_data)
    alerts = [{"summary": word, "payload": {word: 1}} for word in ("first", "second")]
    results = cast.send(*alerts) if together else [cast.send(alert)[0] for alert in alerts]
    item = cast.item(results[0].item)
    assert (item.summary, item.current_payload) == (shown, {shown: 1})
    assert found(cast.analyst, q=shown) == [item.pk]


def test_edits_survive_a_reissue_that_replaces_the_data(cast):
    configure(cast.tracker, use_reissue_data=True)
    item_id = cast.alert(payload={"qty": 1, "desk": "A", "venue": "X"})
    edit_payload(cast.analyst, item_id, {"qty": 5, "desk": None})
    cast.alert(payload={"qty": 2, "desk": "B", "venue": "Y", "note": None})
    assert cast.item(item_id).current_payload == {"qty": 5, "venue": "Y", "note": None}


def test_an_edit_that_changes_nothing_is_not_recorded(cast):
    item_id = cast.alert(payload={"qty": 1})
    assert edit_payload(cast.analyst, item_id, {"qty": 1, "absent": None}).revision == 1
    assert edit_payload(cast.analyst, item_id, {"qty": True}).version == 2


def test_a_closed_item_is_not_edited(cast):
    item = cast.close(cast.alert())
    with refused(409, "item_closed"):
        edit_payload(cast.analyst, item.pk, {"qty": 1})


def test_an_alert_after_closing_makes_a_new_item(cast):
    closed = cast.close(cast.alert())
    assert cast.alert() > closed.pk
    assert cast.item(closed.pk).revision == closed.revision


def test_a_persisted_key_reopens_its_closed_item_once(cast):
    configure(cast.tracker, persist_reissues=True)
    item_id = cast.close(cast.alert()).pk
    assert cast.send({}, {}) == [("reopened", item_id, None), ("reissued", item_id, None)]
    item = cast.item(item_id)
    assert (item.queue.name, item.is_open, item.resolution, item.issue_count) == ("Investigating", True, None, 3)
    assert kinds(item_id)[-3:] == ["reopened", "reissued", "reissued"]
    assert chain_is_whole(item_id)


def test_a_resend_reopens_nothing(cast):
    configure(cast.tracker, persist_reissues=True)
    item_id = cast.close(cast.alert(id="a")).pk
    assert cast.send({"id": "a"}) == [("resent", item_id, None)]
    assert not cast.item(item_id).is_open


def test_a_persisted_key_makes_a_new_item_where_the_queue_never_reopens(cast):
    configure(cast.tracker, persist_reissues=True)
    configure(queue("Closed"), reopen="never")
    closed = cast.close(cast.alert()).pk
    assert [result.outcome for result in cast.send({}, {})] == ["created", "reissued"]
    assert not cast.item(closed).is_open


def test_turning_persistence_off_leaves_closed_items_closed(cast):
    configure(cast.tracker, persist_reissues=True)
    closed = cast.close(cast.alert()).pk
    configure(cast.tracker, persist_reissues=False)
    assert cast.alert() > closed


def test_a_reopened_item_takes_reissues_again(cast):
    item_id = cast.close(cast.alert()).pk
    reopen(cast, item_id)
    assert cast.alert() == item_id


def test_an_old_item_reopened_beside_a_newer_one_takes_reissues_only_once_that_closes(cast):
    old = cast.close(cast.alert()).pk
    newer = cast.alert()
    reopen(cast, old)
    assert cast.alert() == newer
    cast.close(newer)
    assert cast.alert() == old
    reopen(cast, newer)
    assert cast.alert() == newer


def test_an_old_item_that_closes_again_inherits_nothing(cast):
    old = cast.close(cast.alert()).pk
    newer = cast.alert()
    reopen(cast, old)
    cast.close(old)
    cast.close(newer)
    assert cast.alert() > newer


def test_turning_reissues_on_gives_each_key_to_its_newest_open_item(cast):
    configure(cast.tracker, reissues=False)
    oldest, middle, newest, other = (result.item for result in cast.send({}, {}, {}, {"sym": "BP.L"}))
    cast.close(newest)
    configure(cast.tracker, reissues=True)
    assert (cast.alert(), cast.alert(sym="BP.L")) == (middle, other)
    cast.close(middle)
    assert cast.alert() == oldest


@pytest.mark.parametrize("by_the_product", [False, True])
def test_an_item_made_without_an_alert_never_takes_reissues(cast, by_the_product):
    configure(cast.tracker, reissues=False)
    made = create_item(SYSTEM if by_the_product else cast.analyst, "LateTrade", "By hand", sym="VOD.L")
    configure(cast.tracker, reissues=True)
    assert made.last_alert_at is None
    assert cast.alert() != made.pk
