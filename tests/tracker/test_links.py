import pytest
from django.contrib.auth.models import Group
from guardian.shortcuts import assign_perm

from tests.support.cases import case_of, case_tracker
from tests.support.engine import chain_is_whole, configure, counts_are_true, kinds, queue, refused
from tests.support.rest import Caller, problem, read
from tracker.actions.creation import create_item
from tracker.actions.links import add_links, remove_link
from tracker.actions.transitions import make_transition
from tracker.actions.work import MOST_TOGETHER
from tracker.models import Item, Link


@pytest.fixture
def cases(cast):
    return case_tracker()


@pytest.fixture
def three(cast):
    return [cast.alert(sym=sym, summary=f"Late in {sym}") for sym in "ABC"]


def links(who, item_id):
    return [(row["link"], row["id"]) for row in read(Caller(who).get(f"items/{item_id}/links/"))["results"]]


def test_a_link_reads_from_each_end_and_both_histories_hold_it(cast, three):
    a, b, c = three
    rows = read(Caller("analyst").post(f"items/{a}/links/", {"type": "derives to", "items": [b, c, b]}), 201)["results"]
    assert [(row["id"], row["name"]) for row in rows] == [(b, "Late in B"), (c, "Late in C")]
    assert links("auditor", a) == [("derives to", c), ("derives to", b)]
    assert links("auditor", b) == [("is derived from", a)]
    assert (kinds(a), kinds(b)) == (["created", "linked", "linked"], ["created", "linked"])
    assert all(map(chain_is_whole, three))


def test_the_same_link_again_changes_nothing_and_its_opposite_is_refused(cast, three):
    a, b, _ = three
    add_links(cast.analyst, a, "derives to", [b])
    add_links(cast.analyst, b, "is derived from", [a])
    add_links(cast.analyst, a, "relates to", [b])
    add_links(cast.analyst, b, "relates to", [a])
    with refused(409, "opposite_link"):
        add_links(cast.analyst, b, "derives to", [a])
    assert kinds(a) == ["created", "linked", "linked"]


def test_links_are_paged(cast, three):
    a, b, c = three
    add_links(cast.analyst, a, "contains", [b, c])
    caller = Caller("auditor")
    first = read(caller.get(f"items/{a}/links/", page_size=1))
    second = read(caller.client.get(first["next"]))
    assert ([row["id"] for row in first["results"] + second["results"]], second["next"]) == ([c, b], None)


@pytest.mark.parametrize(
    ("body", "answer"),
    [
        (lambda a, b: {"type": "haunts", "items": [b]}, (400, "unknown_link_type")),
        (lambda a, b: {"type": "contains", "items": [b, a]}, (400, "invalid")),
        (lambda a, b: {"type": "contains", "items": []}, (400, "invalid")),
        (lambda a, b: {"type": "contains", "items": [b, 10**30]}, (400, "invalid")),
        (lambda a, b: {"type": "contains", "items": [b, b + 99]}, (404, "not_found")),
        (lambda a, b: {"type": "contains", "items": [*range(b, b + MOST_TOGETHER + 1)]}, (413, "too_many_items")),
    ],
)
def test_a_bad_request_links_nothing(cast, three, body, answer):
    a, b, _ = three
    assert problem(Caller("analyst").post(f"items/{a}/links/", body(a, b))) == answer
    assert (Link.objects.count(), kinds(b)) == (0, ["created"])


def test_removing_takes_one_type_or_all(cast, three):
    a, b, _ = three
    for text in ("contains", "derives to", "relates to"):
        add_links(cast.analyst, a, text, [b])
    remove_link(cast.analyst, b, a, "is part of")
    assert links("analyst", a) == [("relates to", b), ("derives to", b)]
    caller, route = Caller("analyst"), f"items/{a}/links/{b}/"
    assert caller.post(route, "", "DELETE").status_code == 204
    assert problem(caller.post(route, "", "DELETE")) == (404, "not_found")
    assert (links("analyst", b), kinds(b).count("unlinked")) == ([], 3)


def test_a_link_to_an_invisible_item_is_invisible_and_so_is_its_history(cast, cases, three):
    case = case_of(cast.analyst, three[0])
    for who, sees in (("analyst", True), ("auditor", False)):
        history = read(Caller(who).get(f"items/{three[0]}/history/"))["results"]
        assert links(who, three[0]) == [("is part of", case)] * sees
        assert [entry["kind"] for entry in history] == ["linked"] * sees + ["created"]


def test_a_case_is_made_with_its_links_through_rest(cast, cases, three):
    wanted = [{"type": "is derived from", "item": each} for each in three]
    case = read(Caller("analyst").post("items/", {"tracker": "Cases", "summary": "Pattern", "links": wanted}), 201)
    assert (case["revision"], links("analyst", three[1])) == (4, [("derives to", case["id"])])
    assert chain_is_whole(case["id"])
    assert counts_are_true()


def test_one_item_outside_the_allowed_queues_means_no_case(cast, cases, three):
    cases.allowed_queues.add(queue("Investigating"))
    for each in three[:2]:
        make_transition(cast.analyst, each, "Investigate")
    with refused(400, "queue_not_allowed", f"#{three[2]} is in LateTrade/Open"):
        case_of(cast.analyst, *three)
    assert (Item.objects.count(), Link.objects.count(), kinds(three[0])[-1]) == (3, 0, "transitioned")
    assert counts_are_true()
    assert len(links("analyst", case_of(cast.analyst, *three[:2]))) == 2


def test_the_create_grant_is_enough_for_one_who_may_read(cast):
    configure(cast.tracker, require_create_role=True)
    for group in ("auditors", "feeds"):
        assign_perm("create_items", Group.objects.get(name=group), cast.tracker)
    assert create_item(cast.auditor, "LateTrade", "Found in a review").created_by_id == cast.auditor.user_id
    for actor in (cast.analyst, cast.feed):
        with refused(403, "forbidden"):
            create_item(actor, "LateTrade", "Not mine to make")
