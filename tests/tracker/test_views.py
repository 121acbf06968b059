"""Views: their addresses, their columns and groups as they change, and the saved ones."""

import re

import pytest
from django.contrib.auth.models import Group
from django.test import Client

from tests.support.cast import SYSTEM
from tests.support.viewers import DeskPage, Live
from tracker.actions import saved_views
from tracker.actions.accounts import create_token
from tracker.actions.assignment import assign
from tracker.actions.transitions import make_transition
from tracker.common.errors import Conflict, Invalid
from tracker.models import Item
from tracker.queries import groups, lists
from tracker.queries.patience import TooSlow
from tracker.queries.views import ItemView


@pytest.fixture
def live():
    return Live()


def rest(role):
    return Client(headers={"Authorization": f"Bearer {create_token(SYSTEM, role, 'Test')}"})


def cells(page, item_id):
    return [re.sub(r"<.*?>", "", each) for each in re.findall(r"<td.*?>(.*?)</td>", page.state["rows"][item_id])]


def counted(page):
    return [(group["label"], group["count"], group["shown"]) for group in page.state["groups"]]


@pytest.mark.parametrize(
    ("query", "state", "snoozed", "shortest"),
    [
        ("state=open&item=4&max_rows=-100", "open", "false", ""),
        ("snoozed=&state=", "", "", "state=&snoozed="),
        ("queue=Closed", "", "false", "queue=Closed"),
        ("q=is:snoozed", "open", "", "q=is:snoozed"),
        ("q=resolution:Duplicate", "", "false", "q=resolution:Duplicate"),
        ("q=was_closed:today", "", "false", "q=was_closed:today"),
        ("q=%2312", "", "", "q=%2312"),
        ("q=is:closed&state=open", "open", "false", "state=open&q=is:closed"),
    ],
)
def test_closed_and_snoozed_items_are_hidden_unless_asked_for(query, state, snoozed, shortest):
    view = ItemView.read(query)

    assert (view.wanted.state, view.wanted.snoozed, view.query) == (state, snoozed, shortest)
    assert ItemView.read(view.query) == view


@pytest.mark.parametrize("columns", ["payload.", "payload", "sym,%00", ",".join(f"payload.f{n}" for n in range(30))])
def test_columns_that_cannot_be_are_refused(columns):
    with pytest.raises(Invalid, match="columns"):
        ItemView.read(f"columns={columns}")


def test_payload_columns_are_suggested_and_shown_as_text(cast, live, client):
    item_id = cast.alert(payload={"order": {"size": 1200}, "a.b,c": "<b>", "legs": [{"ok": True}]})
    client.force_login(cast.user("analyst"))

    offered = client.get("/desk/columns/").text
    page = live.add(
        DeskPage(cast.analyst, columns='payload.order.size,payload."a.b,c",payload.legs.0.ok,payload.no,sym')
    )

    assert re.findall(r'value="(payload.*?)"', offered) == [
        "payload.order.size",
        "payload.&quot;a.b,c&quot;",
        "payload.legs",
    ]
    assert cells(page, item_id) == [f"#{item_id}", "1200", "&lt;b&gt;", "true", "", "VOD.L"]


def test_a_sorted_list_follows_changes_and_new_columns_redraw_it(cast, live):
    low, high = cast.alert(alertkey="a", severity="low"), cast.alert(alertkey="b", severity="high")
    page = live.add(DeskPage(cast.analyst, -1, sort="-severity"))
    assert page.state["order"] == [high]

    cast.alert(alertkey="a", severity="critical")
    live.settle()
    assert page.state["order"] == [low]

    page.ask(-1, sort="-severity", columns="key")
    live.settle()
    assert cells(page, low) == [f"#{low}", "a"]


def test_opening_an_item_neither_reads_nor_sends_the_list_again(cast, live, monkeypatch):
    item_id = cast.alert()
    page = live.add(DeskPage(cast.analyst))
    monkeypatch.delattr(lists, "page_ids")

    page.ask(item=str(item_id), hold="1")
    live.settle()

    assert page.frames[-1] == {"type": "news", "item": [item_id, 1], "linked": 0}


def test_new_items_push_no_row_out_of_a_list_that_someone_is_working(cast, live):
    ids = [cast.alert(alertkey=str(n)) for n in range(3)]
    page = live.add(DeskPage(cast.analyst, -2, hold="1"))

    ids += [result.item for result in cast.send(*({"alertkey": f"new {n}"} for n in range(3)))]
    live.settle()
    assert page.state["order"] == ids[:0:-1]

    page.ask(-2)
    live.settle()
    assert page.state["order"] == ids[:3:-1]


