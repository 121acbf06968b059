"""Hooks, forms, calendars, link types and the other richer settings, in files and in the admin."""

from datetime import time
from decimal import Decimal

import pytest

from tests.support.cast import EXAMPLE, SYSTEM
from tests.support.configuring import EVERY_KEY, Filled, address, group, late_trade, queue, refusal, saved
from tracker import catalog
from tracker.access import Access
from tracker.actions.configuration import changing
from tracker.common import exactjson
from tracker.common.errors import Invalid
from tracker.configfile import export
from tracker.models import Calendar, Grant, Link, LinkType, Queue, Resolution, Tracker, Transition

RESOLVING = "alertmanager_resolved_transition: Close, alertmanager_resolved_resolution: Duplicate"


def pairs():
    return list(LinkType.objects.values_list("name", "complement"))


def close():
    return Transition.objects.get(tracker__name="LateTrade", name="Close")


def test_every_system_has_the_bundled_link_types(db):
    assert pairs() == [
        ("derives to", "is derived from"),
        ("contains", "is part of"),
        ("duplicates", "is duplicated by"),
        ("relates to", "relates to"),
    ]


def test_a_known_pair_is_the_same_either_way_round(apply):
    assert apply("link_types: [[derives to, is derived from], [is part of, contains]]") == []


def test_values_inside_hooks_and_forms_are_typed_as_in_json(apply):
    apply(EXAMPLE.read_text(), EVERY_KEY)
    reopen = Transition.objects.get(tracker__name="1:30", name="Reopen")
    assert exactjson.loads(reopen.form)["properties"] == {
        "size": {"type": "number", "minimum": Decimal("0.10000000000000000001"), "maximum": Decimal("1e30")},
        "answer": {"enum": ["yes", "true", True, "08", "08", "1.5", None, "2027-01-05", "tRue", "\x85"]},
    }
    assert exactjson.loads(reopen.hooks) == [{"name": "require_assignee"}, {"name": "comment", "text": "1e5"}]
    assert reopen.tracker.attachment_types == "pdf csv"
    assert Calendar.objects.values_list("days", "opens", "closes").first() == ("mon sat", time(8, 30), time(0))


def test_the_order_of_a_forms_fields_is_a_difference(cast, apply):
    apply(late_trade("transitions: [{name: Close, form: {properties: {a: {}, b: {}}}}]"))
    assert apply(late_trade("transitions: [{name: Close, form: {properties: {b: {}, a: {}}}}]"))[1:] == [
        '    form: {"properties": {"a": {}, "b": {}}} -> {"properties": {"b": {}, "a": {}}}'
    ]


