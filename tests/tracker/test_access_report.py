"""Who may do what."""

from contextlib import suppress

import pytest
from django.contrib.auth.models import Group, User
from django.db import transaction
from django.urls import reverse
from guardian.shortcuts import assign_perm

from dcr.models import Settings
from extracts.models import TradingEntity
from limits.models import Cube
from tests.support.cast import SYSTEM
from tests.support.engine import configure
from tests.support.surfaces import signed_in
from tracker.access import Access
from tracker.actions.accounts import create_token
from tracker.actions.comments import add_comment, delete_comment
from tracker.actions.creation import create_item
from tracker.actions.locks import lock
from tracker.actions.rules import save_routing_rule
from tracker.common.errors import Forbidden, NotFound
from tracker.models import Account, Grant
from tracker.queries.audit.rights import PARTS, Report


def report(**filters):
    return Report(Access(SYSTEM), filters)


def test_grants_follow_the_rule_with_all_that_it_implies(cast):
    User.objects.filter(username="supervisor").update(is_active=False)
    rows = {row["user"]: row for row in report(on="Tracker LateTrade").grants()}
    assert rows.keys() == {"admin", "analyst", "auditor", "feed"}
    assert rows["analyst"]["may"] == ["Read items", "Read and work items", "Create items by hand"]
    assert (rows["feed"]["may"], rows["feed"]["through"]) == (["Post alerts"], ["feeds"])
    assert rows["admin"]["through"] == ["(administrator)"]


@pytest.mark.parametrize("basis", [None, Grant.VIEW, Grant.WORK])
def test_the_report_says_what_a_user_can_really_do(cast, basis):
    configure(cast.tracker, locking=True)
    item, locked, me = cast.alert(alertkey="a"), cast.alert(alertkey="b"), cast.stranger
    add_comment(cast.analyst, item, "To be deleted.")
    lock(cast.analyst, locked)
    cast.user("stranger").groups.add(group := Group.objects.create(name="tried"))
    if basis:
        assign_perm(basis, group, cast.tracker)
    deeds = {
        Grant.VIEW: lambda: Access(me).item(item),
        Grant.WORK: lambda: add_comment(me, item, "Seen."),
        Grant.RAISE: lambda: cast.send({}, actor=me)[0].refusal is None,
        Grant.CREATE: lambda: create_item(me, "LateTrade", sym="BP.L", summary="By hand"),
        Grant.OVERRIDE_LOCK: lambda: lock(me, locked, override=True),
        Grant.DELETE: lambda: delete_comment(me, item, 2) is None,
        Grant.RULES: lambda: save_routing_rule(me, None, tracker="LateTrade", name="A", condition="x", severity="low"),
    }

    def can(deed):
        with suppress(Forbidden, NotFound), transaction.atomic():
            done = deed()
            transaction.set_rollback(True)
            return done

    for extra in (Grant.RAISE, Grant.CREATE, Grant.OVERRIDE_LOCK, Grant.DELETE, Grant.RULES):
        assign_perm(extra, group, cast.tracker)
        reported = [right for row in report(user="stranger").grants() for right in row["may"]]
        assert reported == [grant.label for grant in Grant if can(deeds[grant])]


def test_the_apps_are_covered_and_a_cube_is_seen_through_its_provider(cast):
    feeds, entity = Group.objects.get(name="feeds"), TradingEntity.objects.create(code="UK", name="Metals")
    Cube.objects.create(server="extracts", name="UK", provider=entity, levels=["lot"])
    assign_perm("run_extracts", feeds, entity)
    assign_perm("post_dcr_events", feeds, Settings.objects.get_or_create()[0])
    assert {row["on"]: row["may"] for row in report(user="feed").grants()} == {
        f"Cube {Cube.objects.get()}": ["See limits, figures and items"],
        "Data changes": ["Post the vendor's events"],
        "Tracker LateTrade": ["Post alerts"],
        "Trading entity UK": ["Read snapshots, runs and their items", "Read, start runs and work their items"],
    }


def test_a_restriction_names_those_who_get_through_it(cast):
    for name in ("auditors", "supervisors"):
        assign_perm("use_queue", Group.objects.get(name=name), cast.tracker.queues.get(name="Escalated"))
    rows = {row["restricted"]: (row["groups"], row["users"]) for row in report(on="Tracker LateTrade").restrictions()}
    assert rows["Queue Escalated"] == (["auditors", "supervisors"], ["admin", "supervisor"])
    assert rows["Transition Escalate, from Investigating"] == ([], ["admin", "supervisor"])
    assert rows["Transition Reopen"] == (["supervisors"], ["admin", "supervisor"])
    assert "Transition Close, from Investigating" not in rows


def test_people_and_tokens_and_every_part_in_pages(cast):
    Account.objects.create(user=cast.user("feed"), service=True)
    create_token(SYSTEM, "feed", "Nightly", read_only=True)
    client = signed_in(cast, "admin")
    people = {row["user"]: row for row in report().people()}
    assert [people[name]["kind"] for name in ("admin", "feed", "analyst")] == [
        "administrator",
        "service account",
        "person",
    ]
    assert [name for name in people if people[name]["last_sign_in"]] == ["admin"]
    assert [(row["user"], row["token"], row["read_only"]) for row in report().tokens()] == [("feed", "Nightly", True)]
    for part in PARTS:
        address, rows = reverse("api:access-report", args=[part.name]) + "?page_size=2", []
        while address:
            answer = client.get(address).json()
            rows, address = rows + answer["results"], answer["next"]
        assert [list(row) for row in rows] == [part.columns.split() for _ in part.rows(report())]
        assert client.get(reverse("access-report", args=[part.name])).text.count("<tr>") == len(rows) + 1
    assert client.get(reverse("access-report", args=["nothing"])).status_code == 404
