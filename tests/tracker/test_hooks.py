from datetime import timedelta
from decimal import Decimal

import pytest
from django.contrib.auth.models import User

from tests.support.cases import case_of, case_tracker
from tests.support.cast import SYSTEM
from tests.support.engine import chain_is_whole, configure, counts_are_true, kinds, refused, transition
from tests.support.hooks import name_hooks, own_registry, recorder, register, system_items, uninstall
from tracker import hooks, public
from tracker.actions import delivering
from tracker.actions.hooking import MAX_DEPTH
from tracker.common import clock, sql
from tracker.hooks import Veto
from tracker.models import Comment, Item, Link, Tracker
from tracker.models.outbox import Delivery
from tracker.public import create_item, make_transition

__all__ = ["own_registry"]


def veto(event):
    raise Veto("Not today.")


def crash(event):
    public.add_comment(event.system, event.item.pk, "Half done.")
    raise KeyError("a secret")


def bad_sql(event):
    sql.run("SELECT 1 / 0")


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        ({"name": "assign"}, "Hooks are a list"),
        ([{"user": "analyst"}], "each has a name"),
        ([{"name": "asign"}], "Did you mean assign?"),
        ([{"name": "os.system"}], "No transition hook named 'os.system' is installed"),
        ([{"name": "same_sym"}], "No transition hook named 'same_sym'"),
        ([{"name": "assign", "usr": "a"}], "no option 'usr'. Its options are: user, group"),
        ([{"name": "assign", "user": 5}], "Expected `str | null`, got `int` - at `$.user`"),
        ([{"name": "comment"}], "comment: The option text is required"),
        ([{"name": "comment", "text": "\0"}], "NUL"),
        ([{"name": "require_fields", "fields": []}], "length >= 1"),
        ([{"name": "assign"}] * 21, "at most 20"),
    ],
)
def test_a_list_of_hooks_is_checked(entries, cause):
    with pytest.raises(public.Refusal) as raised:
        hooks.check(hooks.TRANSITION, entries)
    assert cause in raised.value.detail


def test_options_arrive_as_their_types_and_defaults_are_not_shared():
    @register
    def typed(event, *, most: Decimal, names: list[str] = []):  # noqa: B006
        """Its summary.

        And more.
        """

    found, options = hooks.resolve(hooks.TTL, {"name": "typed", "most": Decimal("0.10")})
    assert (found.summary, str(options["most"])) == ("Its summary.", "0.10")
    options["names"].append("leak")
    assert hooks.resolve(hooks.TTL, {"name": "typed", "most": 1})[1] == {"most": 1, "names": []}


def test_a_hook_takes_no_name_that_is_taken_and_no_option_without_a_type():
    with pytest.raises(ValueError, match="already has a hook named assign"):
        hooks.hook("assign", hooks.TTL)(veto)
    with pytest.raises(TypeError, match="needs a type"):
        hooks.hook("loose", hooks.TTL)(lambda event, *, anything: None)


def test_a_transition_hook_sees_the_move_made_and_the_caller_sees_what_the_hook_did(cast):
    events = recorder()
    name_hooks(transition("Close"), "hooks", {"name": "comment", "text": "Filed."}, "record")
    item = cast.close(cast.alert())
    (event,) = events
    assert (event.actor, event.system.name, event.transition) == (cast.analyst, "system:hook:record", "Close")
    assert (event.from_queue, event.to_queue, event.resolution) == ("Investigating", "Closed", "Resolved")
    assert (event.comment, event.reopened, event.item.is_open) == ("Nothing wrong.", False, False)
    assert item.revision == event.item.revision == len(kinds(item.pk)) == 4
    assert chain_is_whole(item.pk)


@pytest.mark.parametrize("field", ["hooks", "notification_hooks"])
def test_a_veto_undoes_the_transition_and_the_hooks_before_it(cast, field):
    register(veto)
    recorder(after_commit=True)
    name_hooks(transition("Investigate"), "hooks", {"name": "comment", "text": "Begun."}, "record")
    name_hooks(transition("Investigate"), field, "record", "veto")
    item_id = cast.alert()
    with refused(409, "vetoed", "Not today."):
        make_transition(cast.analyst, item_id, "Investigate")
    assert (kinds(item_id), Delivery.objects.count(), system_items()) == (["created"], 0, [])
    assert counts_are_true()


