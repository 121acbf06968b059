import pytest

from tests.support.engine import found, refused
from tracker.access import Access
from tracker.actions.assignment import assign
from tracker.actions.comments import add_comment
from tracker.actions.editing import edit_payload
from tracker.queries import lists, scanning
from tracker.queries.filters import ItemFilter


def test_each_filter_picks_its_items_and_filters_combine(cast):
    long_key = "k" * 150
    closed = cast.close(cast.alert(sym="BP.L", alertkey=long_key + "1")).pk
    shared = assign(cast.analyst, cast.alert(alertkey=long_key + "2", severity="high"), group="analysts").pk
    free = cast.alert()
    for wanted, ids in [
        ({}, [free, shared, closed]),
        ({"tracker": "LateTrade", "state": "", "sym": None}, [free, shared, closed]),
        ({"tracker": "System"}, []),
        ({"state": "open"}, [free, shared]),
        ({"state": "closed"}, [closed]),
        ({"queue": "Closed"}, [closed]),
        ({"queue": "Closed", "state": "open"}, []),
        ({"queue": "Absent"}, []),
        ({"sym": "BP.L"}, [closed]),
        ({"sym": "BP"}, []),
        ({"sym": "BP.L", "state": "open"}, []),
        ({"alertkey": long_key + "2"}, [shared]),
        ({"assignee": "analyst"}, [closed]),
        ({"assignee": "analysts"}, [shared]),
        ({"assignee": "absent"}, []),
        ({"assigned": "me"}, [shared, closed]),
        ({"assigned": "nobody"}, [free]),
        ({"severity": "high"}, [shared]),
        ({"overdue": True}, []),
    ]:
        assert found(cast.analyst, **wanted) == ids, wanted
        assert found(cast.stranger, **wanted) == found(cast.feed, **wanted) == [], wanted


def test_search_finds_every_word_of_an_item_whatever_its_case_or_punctuation(cast):
    cast.alert(sym="BP.L", summary="Reported early")
    item_id = cast.alert(summary="Reported late from Zürich", payload={"legs": [{"ref": "TRD-48213", "qty": 12000}]})
    add_comment(cast.analyst, item_id, "Phoned the broker.")
    edit_payload(cast.analyst, item_id, {"desk": "equities"})
    for text in ("vod.l", "ZÜRICH", "late reported", "trd-48213", "12000", "brok", "equities", "'late' & !vod:*"):
        assert found(cast.analyst, q=text) == [item_id], text
    for text in ("late early", "4821", "!!!"):
        assert found(cast.analyst, q=text) == [], text
    assert found(cast.stranger, q="late") == []


@pytest.mark.parametrize("oldest_first", [False, True])
@pytest.mark.parametrize("wanted", [ItemFilter(), ItemFilter(sym="VOD.L")])
def test_pages_run_through_every_queue_in_order_of_id(cast, wanted, oldest_first):
    ids = [result.item for result in cast.send(*({"alertkey": n} for n in range(6)))]
    cast.close(ids[1])
    cast.close(ids[4])
    pages, beyond = [], None
    for _ in range(3):
        items, beyond = lists.page(Access(cast.analyst), wanted, 2, beyond=beyond, oldest_first=oldest_first)
        pages += [item.pk for item in items]
    assert (pages, beyond) == (sorted(ids, reverse=not oldest_first), None)


@pytest.mark.parametrize(
    ("wanted", "code"),
    [
        ({"colour": "red"}, "unknown_filter"),
        ({"state": "ajar"}, "invalid_filter"),
        ({"sym": ["A"]}, "invalid_filter"),
        ({"sym": "A\0"}, "invalid_text"),
    ],
)
def test_a_bad_filter_is_refused_by_name(wanted, code):
    with refused(400, code, *wanted):
        ItemFilter.parse(wanted)


@pytest.mark.parametrize("oldest_first", [False, True])
def test_pages_are_the_same_however_few_items_are_looked_at_first(cast, monkeypatch, oldest_first):
    ids = [cast.alert(alertkey=str(number), summary="late") for number in range(14)]
    for pk in ids[3:11:2]:
        cast.close(pk)
    for pk in ids[::4]:
        assign(cast.analyst, pk, group="analysts")
    filters = [{"state": "open"}, {"state": "closed"}, {"assigned": "me"}, {"q": "late is:closed"}, {"q": "not late"}]
    for name, value in (("NEAREST", 1), ("_GROWTH", 2), ("_FEW_PLACES", 1)):
        monkeypatch.setattr(scanning, name, value)
    access = Access(cast.admin)
    for wanted in map(ItemFilter.parse, filters):
        listed, beyond = lists.page(access, wanted, 2, oldest_first=oldest_first)
        while beyond:
            more, beyond = lists.page(access, wanted, 2, beyond=beyond, oldest_first=oldest_first)
            listed += more
        assert listed == list(wanted.matching(access).order_by("pk" if oldest_first else "-pk")), wanted