def test_groups_count_all_their_items_and_show_those_that_are_unfolded(cast, live, client, monkeypatch):
    ids = [cast.alert(sym=sym, alertkey=str(n)) for n, sym in enumerate("BBCAB")]
    Item.objects.filter(sym="C").update(sym="")
    by_sym = live.add(DeskPage(cast.analyst, -2, group="sym", **{"except": '["B"]'}))
    by_queue = live.add(DeskPage(cast.analyst, group="queue", tracker="LateTrade"))
    assert counted(by_sym) == [("B", 3, 2), ("No sym", 1, 0), ("A", 1, 0)]
    assert (by_sym.state["order"], by_sym.state["total"]) == ([ids[4], ids[1]], "5 in 3 groups")

    make_transition(cast.analyst, ids[0], "Investigate")
    cast.close(ids[3])
    live.settle()
    assert counted(by_sym) == [("B", 3, 2), ("No sym", 1, 0)]
    assert counted(by_queue) == [("Open", 3, 3), ("Investigating", 1, 1)]

    client.force_login(cast.user("analyst"))
    for key, members in (("B", [ids[0], ids[1], ids[4]]), ("", [ids[2]])):
        assert sorted(client.get("/desk/members/", {"query": "group=sym", "key": key}).json()["items"]) == members

    monkeypatch.setattr(groups, "MOST_GROUPED", 1)
    beyond = live.add(DeskPage(cast.analyst, group="sym"))
    assert (counted(beyond), beyond.state["total"]) == ([("B", 3, 1)], "4 in 1 or more groups")


def test_rest_gives_the_groups_and_the_hints_that_the_desk_shows(cast, monkeypatch):
    ids = [cast.alert(sym=sym, alertkey=str(n), severity="low" if n else "high") for n, sym in enumerate("ABB")]
    cast.close(ids[0])
    client = rest("analyst")

    assert client.get("/api/v1/items/groups/?group=sym").json() == {
        "results": [
            {"key": "B", "label": "B", "count": 2, "severity": "low"},
            {"key": "A", "label": "A", "count": 1, "severity": "high"},
        ],
        "complete": True,
    }
    monkeypatch.setattr(groups, "MOST_GROUPED", 1)
    cut = client.get("/api/v1/items/groups/?group=queue&tracker=LateTrade&state=open").json()
    assert ([(each["label"], each["count"]) for each in cut["results"]], cut["complete"]) == ([("Open", 2)], False)
    assert client.get("/api/v1/items/groups/").json()["code"] == "invalid_group"
    (hint,) = client.get("/api/v1/items/hints/?q=sevrity:high").json()["hints"]
    assert "did you mean severity?" in hint


def test_any_view_that_can_be_saved_can_be_asked_for(cast):
    client = rest("analyst")
    view = saved_views.save_view(cast.analyst, "Deep", "group=sym&sort=-severity,opened,key,alerts")

    assert client.get("/api/v1/items/", ItemView.read(view.query).in_rest).status_code == 200
    with pytest.raises(Invalid, match="encoded for an address"):
        saved_views.save_view(cast.analyst, "Long", "q=" + "東" * 3000)


def test_a_search_that_is_stopped_says_so_in_the_list(cast, live, monkeypatch):
    def stop(*args, **kwargs):
        raise TooSlow("This search was stopped.")

    monkeypatch.setattr(lists, "page_ids", stop)
    page = live.add(DeskPage(cast.analyst, q="late"))

    assert (page.closed_by, page.state["view"]["hint"]) == (None, "This search was stopped.")


def test_a_shared_view_gives_each_reader_their_own_items_and_only_its_owner_changes_it(cast):
    mine, theirs = cast.alert(alertkey="a"), cast.alert(alertkey="b")
    assign(cast.analyst, mine, user="analyst")
    assign(cast.analyst, theirs, user="supervisor")
    owner, teammate, auditor = rest("analyst"), rest("supervisor"), rest("auditor")
    asked = {"name": " Morning ", "query": "sort=-severity&assigned=me&item=3", "shared_with": "analysts"}

    view = owner.post("/api/v1/views/", asked, "application/json").json()
    url = f"/api/v1/views/{view['id']}/"

    assert (view["name"], view["query"]) == ("Morning", "assigned=me&sort=-severity")
    for reader, item_id in ((owner, mine), (teammate, theirs)):
        assert reader.get("/api/v1/views/").json()["results"] == [view]
        assert [item["id"] for item in reader.get("/api/v1/items/", view["filter"]).json()["results"]] == [item_id]
    assert (teammate.delete(url).status_code, auditor.get(url).status_code) == (403, 404)
    assert owner.patch(url, {"shared_with": "auditors"}, "application/json").json()["code"] == "not_your_group"
    assert owner.patch(url, {"query": "sort=colour"}, "application/json").json()["code"] == "invalid_sort"

    Group.objects.get(name="analysts").user_set.remove(cast.user("analyst"))
    assert owner.patch(url, {"name": "Early", "shared_with": "analysts"}, "application/json").json()["name"] == "Early"
    assert owner.patch(url, {"shared_with": None}, "application/json").json()["shared_with"] is None
    assert teammate.get(url).status_code == 404
    assert (owner.delete(url).status_code, owner.get(url).status_code) == (204, 404)


def test_a_user_has_so_many_views_and_each_name_once(cast, monkeypatch):
    monkeypatch.setattr(saved_views, "MOST_VIEWS", 2)
    saved_views.save_view(cast.analyst, "One", "")
    saved_views.save_view(cast.supervisor, "One", "")
    second = saved_views.save_view(cast.analyst, "Two", "")

    with pytest.raises(Conflict, match="already a view named 'One'"):
        saved_views.change_view(cast.analyst, second.pk, name="One")
    with pytest.raises(Conflict, match="You have 2 views"):
        saved_views.save_view(cast.analyst, "Three", "")
