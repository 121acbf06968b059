import pytest

from tests.support.cast import EXAMPLE, SYSTEM
from tests.support.engine import chain_is_whole, configure, counts_are_true, found, refused
from tracker import catalog
from tracker.actions.configuration import changing
from tracker.actions.creation import create_item
from tracker.actions.ingest import MAX_ALERTS, ingest
from tracker.common.actor import Actor
from tracker.configfile import apply_files
from tracker.models import Alert, Audience, Grant, Item, Queue, Receipt, RejectedAlert, Severity, Tracker
from tracker.queries import history


def outcomes(results):
    return [result.outcome for result in results]


def test_the_cast_is_the_late_trade_example(cast):
    assert apply_files(SYSTEM, [EXAMPLE], dry_run=True) == []


def test_a_bare_alert_becomes_an_open_item_of_medium_severity(cast):
    item = cast.item(cast.alert())
    assert (item.queue.name, item.is_open, item.severity) == ("Open", True, Severity.MEDIUM)
    assert (item.sym, item.alertkey, item.summary, item.current_payload) == ("VOD.L", "", "", {})
    assert (item.issue_count, item.version, item.revision) == (1, 1, 1)


def test_the_specs_name_for_the_tracker_is_accepted(cast):
    assert cast.item(cast.alert(tracker=None, actionTracker="LateTrade")).tracker == cast.tracker


def test_items_are_numbered_in_the_order_of_their_alerts(cast):
    ids = [result.item for result in cast.send(*({"sym": f"S{n}"} for n in range(30)))]
    assert [item.sym for item in Item.objects.order_by("pk")] == [f"S{n}" for n in range(30)]
    assert ids == sorted(ids)


def test_text_that_means_something_to_sql_is_stored_as_it_came(cast):
    configure(cast.tracker, use_reissue_data=True)
    text = "\\N\t'\"{a,b}%s\r\n\\.\n\\u0000 😀 a:* & !b"
    item_id = cast.alert(sym=text, alertkey=text, summary=text, payload={text: text}, id=text)
    assert (cast.item(item_id).summary, cast.item(item_id).current_payload) == (text, {text: text})
    assert cast.alert(sym=text, alertkey=text, summary=text * 2, payload={text: [text]}) == item_id
    item = cast.item(item_id)
    assert (item.sym, item.summary, item.current_payload) == (text, text * 2, {text: [text]})
    assert chain_is_whole(item_id)


def test_the_longest_fields_in_the_widest_letters_fit_their_indexes(cast):
    wide = "".join(chr(0x20000 + n * 7919 % 40_000) for n in range(10_000))
    item_id = cast.alert(sym=wide[:500], alertkey=wide[:4096], summary=wide, id=wide[:1000])
    assert found(cast.analyst, sym=wide[:500], alertkey=wide[:4096]) == [item_id]


def test_every_alert_can_be_read_on_its_item(cast):
    item_id = cast.alert(id=7, summary="First", payload={"qty": 1})
    cast.alert(summary="Second", severity="HIGH", time="2026-03-02T09:00:00+01:00")
    second, first = history.alerts(cast.item(item_id), 10)
    assert (first["id"], first["outcome"], first["sender"], first["payload"]) == ("7", "created", "feed", {"qty": 1})
    assert (second["summary"], second["severity"], second["time"]) == ("Second", "high", "2026-03-02T09:00:00+01:00")


def test_a_resend_changes_nothing_whatever_it_says(cast):
    item_id = cast.alert(id="a")
    before = Item.objects.values().get()
    assert cast.send({"id": "a", "sym": "BP.L", "severity": "critical"}) == [("resent", item_id, None)]
    assert Item.objects.values().get() == before
    assert Alert.objects.count() == 1


def test_a_resend_may_follow_its_original_in_one_list(cast):
    results = cast.send({"id": 1}, {"id": "1"}, {"id": 2})
    assert outcomes(results) == ["created", "resent", "reissued"]
    assert {result.item for result in results} == {Item.objects.get(issue_count=2).pk}


def test_an_empty_id_is_no_id(cast):
    assert outcomes(cast.send({"id": ""}, {"id": ""})) == ["created", "reissued"]


def test_ids_and_keys_belong_to_one_tracker(cast):
    other = Tracker.objects.create(name="Other", reissues=True)
    Queue.objects.create(tracker=other, name="New", state="initial")
    assert outcomes(cast.send({"id": "a"}, {"id": "a", "tracker": "Other"}, actor=cast.admin)) == ["created"] * 2