def test_what_was_set_can_be_emptied(cast, apply):
    before = export(SYSTEM)
    keys = "allowed_queues: [%s], transitions: [{name: Close, assign_to: %s, hooks: [%s], form: %s}]"
    apply(late_trade(keys % ("System/Open", "analyst", "require_assignee", "{properties: {a: {}}}")))
    assert export(SYSTEM) != before
    apply(late_trade(keys % ("", "null", "", "null")))
    assert export(SYSTEM) == before


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (late_trade("new_item_hooks: [asign]"), "new_item_hooks: No new item hook named 'asign'.* mean assign"),
        (late_trade("new_item_hooks: [same_sym]"), "No new item hook named 'same_sym'"),
        (late_trade("case_hooks: [{name: same_sym, strict: true}]"), "no option 'strict'"),
        (late_trade("case_hooks: same_sym"), "must be a list of hooks"),
        (late_trade("case_hooks: [{fields: [a]}]"), "Each hook is a name"),
        (late_trade("reopen: {hooks: [{name: comment, text: 5}]}"), "hooks: comment: Expected `str`"),
        (late_trade("new_item_hooks: [{name: assign, user: analist}]"), "assign: There is no user 'analist'"),
        (late_trade("new_item_hooks: [{name: route, field: a, groups: {b: desk}}]"), "route: There is no group 'desk'"),
        (late_trade("reopen: {notification_hooks: [{name: notify, groups: [feeds, x]}]}"), "no group 'x'"),
        (late_trade("reopen: {hooks: [{name: progress_links, queue: Shut}]}"), "no queue 'Shut'"),
        (late_trade("reopen: {hooks: [{name: progress_links, queue: Open, link: has}]}"), "no link type 'has'"),
        (late_trade("queues: [{name: Open, ttl_hooks: [{name: transition, transition: Go}]}]"), "no transition 'Go'"),
        (late_trade("reopen: {notification_hooks: [assign]}"), "No notification hook"),
        (late_trade("reopen: {form: {properties: {a: {type: text}}}}"), "form: This is not a JSON Schema"),
        (late_trade("reopen: {form: {properties: {a: {maximum: 1e999}}}}"), "out of range"),
        (late_trade("reopen: {form: [a]}"), "form must be a mapping"),
        (late_trade("reopen: {assign_to: auditor}"), "cannot assign to 'auditor', who may not work"),
        (late_trade("reopen: {assign_to: analist}"), "Did you mean 'analyst'"),
        (late_trade("transitions: [{name: Investigate, assign_to: analyst}]"), "not both"),
        (late_trade("queues: [{name: Open, calendar: London}]"), "Declare it under calendars"),
        (late_trade("queues: [{name: Open, ttl_hooks: [same_sym]}]"), "No TTL hook"),
        (late_trade("queues: [{name: Escalated, ttl_hooks: [notify]}]"), "only where the queue has a time to live"),
        (late_trade("allowed_queues: [LateTrade.Escalated]"), "with its tracker, like 'LateTrade/Escalated'"),
        (late_trade("allowed_queues: [LateTrade/Escalted]"), "Did you mean 'LateTrade/Escalated'"),
        (late_trade("attachment_types: [application/pdf]"), "not a file's last extension"),
        (late_trade("max_attachment_mb: 0"), "greater than or equal to 1"),
        (late_trade("alertmanager_resolved_transition: Reopen"), r"not one of its transitions \(Investigate, "),
        (late_trade("alertmanager_resolved_resolution: Resolved"), "not one of its transitions"),
        (late_trade("alertmanager_resolved_transition: Sign off"), "needs four eyes"),
        (late_trade("alertmanager_resolved_transition: Close"), "needs one of these resolutions: Resolved, "),
        (late_trade(RESOLVING.replace("Close", "Escalate")), "Escalate takes no resolution"),
        ("\ncalendars: [{name: C, time_zone: London}]", "no time zone 'London'"),
        ("\ncalendars: [{name: C, days: []}]", "one or more days"),
        ("\ncalendars: [{name: C, opens: 9am}]", "opens must be a time of day"),
        ("\ncalendars: [{name: C, holidays: [24/12/2027]}]", "not a date"),
        ("\ncalendars: [{name: C, holiday: []}]", "nearest valid key is 'holidays'"),
        ("\nlink_types: [blocks, is blocked by]", "Each link type is a pair"),
        ("\nlink_types: [{name: blocks}]", "needs a complement"),
        ("\nlink_types: [[holds, Is part of]]", "already a text of the link type 'contains / is part of'"),
        ("\nlink_types: [[a, b], [b, c]]", "'b' is already a text"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_bad_setting_names_its_line(cast, apply, text, message):
    with pytest.raises(Invalid, match=rf"0\.yaml, line 2: .*{message}"):
        apply(text)


def test_a_grant_can_be_taken_from_a_transitions_assignee(cast, apply):
    apply(late_trade("reopen: {assign_to: analyst}"))
    apply("users: [{username: analyst, active: false}]", late_trade("grants: {work: []}, reopen: {min_comment: 1}"))
    assert not Access(cast.supervisor).works(cast.tracker.pk)


def test_an_export_applies_although_an_assignee_has_left(cast, apply):
    apply("users: [{username: leaver, groups: [analysts]}]", late_trade("reopen: {assign_to: leaver}"))
    apply("users: [{username: leaver, active: false}]")
    exported = export(SYSTEM)
    apply(late_trade("reopen: {assign_to: null}"))
    with pytest.raises(Invalid, match="cannot assign to 'leaver'"):
        apply(exported)
    cast.user("leaver").delete()
    apply(exported)
    assert export(SYSTEM) == exported


def test_what_a_setting_names_is_not_deleted(cast, apply):
    apply(
        "calendars: [{name: London}]\nlink_types: [[blocks, waits for]]",
        "trackers: [{name: System, allowed_queues: [LateTrade/Escalated]}]",
        late_trade(f"{RESOLVING}, queues: [{{name: Open, calendar: London}}], reopen: {{assign_to: supervisor}}"),
    )

    def refused(row):
        with pytest.raises(Invalid) as raised, changing(SYSTEM) as change:
            change.delete(row)
        return raised.value.detail

    assert "'Escalated' is one of the allowed queues of System" in refused(cast.tracker)
    assert "'Escalated' is one of the allowed queues of System" in refused(queue("Escalated"))
    assert "queue 'Open' of LateTrade uses it" in refused(Calendar.objects.get())
    assert "transition 'Reopen' of LateTrade uses it" in refused(cast.user("supervisor"))
    assert "'Close' is not one of its transitions" in refused(close())
    assert "needs one of these resolutions" in refused(Resolution.objects.get(name="Duplicate"))
    assert "built in" in refused(LinkType.objects.get(name="contains"))
    blocks = LinkType.objects.get(name="blocks")
    Link.objects.create(source_id=cast.alert(sym="A"), target_id=cast.alert(sym="B"), type=blocks)
    assert "links use it" in refused(blocks)


def test_saving_untouched_pages_keeps_every_setting(cast, apply, submit):
    apply(EVERY_KEY)
    epoch, tracker = catalog.current().epoch, Tracker.objects.get(name="1:30")
    for row in (tracker, *tracker.queues.all(), *tracker.transitions.all(), *Calendar.objects.all()):
        assert saved(submit(row, {}))
        assert catalog.current().epoch == epoch, row


def test_a_trackers_page_sets_its_roles_cases_and_hooks(cast, submit):
    supervisors = group("supervisors").pk
    changes = {"locking": "on", "grant_override_lock": supervisors, "grant_delete": supervisors}
    changes |= {"linkable_queues": queue("Escalated").pk, "case_hooks": "- same_sym", "attachment_types": "*.PDF, csv"}
    assert saved(submit(cast.tracker, changes))
    tracker = Tracker.objects.get(pk=cast.tracker.pk)
    assert (tracker.locking, tracker.case_hooks, tracker.attachment_types) == (True, '[{"name":"same_sym"}]', "pdf csv")
    assert list(tracker.allowed_queues.all()) == [queue("Escalated")]
    assert Access(cast.supervisor).holds(Grant.OVERRIDE_LOCK, tracker.pk)
    assert Access(cast.supervisor).holds(Grant.DELETE, tracker.pk)


def test_a_page_lists_the_hooks_of_its_own_points(cast, client):
    client.force_login(cast.user("admin"))
    page = client.get(address(queue("Open"))).text
    assert "Add notify" in page
    assert "transition: str, required" in page
    assert "same_sym" not in page


def test_a_bad_hook_or_form_is_shown_at_its_field_with_what_was_typed(cast, submit):
    for field, typed, message in [
        ("hooks", "- name: asign", "Did you mean assign"),
        ("hooks", "- name: comment\n  text: [", "Transition hooks, line 2: This is not valid YAML"),
        ("hooks", "- assign\n---\n- assign", "Remove the ---"),
        ("form", '{"type": "array"}', "JSON Schema of type object"),
        ("form", "\0", "control character"),
    ]:
        response = submit(close(), {field: typed})
        assert message in str(response.context["adminform"].form.errors[field])
        assert Filled(response).data[field].strip() == typed


def test_calendars_and_link_types_have_pages(cast, submit):
    assert "no time zone" in refusal(submit(Calendar, {"name": "Tokyo", "time_zone": "Tokyo"}))
    assert saved(submit(Calendar, {"name": "Tokyo", "days": ["mon", "sun"], "closes": "15:00"}))
    assert Calendar.objects.values_list("days", "opens", "closes").get() == ("mon sun", time(9), time(15))
    assert saved(submit(queue("Open"), {"calendar": Calendar.objects.get().pk}))
    assert Queue.objects.get(calendar__name="Tokyo") == queue("Open")
    assert "already a text" in refusal(submit(LinkType, {"name": "is part of", "complement": "holds"}))
    assert "built in" in refusal(submit(LinkType.objects.first(), {"name": "leads to"}))
    assert saved(submit(LinkType, {"name": "blocks", "complement": "waits for"}))
    assert pairs()[-1] == ("blocks", "waits for")
