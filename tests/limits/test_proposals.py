from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.db import IntegrityError, transaction

from limits.actions.expiry import review_limits
from limits.actions.proposals import propose_change, propose_limit
from limits.models import Arrival, Cube, Limit, LimitVersion, Measure
from tests.support import racing
from tests.support.cast import SYSTEM
from tests.support.limits_definitions import WRITTEN, approve, change_limit, make_limit, raise_limit
from tests.support.surfaces import signed_in
from tracker.common import clock
from tracker.common.errors import Conflict, Forbidden, Invalid
from tracker.common.schedules import today
from tracker.models import Item, Transition
from tracker.models.notifications import Message
from tracker.public import make_transition


def new(actor, **written):
    return propose_limit(actor, "Risk", "Positions", WRITTEN | written, "New desk.")


def day(offset):
    return today() + timedelta(days=offset)


def later(days):
    return clock.unsafe_fixed_at(clock.now() + timedelta(days=days))


def pane(risk, role, proposal):
    return signed_in(risk, role).get(f"/?item={proposal.item_id}").text


def test_a_limit_exists_once_a_second_person_approves_and_is_then_evaluated(risk):
    proposal = new(risk.manager)
    assert not Limit.objects.exists()
    limit = approve(risk.approver, proposal)
    assert limit.terms == proposal.terms_after
    assert list(limit.versions.values_list("number", "cause", "by")) == [(1, "create", "approver")]
    assert Arrival.objects.filter(cube=risk.cube, cause="limit").exists()


def test_approvers_hear_of_a_proposal_and_its_proposer_of_the_decision(risk):
    proposal = new(risk.head)
    approve(risk.approver, proposal)
    assert [(each.text, each.users) for each in Message.objects.order_by("pk")] == [
        ("head asks for approval.", [risk.approver.user_id, risk.root.user_id]),
        ("approver has approved your proposal.", [risk.head.user_id]),
    ]


def test_neither_its_proposer_nor_the_system_nor_one_without_the_grant_approves(risk):
    own, managers = new(risk.root), new(risk.head, name="Another")
    for four_eyes in (True, False):
        Transition.objects.filter(name="Approve").update(four_eyes=four_eyes)
        for actor, proposal in (risk.root, own), (SYSTEM, own), (risk.head, managers), (risk.manager, managers):
            with pytest.raises(Forbidden):
                approve(actor, proposal)
    assert not Limit.objects.exists()


def test_the_old_version_stays_in_force_until_approval_and_every_version_is_kept(risk):
    limit = make_limit(risk.cube, warning_threshold=90)
    proposal = propose_change(risk.manager, limit.pk, "change", {"values": "250.5", "warning_values": 200})
    assert Limit.objects.get().values == [100]
    assert proposal.item.current_payload["before"] == {
        "values": ["100"],
        "warning_threshold": "90",
        "warning_values": [],
    }
    approve(risk.head, proposal)
    assert [each.data["values"] for each in limit.versions.order_by("number")] == [["100"], ["250.5"]]
    for erase in LimitVersion.objects.all().delete, lambda: LimitVersion.objects.update(by="someone"):
        with pytest.raises(IntegrityError), transaction.atomic():
            erase()


def test_a_rejected_or_withdrawn_proposal_changes_nothing_and_stays_closed(risk):
    rejected, withdrawn = new(risk.manager), new(risk.manager, values=5)
    for actor, proposal, name in (risk.manager, rejected, "Reject"), (risk.head, withdrawn, "Withdraw"):
        with pytest.raises(Forbidden):
            make_transition(actor, proposal.item_id, name, comment="No.")
    make_transition(risk.approver, rejected.item_id, "Reject", comment="Too high.")
    make_transition(risk.manager, withdrawn.item_id, "Withdraw")
    with pytest.raises(Forbidden):
        make_transition(risk.root, rejected.item_id, "Reopen")
    assert not Limit.objects.exists()


def test_a_proposal_does_not_overwrite_what_was_approved_since(risk):
    limit = make_limit(risk.cube)
    first, second = (propose_change(risk.manager, limit.pk, "change", {"values": each}) for each in (200, 300))
    approve(risk.approver, first)
    with pytest.raises(Conflict, match="has changed since"):
        approve(risk.approver, second)
    assert "has changed since this was proposed" in pane(risk, "approver", second)
    with pytest.raises(Conflict, match="at version 2"):
        propose_change(risk.manager, limit.pk, "change", {"values": 400}, version=1)


def test_terms_must_fit_the_cube_when_proposed_and_when_approved(risk):
    Measure.objects.create(cube=risk.cube, name="Tonnes", column="Amount", unit="MT")
    for written in {"measure": "VaR"}, {"scope": "Trader=*"}, {"measure": "tonnes", "currency": "USD"}:
        with pytest.raises(Invalid, match=r"has no|not money"):
            new(risk.manager, **written)
    proposal = new(risk.manager)
    Cube.objects.update(levels="Book")
    with pytest.raises(Conflict, match="no level 'Desk'"):
        approve(risk.approver, proposal)