def test_reopening_by_hand_runs_transition_new_item_and_notification_hooks(cast):
    item_id = cast.close(cast.alert()).pk
    events = recorder()
    name_hooks(cast.tracker, "new_item_hooks", "record")
    for field in ("hooks", "notification_hooks"):
        name_hooks(transition("Reopen"), field, "record")
    make_transition(cast.supervisor, item_id, "Reopen")
    assert [event.point for event in events] == [hooks.TRANSITION, hooks.NEW_ITEM, hooks.NOTIFICATION]
    assert {(event.reopened, event.closed_item_reissue) for event in events} == {(True, False)}


def test_case_hooks_run_only_with_links_and_before_new_item_hooks(cast):
    cases, events, linked = case_tracker(), recorder(), cast.alert()
    name_hooks(cases, "case_hooks", "record")
    name_hooks(cases, "new_item_hooks", "record")
    create_item(cast.analyst, "Cases", "Empty")
    case_of(cast.analyst, linked)
    seen = [(event.point, [item.pk for item in event.linked]) for event in events]
    assert seen == [(hooks.NEW_ITEM, []), (hooks.CASE, [linked]), (hooks.NEW_ITEM, [linked])]


@pytest.mark.parametrize("field", ["case_hooks", "new_item_hooks"])
def test_a_vetoed_case_leaves_nothing(cast, field):
    register(veto)
    name_hooks(case_tracker(), field, "veto")
    linked = cast.alert()
    with refused(409, "vetoed"):
        case_of(cast.analyst, linked)
    assert (Item.objects.count(), Link.objects.count(), kinds(linked)) == (1, 0, ["created"])


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("crash", "KeyError at test_hooks.py"),
        ("bad_sql", "DataError"),
        ("removed", "hook named 'removed' is installed"),
        ({"name": "assign", "user": "auditor"}, "no user 'auditor' that may work"),
    ],
)
def test_a_failing_hook_refuses_a_persons_action_and_administrators_hear_of_it(cast, entry, cause):
    register(crash), register(bad_sql)
    item_id = cast.alert()
    name_hooks(transition("Investigate"), "hooks", entry)
    name_hooks(cast.tracker, "new_item_hooks", entry)
    for _ in range(2):
        with refused(503, "hook_failed"):
            make_transition(cast.analyst, item_id, "Investigate")
        with refused(503, "hook_failed"):
            create_item(cast.analyst, "LateTrade", "By hand")
    assert (kinds(item_id), Item.objects.count()) == (["created"], 1)
    told = [(item.issue_count, cause in item.summary, "secret" in item.payload) for item in system_items()]
    assert told == [(2, True, False)] * 2


def test_a_failing_notification_hook_does_not_stop_the_transition(cast):
    register(crash)
    events = recorder()
    name_hooks(transition("Investigate"), "notification_hooks", "crash", "record")
    item = make_transition(cast.analyst, cast.alert(), "Investigate")
    assert (item.queue.name, len(events), Comment.objects.count()) == ("Investigating", 1, 0)
    assert [each.current_payload["item"] for each in system_items()] == [item.pk]


def test_a_hook_that_fails_on_system_items_raises_no_endless_series(cast):
    register(crash)
    system = Tracker.objects.get(builtin="system")
    name_hooks(system, "new_item_hooks", "crash", {"name": "transition", "transition": "Close"})
    cast.send({"severity": "loud"})
    assert [item.alertkey for item in system_items()] == ["rejected:unknown_severity", "hook:new item:crash"]


def test_an_after_commit_hook_runs_from_the_outbox_with_the_same_event(cast):
    events = recorder(after_commit=True)
    configure(transition("Close"), form='{"properties": {"loss": {"type": "number"}}}')
    name_hooks(transition("Close"), "hooks", "record")
    item = make_transition(cast.analyst, cast.alert(), "Investigate")
    how = {"comment": "Nothing wrong.", "resolution": "Resolved", "form": {"loss": Decimal("0.10")}}
    make_transition(cast.analyst, item.pk, "Close", **how)
    assert events == []
    assert "Nothing wrong" not in Delivery.objects.get().payload
    delivering.sweep(), delivering.sweep()
    (event,) = events
    assert (event.actor, event.comment, str(event.form["loss"])) == (cast.analyst, "Nothing wrong.", "0.10")


