"""What applying and exporting files does to the stored configuration."""

from datetime import timedelta
from io import StringIO
from pathlib import Path

import pytest
import yaml
from django.contrib.auth.models import Group, User
from django.core.management import call_command
from django.db import transaction

from tests.support.cast import SYSTEM
from tests.support.configuring import EVERY_KEY, late_trade, queue
from tracker import catalog
from tracker.actions.transitions import make_transition
from tracker.common.actor import Actor
from tracker.common.errors import Forbidden, Invalid
from tracker.configfile import export
from tracker.models import Tracker, Transition

EXAMPLE = Path(__file__).parents[2] / "docs/examples/late-trade.yaml"


def test_applying_twice_writes_nothing(apply):
    assert apply(EXAMPLE.read_text(), EVERY_KEY)
    epoch = catalog.current().epoch
    assert apply(EXAMPLE.read_text(), EVERY_KEY) == []
    assert catalog.current().epoch == epoch


def test_a_dry_run_prints_the_same_difference_and_changes_nothing(db):
    dry, real = StringIO(), StringIO()
    call_command("apply", EXAMPLE, "--dry-run", stdout=dry, skip_checks=True)
    assert not Group.objects.exists()
    call_command("apply", EXAMPLE, stdout=real, skip_checks=True)
    assert "+ tracker LateTrade / queue Open\n" in real.getvalue()
    assert dry.getvalue() == real.getvalue() + "Dry run: nothing was changed.\n"


def test_an_export_rebuilds_an_empty_system(apply):
    with transaction.atomic():
        built = apply(EXAMPLE.read_text(), EVERY_KEY)
        exported = export(SYSTEM)
        assert apply(exported) == []
        transaction.set_rollback(True)
    assert apply(exported) == built
    assert export(SYSTEM) == exported
    assert apply(EXAMPLE.read_text(), EVERY_KEY) == []


def test_an_export_leaves_out_the_administrator_and_an_untouched_system_tracker(cast):
    printed = StringIO()
    call_command("export_config", stdout=printed, skip_checks=True)
    exported = yaml.safe_load(printed.getvalue())
    assert [each["name"] for each in exported["trackers"]] == ["LateTrade"]
    assert [each["username"] for each in exported["users"]] == ["analyst", "auditor", "feed", "stranger", "supervisor"]


def test_what_a_file_does_not_mention_is_left_alone(cast, apply):
    before = export(SYSTEM)
    assert apply(late_trade("queues: [{name: Open, ttl: 2h}], transitions: [{name: Return}], grants: {}")) == [
        "~ tracker LateTrade / queue Open",
        '    ttl: "4h" -> "2h"',
    ]
    assert export(SYSTEM) == before.replace("4h", "2h")


def test_a_given_list_replaces_the_stored_one(cast, apply):
    apply(
        "users: [{username: supervisor, groups: [auditors]}]",
        late_trade("grants: {view: [feeds]}, queues: [{name: Closed, resolutions: [Late, Resolved]}]"),
    )
    assert [group.name for group in cast.user("supervisor").groups.all()] == ["auditors"]
    assert [each.name for each in queue("Closed").resolutions.all()] == ["Late", "Resolved"]
    grants = yaml.safe_load(export(SYSTEM))["trackers"][0]["grants"]
    assert grants == {"view": ["feeds"], "work": ["analysts"], "raise": ["feeds"]}


def test_no_groups_opens_reopening_and_false_removes_it(cast, apply):
    item = cast.close(cast.alert()).pk
    with pytest.raises(Forbidden):
        make_transition(cast.analyst, item, "Reopen")
    apply(late_trade("reopen: {groups: []}"))
    assert make_transition(cast.analyst, item, "Reopen").is_open
    cast.close(item)
    apply(late_trade("reopen: false"))
    with pytest.raises(Forbidden, match="not reopened by hand"):
        make_transition(cast.admin, item, "Reopen")


def test_one_name_may_lead_from_several_queues(cast, apply):
    apply(late_trade("transitions: [{name: Close, from: Open, to: Closed}]"))
    closes = Transition.objects.filter(tracker=cast.tracker, name="Close")
    assert {each.from_queue.name: each.min_comment for each in closes} == {"Investigating": 10, "Open": 0}
    with pytest.raises(Invalid, match="needs 'from'"):
        apply(late_trade("transitions: [{name: Close, min_comment: 1}]"))


def test_the_initial_state_moves_when_both_queues_are_given(cast, apply):
    apply(late_trade("queues: [{name: Triage, state: initial}, {name: Open, state: none}]"))
    assert cast.item(cast.alert()).queue.name == "Triage"


def test_a_fault_in_one_file_undoes_all(apply):
    with pytest.raises(Invalid, match=r"1\.yaml, line 2: Tracker 'Half' needs at least one final queue"):
        apply(EXAMPLE.read_text(), "trackers:\n  - {name: Half, queues: [{name: Open, state: initial}]}")
    assert not User.objects.exists()
    assert [tracker.name for tracker in Tracker.objects.all() if not tracker.builtin] == []