def test_a_rejected_alert_claims_no_id(cast):
    assert outcomes(cast.send({"id": "a", "severity": "loud"})) == ["rejected"]
    assert outcomes(cast.send({"id": "a"})) == ["created"]


def test_a_dry_run_answers_and_stores_nothing(cast):
    alert = b'{"tracker": "LateTrade", "sym": "A", "id": 1}'
    assert outcomes(ingest(cast.feed, [alert, alert, b"{"], dry_run=True)) == ["created", "resent", "rejected"]
    assert [model.objects.count() for model in (Item, Alert, Receipt, RejectedAlert)] == [0, 0, 0, 0]


def test_the_longest_list_is_stored_whole_and_a_longer_one_is_refused(cast):
    alerts = [{"sym": f"S{n % 4000}", "id": n} for n in range(MAX_ALERTS)]
    with refused(413, "too_many_alerts"):
        cast.send(*alerts, {})
    assert outcomes(cast.send(*alerts)) == ["created"] * 4000 + ["reissued"] * (MAX_ALERTS - 4000)
    assert counts_are_true()


@pytest.mark.parametrize(
    ("sender", "tracker", "status"),
    [("analyst", "LateTrade", 403), ("stranger", "LateTrade", 404), ("feed", "Nope", 404), ("admin", "System", 403)],
)
def test_an_alert_needs_the_raise_grant_on_a_tracker_that_is_not_built_in(cast, sender, tracker, status):
    (result,) = cast.send({"tracker": tracker}, actor=getattr(cast, sender))
    assert result.refusal.status == status
    assert not Item.objects.filter(sym="VOD.L").exists()


def test_an_inactive_tracker_takes_nothing_new_and_its_items_can_still_be_worked(cast):
    item_id = cast.alert()
    configure(cast.tracker, active=False)
    assert cast.send({})[0].refusal.code == "tracker_inactive"
    with refused(409, "tracker_inactive"):
        create_item(cast.analyst, "LateTrade", "By hand")
    assert not cast.close(item_id).is_open


def test_rejections_are_kept_and_raise_one_item_for_each_sender_and_cause(cast):
    cast.send({"severity": "loud"}, {"severity": "shrill"})
    cast.send({"severity": "deafening"}, {"tracker": "Nope"})
    notices = Item.objects.order_by("pk")
    assert [(item.sym, item.alertkey, item.issue_count) for item in notices] == [
        ("feed", "rejected:unknown_severity", 2),
        ("feed", "rejected:unknown_tracker", 1),
    ]
    assert b"deafening" in RejectedAlert.objects.get(pk=notices[0].current_payload["rejected_alert"]).raw
    assert (len(found(cast.admin)), found(cast.supervisor)) == (2, [])


def test_a_rejection_names_its_tracker_wherever_that_can_be_read(cast):
    sent = [b'{"tracker": "LateTrade"}', b'{"actionTracker": "Old", "x": 1}', b'{"tracker": "\\u0000"}', b"{"]
    ingest(cast.feed, sent)
    kept = RejectedAlert.objects.order_by("pk").values_list("raw", "tracker")
    assert list(kept) == list(zip(sent, ["LateTrade", "Old", "", ""], strict=True))


def test_only_the_product_chooses_an_audience(cast):
    audience, alert = Audience.objects.create(), b'{"tracker": "System", "sym": "cube"}'
    with refused(403, "forbidden"):
        ingest(cast.admin, [alert], audience_id=audience.pk)
    (result,) = ingest(Actor.system("system"), [alert], audience_id=audience.pk)
    assert cast.item(result.item).audience == audience
    assert ingest(Actor.system("system"), [alert])[0].outcome == "created"
    assert ingest(Actor.system("import"), [alert])[0].refusal.status == 403


def test_creating_by_hand_can_need_the_create_grant_as_well_as_work(cast):
    with refused(403, "forbidden"):
        create_item(cast.auditor, "LateTrade", "By hand")
    configure(cast.tracker, require_create_role=True)
    with changing(SYSTEM) as change:
        change.grant(cast.tracker, Grant.CREATE, cast.user("supervisor").groups.filter(name="supervisors"))
    with refused(403, "forbidden"):
        create_item(cast.analyst, "LateTrade", "By hand")
    assert create_item(cast.supervisor, "LateTrade", "By hand").queue == catalog.current().initial[cast.tracker.pk]
