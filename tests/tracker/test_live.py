import json

import pytest
from django.contrib.auth.models import Group

from tests.support.viewers import DeskPage, Live, Subscriber
from tracker.actions.comments import add_comment
from tracker.common.errors import Invalid
from tracker.live import subscription, window
from tracker.live.subscription import Subscription


@pytest.fixture
def live():
    return Live()


def many(cast, count, **fields):
    return [result.item for result in cast.send(*({"alertkey": str(n), **fields} for n in range(count)))]


@pytest.mark.parametrize(
    ("max_rows", "cut"), [(-2, slice(3, None)), (2, slice(2)), (0, slice(None)), (-9, slice(None))]
)
def test_max_rows_cuts_the_snapshot_by_id(cast, live, max_rows, cut):
    ids = many(cast, 5)

    client = live.add(Subscriber(cast.analyst, max_rows))

    assert [frame["type"] for frame in client.frames] == ["snapshot"]
    assert sorted(client.state) == ids[cut]


def test_a_change_carries_only_the_rows_that_changed(cast, live):
    first, second, _ = many(cast, 3)
    client = live.add(Subscriber(cast.analyst, state="open"))

    add_comment(cast.analyst, first, "Seen.")
    cast.close(second)
    live.settle()

    (change,) = client.frames[1:]
    assert ([item["id"] for item in change["items"]], change["removed"]) == ([first], [second])


def test_an_item_that_the_subscriber_never_held_is_not_named_when_it_stops_matching(cast, live):
    old, _ = many(cast, 2)
    client = live.add(Subscriber(cast.analyst, -1, state="open"))

    cast.close(old)
    live.settle()

    assert len(client.frames) == 1


@pytest.mark.parametrize("max_rows", [0, -10, 10])
def test_a_large_snapshot_continues_in_changes_and_ends_true(cast, live, monkeypatch, max_rows):
    monkeypatch.setattr(subscription, "ROWS_A_ROUND", 3)
    ids = many(cast, 10)
    client = Subscriber(cast.analyst, max_rows, state="open")
    live.clients[client.viewer] = client

    live.turn()
    for item_id in (ids[0], ids[-1]):
        cast.close(item_id)
    live.settle()

    assert [frame["type"] for frame in client.frames[:3]] == ["snapshot", "change", "change"]
    assert sorted(client.state) == ids[1:-1]


def test_no_frame_of_several_rows_outgrows_a_megabyte(cast, live):
    ids = many(cast, 5, payload={"text": "x" * 400_000})

    client = live.add(Subscriber(cast.analyst))

    assert sorted(client.state) == ids
    assert max(len(json.dumps(frame)) for frame in client.frames) < 2**20


def test_a_client_that_was_not_reading_gets_only_the_latest_state(cast, live):
    client = live.add(Subscriber(cast.analyst))

    client.viewer.is_busy = True
    for _ in range(5):
        item_id = cast.alert()
        assert not live.turn()
    client.viewer.is_busy = False
    live.settle()

    assert [[item["issue_count"] for item in frame["items"]] for frame in client.frames] == [[], [5]]
    assert list(client.state) == [item_id]


def test_a_client_that_is_too_far_behind_gets_a_new_snapshot(cast, live, monkeypatch):
    monkeypatch.setattr(subscription, "MOST_SURPLUS", 3)
    client = live.add(Subscriber(cast.analyst, -2))

    ids = many(cast, 4)
    live.settle()

    assert [frame["type"] for frame in client.frames] == ["snapshot", "snapshot"]
    assert sorted(client.state) == ids[2:]


def test_a_new_subscription_replaces_the_old(cast, live):
    cast.alert(sym="A")
    wanted = cast.alert(sym="B")
    client = live.add(Subscriber(cast.analyst, sym="A"))

    client.ask(sym="B")
    live.settle()
    cast.alert(sym="A")
    live.settle()

    assert (list(client.state), len(client.frames)) == ([wanted], 2)


def test_a_new_grant_brings_its_items_and_an_unrelated_change_brings_nothing(cast, live):
    item_id = cast.alert()
    stranger, analyst = live.add(Subscriber(cast.stranger)), live.add(Subscriber(cast.analyst))

    cast.user("stranger").groups.add(Group.objects.get(name="auditors"))
    Group.objects.create(name="newcomers")
    live.settle()

    assert list(stranger.state) == [item_id]
    assert len(analyst.frames) == 1


def test_deactivating_a_user_closes_their_view_even_while_it_is_not_reading(cast, live):
    client = live.add(Subscriber(cast.analyst))
    client.viewer.is_busy = True

    user = cast.user("analyst")
    user.is_active = False
    user.save()
    live.settle()

    assert client.closed_by.status == 401


@pytest.mark.parametrize(
    "request_",
    [{"filter": {"colour": "red"}}, {"filter": "open"}, {"max_rows": "many"}, {"max_rows": True}, {"rows": 1}],
)
def test_a_bad_subscription_is_refused(request_):
    with pytest.raises(Invalid):
        Subscription(request_)


def test_the_desk_keeps_its_window_full_and_says_how_many_there_are(cast, live):
    ids = many(cast, 1200)
    page = live.add(DeskPage(cast.analyst, -2))
    assert (page.state["order"], page.state["total"]) == (ids[:-3:-1], "2 of 1,200")

    cast.close(ids[-1])
    live.settle()

    assert (page.state["order"], page.state["total"]) == (ids[-2:-4:-1], "2 of 1,199")
    assert list(page.frames[-1]["rows"]) == [str(ids[-3])]
    assert page.state["counts"][f"tracker-{cast.tracker.pk}"] == "1,199"
    assert live.add(DeskPage(cast.analyst, -2, sym="VOD.L")).state["total"] == "2 of 1,000+"


def test_a_long_list_reaches_the_desk_over_several_rounds(cast, live, monkeypatch):
    monkeypatch.setattr(window, "ROWS_A_ROUND", 2)
    ids = many(cast, 5)

    page = live.add(DeskPage(cast.analyst))

    assert [len(frame["rows"]) for frame in page.frames] == [2, 2, 1]
    assert [frame["order"] for frame in page.frames if "order" in frame] == [ids[::-1]]
    assert list(page.state["rows"]) == ids[::-1]