@pytest.mark.parametrize("removed", [False, True])
def test_an_after_commit_hook_that_keeps_failing_is_retried_and_raises_an_item(cast, removed):
    register(veto, after_commit=True)
    name_hooks(transition("Investigate"), "hooks", "veto")
    item_id = make_transition(cast.analyst, cast.alert(), "Investigate").pk
    if removed:
        uninstall("veto")
    for hours in range(delivering.REPORT_AT_ATTEMPT):
        with clock.unsafe_fixed_at(clock.now() + timedelta(hours=hours)):
            told = system_items()
    assert [item.sym for item in told] == ["the hook veto"]
    assert cast.item(item_id).queue.name == "Investigating"


def bounce(event):
    name = "Return" if event.to_queue == "Escalated" else "Escalate"
    make_transition(event.system, event.item.pk, name, comment="Over to you.")


@pytest.fixture
def bouncing(cast):
    item_id = make_transition(cast.analyst, cast.alert(), "Investigate").pk
    for name in ("Escalate", "Return"):
        name_hooks(transition(name), "hooks", "bounce")
    return item_id


def test_hooks_that_set_each_other_off_are_stopped(cast, bouncing):
    register(bounce)
    with refused(503, "hook_failed"):
        make_transition(cast.analyst, bouncing, "Escalate")
    assert len(kinds(bouncing)) == 2
    assert [f"{MAX_DEPTH} times in a row" in item.summary for item in system_items()] == [True]


def test_they_are_also_stopped_when_they_go_through_the_outbox(cast, bouncing):
    register(bounce, after_commit=True)
    make_transition(cast.analyst, bouncing, "Escalate")
    assert [f"{MAX_DEPTH} times in a row" in item.summary for item in system_items()] == [True]
    assert len(kinds(bouncing)) == 2 + MAX_DEPTH


def test_no_part_of_the_system_is_a_second_person(cast):
    item_id = make_transition(cast.analyst, cast.alert(), "Investigate").pk
    make_transition(cast.analyst, item_id, "Escalate")
    with refused(403, "four_eyes"):
        make_transition(SYSTEM, item_id, "Sign off", resolution="Resolved")


@pytest.mark.parametrize("acting", ["system", "actor", "another"])
def test_no_hook_makes_a_four_eyes_transition_whoever_it_acts_as(cast, acting):
    @register
    def sign_off(event):
        make_transition(getattr(event, acting, cast.admin), event.item.pk, "Sign off", resolution="Resolved")

    name_hooks(transition("Escalate"), "hooks", "sign_off")
    item_id = make_transition(cast.supervisor, cast.alert(), "Investigate").pk
    with refused(503, "hook_failed"):
        make_transition(cast.supervisor, item_id, "Escalate")
    assert ["needs a second person" in item.summary for item in system_items()] == [True]


@pytest.mark.parametrize("after_commit", [False, True])
def test_whoever_sets_off_a_hook_counts_as_the_mover_of_what_it_moves(cast, after_commit):
    other = make_transition(cast.analyst, cast.alert(sym="BP.L"), "Investigate").pk

    def escalate_other(event):
        make_transition(event.system, other, "Escalate")

    register(escalate_other, after_commit=after_commit)
    name_hooks(transition("Investigate"), "hooks", "escalate_other")
    make_transition(cast.supervisor, cast.alert(), "Investigate")
    delivering.sweep()
    with refused(403, "four_eyes", "you last moved"):
        make_transition(cast.supervisor, other, "Sign off", resolution="Resolved")


@pytest.mark.parametrize("name", ["Escalate", "Reopen"])
def test_a_transition_assigns_to_its_named_user_who_must_be_able_to_work_the_item(cast, name):
    configure(transition(name), assign_to=cast.user("admin"))
    ids = [make_transition(cast.analyst, cast.alert(sym=sym), "Investigate").pk for sym in "AB"]
    first, second = [cast.close(pk).pk for pk in ids] if name == "Reopen" else ids
    assert make_transition(cast.supervisor, first, name).assignee_user.username == "admin"
    User.objects.filter(username="admin").update(is_active=False)
    with refused(409, "invalid_assignee", "assigns to admin"):
        make_transition(cast.supervisor, second, name)
