"""The feed that subscribers follow."""

import threading
from decimal import Decimal

import pytest
from django.db import transaction

from tests.support import racing
from tests.support.cast import SYSTEM
from tests.support.rest import Caller, problem, read
from tracker.actions.comments import add_comment, delete_comment
from tracker.actions.editing import edit_payload
from tracker.actions.links import add_links
from tracker.actions.upkeep import number_changes
from tracker.api.changes import ChangePage, ItemOutline
from tracker.common import sql
from tracker.models import Entry, Queue, Tracker
from tracker.queries import feed


@pytest.fixture
def hidden(cast):
    """Alerts for a tracker that only administrators see."""
    Queue.objects.create(tracker=Tracker.objects.create(name="Hidden"), name="Open", state="initial")
    return {"tracker": "Hidden", "sym": "SECRET"}


def keys(page):
    return [(row["item"], row["entry"]["seq"]) for row in page["results"]]


def catch_up(caller, **query):
    """The entries of each page, and the cursor reached."""
    pages = [read(caller.get("changes/", **query))]
    while pages[-1]["next"]:
        pages.append(read(caller.client.get(pages[-1]["next"])))
    return [keys(page) for page in pages], pages[-1]["cursor"]


def test_changes_come_oldest_first_with_their_entry_and_item(cast):
    first, second = cast.alert(payload={"venue": "XLON"}), cast.alert(sym="BP.L")
    edit_payload(cast.analyst, first, {"price": Decimal("1.10")})
    cast.close(first)
    auditor = Caller("auditor")
    page = read(auditor.get("changes/"))
    assert keys(page) == [(first, 1), (second, 1), (first, 2), (first, 3), (first, 4)]
    assert page["next"] is None
    last = page["results"][-1]
    assert last["entry"] == read(auditor.get(f"items/{first}/history/"))["results"][0]
    whole = read(auditor.get(f"items/{first}/"))
    assert last["current"] == {name: whole[name] for name in ItemOutline().fields}
    shape = ChangePage().fields
    assert (page.keys(), last.keys()) == (shape.keys(), shape["results"].child.fields.keys())


def test_a_cursor_resumes_from_now_after_a_page_or_after_any_one_change(cast):
    auditor = Caller("auditor")
    assert catch_up(auditor) == catch_up(auditor, cursor="now") == ([[]], "0-0")
    cast.alert(sym="Earlier")
    pages, cursor = catch_up(auditor, cursor="now")
    assert pages == [[]]
    item = cast.send({}, {}, {})[0].item
    page = read(auditor.get("changes/", cursor=cursor))
    assert keys(page) == [(item, 1), (item, 2), (item, 3)]
    assert catch_up(auditor, cursor=page["results"][0]["cursor"]) == ([[(item, 2), (item, 3)]], page["cursor"])
    assert catch_up(auditor, cursor=page["cursor"]) == ([[]], page["cursor"])


def test_page_size_holds_inside_one_large_change(cast):
    before = cast.alert(sym="Before")
    item = cast.send(*[{}] * 10_000)[0].item
    auditor = Caller("auditor")
    assert keys(read(auditor.get("changes/", page_size=3))) == [(before, 1), (item, 1), (item, 2)]
    pages, _ = catch_up(auditor, page_size=5000)
    assert [len(page) for page in pages] == [1000] * 10 + [1]
    assert [key for page in pages for key in page] == [(before, 1), *((item, seq) for seq in range(1, 10_001))]


def test_a_page_of_large_items_stops_short_and_loses_nothing(cast, monkeypatch):
    monkeypatch.setattr(feed, "MAX_PAGE_CHARACTERS", 15_000)
    item = cast.send(*[{"payload": {"text": "x" * 10_000}}] * 3)[0].item
    assert catch_up(Caller("auditor"))[0] == [[(item, 1), (item, 2)], [(item, 3)]]


@pytest.mark.parametrize("page_size", [1, 2, 3, 50])
def test_a_subscriber_gets_only_what_they_may_see(cast, hidden, page_size):
    secret, item, *_ = (result.item for result in cast.send(hidden, {}, hidden, {}, hidden, actor=SYSTEM))
    add_links(cast.admin, item, "derives to", [secret])
    add_comment(cast.analyst, item, "Seen")

    def seen(username, **query):
        pages, cursor = catch_up(Caller(username), page_size=page_size, **query)
        assert cursor == str(feed.end())
        assert max(map(len, pages)) <= page_size
        return [key for page in pages for key in page]

    assert seen("auditor") == [(item, 1), (item, 2), (item, 4)]
    assert seen("admin", tracker="LateTrade") == [(item, 1), (item, 2), (item, 3), (item, 4)]
    assert sorted(seen("admin")) == sorted(Entry.objects.values_list("item", "seq"))
    assert seen("stranger") == seen("feed") == seen("auditor", tracker="Hidden") == seen("admin", tracker="None") == []