def test_limits_of_one_name_and_polling_never_overlap(risk):
    waiting = new(risk.manager)
    make_limit(risk.cube, end_date="2025-12-31")
    for overlapping in lambda: approve(risk.approver, waiting), lambda: new(risk.manager, start_date="2025-12-31"):
        with pytest.raises(Conflict, match="would overlap"):
            overlapping()
    approve(risk.approver, new(risk.manager, start_date="2026-01-01"))
    approve(risk.approver, new(risk.manager, polling="Intraday"))
    with pytest.raises(IntegrityError), transaction.atomic():
        Limit.objects.update(end_date=None)


def test_what_changes_nothing_or_is_already_waiting_is_not_proposed(risk):
    limit = make_limit(risk.cube)
    with pytest.raises(Invalid, match="as it is"):
        propose_change(risk.manager, limit.pk, "change", {"values": "100.00"})
    waiting = propose_change(risk.manager, limit.pk, "retire", {})
    with pytest.raises(Conflict, match=f"#{waiting.item_id}"):
        propose_change(risk.head, limit.pk, "retire", {})


def test_a_retired_limit_covers_no_date_and_frees_its_name(risk):
    limit = approve(risk.approver, propose_change(risk.manager, make_limit(risk.cube).pk, "retire", {}))
    assert limit.terms.rule_on(today()) is None
    with pytest.raises(Conflict, match="is retired"):
        propose_change(risk.manager, limit.pk, "change", {"values": 1})
    assert approve(risk.approver, new(risk.manager)) != limit


def test_a_temporary_increase_lapses_by_itself_and_that_calls_for_an_evaluation(risk):
    asked = {"values": 150, "end_date": day(2)}
    limit = approve(risk.approver, propose_change(risk.manager, make_limit(risk.cube).pk, "increase", asked))
    facts_of = today()
    Arrival.objects.all().delete()
    for days, bound, arrivals in (2, 150, 0), (3, 100, 1), (4, 100, 1):
        with later(days):
            review_limits()
            assert (limit.terms.rule_on(facts_of, latest=True).values, Arrival.objects.count()) == ((bound,), arrivals)


def test_an_increase_must_loosen_the_limit_for_days_that_are_still_to_come(risk):
    floor = make_limit(risk.cube, kpi_type="Less Than")
    for asked in {"values": 150, "end_date": day(1)}, {"values": 50}, {"values": 50, "end_date": day(-1)}:
        with pytest.raises(Invalid):
            propose_change(risk.manager, floor.pk, "increase", asked)
    proposal = propose_change(risk.manager, floor.pk, "increase", {"values": 50, "end_date": day(1)})
    with later(2), pytest.raises(Conflict, match="no longer"):
        approve(risk.approver, proposal)


def test_new_bounds_end_an_increase_and_a_new_description_does_not(risk):
    raise_limit(limit := make_limit(risk.cube), values=150, end_date=day(5))
    change_limit(limit, description="Agreed with the desk.")
    assert limit.terms.rule_on(today()).values == (150,)
    change_limit(limit, values=50)
    assert limit.terms.rule_on(today()).values == (50,)


def test_a_limit_that_expires_with_no_successor_raises_one_item(risk):
    alone = make_limit(risk.cube, name="Alone", end_date=day(1))
    make_limit(risk.cube, name="Alone", polling="Intraday")
    make_limit(risk.cube, name="Followed", end_date=day(1))
    make_limit(risk.cube, name="Followed", start_date=day(2))
    make_limit(risk.cube, name="Endless", end_date="9999-12-31")
    change_limit(make_limit(risk.cube, name="Retired", end_date=day(1)), retired=True)
    for days, items in (1, []), (2, ["Alone"]), (3, ["Alone"]):
        with later(days):
            review_limits()
            change_limit(alone, description=str(days))
        assert [item.sym for item in Item.objects.all()] == items
    item = Item.objects.get()
    assert (item.audience_id, item.tracker.builtin, item.issue_count) == (risk.cube.pk, "limit-faults", 1)


def test_the_item_shows_before_and_after_and_who_can_approve(risk):
    proposal = propose_change(risk.head, make_limit(risk.cube).pk, "change", {"values": 2500}, "<b>Growth</b>")
    shown = pane(risk, "viewer", proposal)
    for text in (
        "<del>greater than 100</del>",
        "<b>greater than 2,500</b>",
        "approved by approver, root.",
        "&lt;b&gt;Gr",
    ):
        assert text in shown
    assert "To add an approver" not in shown


def test_where_nobody_can_approve_the_item_says_how_to_add_an_approver(risk):
    proposal = new(risk.head)
    User.objects.filter(username__in=["approver", "root"]).update(is_active=False)
    shown = pane(risk, "head", proposal)
    assert "Nobody can approve this" in shown
    assert "To add an approver" in shown


def test_of_two_approvals_that_race_only_one_takes_effect(committed_risk):
    risk = committed_risk
    changes = [
        propose_change(risk.manager, pk, "change", {"values": n}) for pk in [make_limit(risk.cube).pk] for n in (2, 3)
    ]
    for first, second in changes, [new(risk.manager, name="New", values=n) for n in (2, 3)]:
        (loser,) = racing.behind(lambda p=first: approve(risk.approver, p), lambda p=second: approve(risk.head, p))
        assert isinstance(loser, Conflict)
        assert Item.objects.get(pk=second.item_id).is_open
    assert [limit.values for limit in Limit.objects.all()] == [[2], [2]]