def test_files_may_refer_to_each_other_but_not_disagree(apply):
    apply("users: [{username: a, groups: [desk]}]", "groups: [desk]")
    assert User.objects.get(groups__name="desk").username == "a"
    with pytest.raises(Invalid, match=r"1\.yaml, line 1: .* another value than .*0\.yaml, line 1"):
        apply("users: [{username: a, active: true}]", "users: [{username: a, active: false}]")


def test_only_a_real_change_is_stamped(cast, apply):
    apply(late_trade("reissues: true, queues: [{name: Open, ttl: 1h}, {name: Escalated}]"), actor=cast.admin)
    assert (queue("Open").ttl, queue("Open").modified_by, queue("Open").created_by) == (timedelta(hours=1), "admin", "")
    assert queue("Escalated").modified_by == Tracker.objects.get(name="LateTrade").modified_by == ""
    apply(late_trade("grants: {view: []}"), actor=cast.admin)
    assert Tracker.objects.get(name="LateTrade").modified_by == "admin"


def test_turning_reissues_on_gives_each_key_to_its_newest_open_item(cast, apply):
    apply(late_trade("reissues: false"))
    older, newer = cast.alert(), cast.alert()
    apply(late_trade("reissues: true"))
    assert older != newer == cast.alert()


def test_a_new_user_has_no_password_and_an_old_one_keeps_theirs(apply):
    User.objects.create_user("old", password="kept")
    apply("users: [{username: new}, {username: old, email: old@example.com}]")
    assert not User.objects.get(username="new").has_usable_password()
    assert User.objects.get(email="old@example.com").check_password("kept")


def test_only_an_administrator_applies_or_exports(cast, apply):
    with pytest.raises(Forbidden):
        apply("groups: [mine]", actor=cast.supervisor)
    with pytest.raises(Forbidden):
        export(Actor.of(cast.user("auditor")))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("queues: [{name: Escalated, state: initial}]", "exactly one initial queue"),
        ("queues: [{name: Open, state: none}]", "exactly one initial queue"),
        ("queues: [{name: Escalated, state: final}]", "leads out of 'Escalated', a final queue"),
        ("transitions: [{name: Undo, from: Closed, to: Open}]", "leads out of 'Closed', a final queue"),
        ("transitions: [{name: Stay, from: Open, to: Open}]", "leads to another queue"),
        ("transitions: [{name: Reopen, from: Closed, to: Open}]", "the tracker's reopen key"),
        ("transitions: [{name: Go, from: Open, to: Escalted}]", "Did you mean 'Escalated'"),
        ("transitions: [{name: Close}, {name: Close, from: Investigating}]", "Duplicate transition"),
        ("transitions: [{name: Close, min_comment: 99999}]", "less than or equal to 32767"),
        ("queues: [{name: Closed, reopen: named}]", "needs a reopen_queue"),
        ("queues: [{name: Closed, reopen: named, reopen_queue: Closed}]", "cannot reopen to 'Closed'"),
        ("queues: [{name: Closed, reopen_queue: Open}]", "only where reopen is 'named'"),
        ("queues: [{name: Open, reopen: never}]", "nothing reopens from it"),
        ("queues: [{name: Open, resolutions: [Done]}]", "cannot have resolutions"),
        ("queues: [{name: Open, ttl: 0s}]", "more than zero"),
        ("queues: [{name: Closed, ttl: 1h}]", "never overdue"),
        ("queues: [{name: Open, color: red}]", "a colour like"),
        ("queues: [{name: Closed, resolutions: [Duplicate]}]", "'Resolved' .* cannot be deleted: items"),
        ("queues: [{name: Closed, state: none, reopen: initial, resolutions: []}]", "holds items"),
        ("grants: {work: [analyst]}", "Unknown group 'analyst'. Did you mean 'analysts'"),
        ("grants: {override: [supervisors]}", "Unknown key 'override'.* 'override_lock'"),
    ],
)
def test_a_failed_check_names_its_line_and_changes_nothing(cast, apply, keys, message):
    cast.close(cast.alert())
    before = export(SYSTEM)
    with pytest.raises(Invalid, match=rf"0\.yaml, line 2: .*{message}"):
        apply(late_trade(f"display_name: Changed, {keys}"))
    assert export(SYSTEM) == before


def test_the_last_active_superuser_stays(cast, apply):
    with pytest.raises(Invalid, match="line 1: User 'admin' is the last active superuser"):
        apply("users: [{username: admin, active: false}]")


def test_a_built_in_tracker_keeps_working(apply):
    with pytest.raises(Invalid, match="built in, so active cannot change"):
        apply("trackers: [{name: System, active: false}]")