def test_a_request_passes_a_bounded_number_of_invisible_changes(cast, hidden, monkeypatch):
    monkeypatch.setattr(feed, "LOOK_AHEAD", (3, 5))
    cast.send(*[hidden] * 25, actor=SYSTEM)
    item = cast.alert()
    assert catch_up(Caller("auditor"), page_size=2)[0] == [[], [], [(item, 1)]]


def test_a_tracker_that_is_made_during_a_request_is_not_passed_over(cast, monkeypatch):
    admin, first, follow = Caller("admin"), cast.alert(), feed.follow

    def overtaken(*arguments):
        Queue.objects.create(tracker=Tracker.objects.create(name="New"), name="Open", state="initial")
        cast.send({"tracker": "New"}, actor=SYSTEM)
        number_changes()
        return follow(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(feed, "follow", overtaken)
        pages, cursor = catch_up(admin)
    assert pages == [[(first, 1)]]
    assert [row["current"]["tracker"] for row in read(admin.get("changes/", cursor=cursor))["results"]] == ["New"]


def test_a_cursor_past_the_entries_of_its_change_goes_on_with_the_next(cast):
    _, second = cast.alert(), cast.alert(sym="BP.L")
    assert catch_up(Caller("auditor"), cursor="1-999999999")[0] == [[(second, 1)]]


def test_a_deleted_comment_is_not_replayed(cast):
    item = cast.alert()
    delete_comment(cast.admin, item, add_comment(cast.analyst, item, "A client's address").seq)
    assert b"address" not in Caller("auditor").get("changes/").content


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        *(({"cursor": bad}, (400, "invalid_cursor")) for bad in ("", "7", "-1-0", "1-1\n", "9" * 30 + "-0", "\0")),
        ({"cursor": "99-0"}, (409, "cursor_ahead")),
        ({"page_size": 0}, (400, "invalid")),
        ({"state": "open"}, (400, "unknown_filter")),
        ({"tracker": "\0"}, (400, "invalid_text")),
    ],
)
def test_a_bad_request_is_refused(cast, query, expected):
    assert problem(Caller("auditor").get("changes/", **query)) == expected


def test_a_change_that_commits_late_is_not_missed_as_it_would_be_by_id(committed_cast):
    cast, auditor = committed_cast, Caller("auditor")
    slow, quick = cast.alert(), cast.alert(sym="BP.L")
    _, cursor = catch_up(auditor)

    def overtake():
        add_comment(cast.analyst, quick, "Began second")
        return *catch_up(auditor, cursor=cursor), sql.run("SELECT max(id) FROM tracker_change")[0][0]

    with transaction.atomic():
        add_comment(cast.analyst, slow, "Began first")
        ((pages, cursor, last_id),) = racing.finish([racing.start(overtake)])
    assert pages == [[(quick, 2)]]
    assert catch_up(auditor, cursor=cursor)[0] == [[(slow, 2)]]
    assert not sql.run("SELECT FROM tracker_change WHERE id > %s", last_id)


def test_subscribers_get_every_entry_once_and_in_one_order_while_others_write(committed_cast):
    cast, finished = committed_cast, threading.Event()

    def write():
        for number in range(15):
            with transaction.atomic():
                (result, _) = cast.send({"sym": f"S{number % 4}"}, {"sym": f"S{number % 4}"})
            add_comment(cast.analyst, result.item, "Seen")

    def follow(caller, page_size):
        seen, cursor, last = [], "0-0", False
        while not last:
            last = finished.is_set()
            pages, cursor = catch_up(caller, cursor=cursor, page_size=page_size)
            seen += [key for page in pages for key in page]
        return seen

    callers = {size: Caller("auditor") for size in (7, 1000)}
    followers = [racing.start(lambda size=size: follow(callers[size], size)) for size in callers]
    written = racing.together(3, write)
    finished.set()
    first, second = racing.finish(followers)
    assert written == [None] * 3
    assert first == second
    assert sorted(first, key=lambda key: key[0]) == sorted(Entry.objects.values_list("item", "seq"))
