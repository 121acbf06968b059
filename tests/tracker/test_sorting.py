import base64
from decimal import Decimal

from tests.support.engine import queue
from tests.support.rest import Caller, problem, read
from tracker.access import Access
from tracker.actions.assignment import assign
from tracker.actions.editing import edit_payload
from tracker.queries import lists
from tracker.queries.filters import ItemFilter
from tracker.queries.sorting import NAMES, Sort


def stored(cast):
    alerts = [
        {"sym": "B", "severity": "high", "summary": "zebra", "payload": {"n": 10}},
        {"sym": "A", "severity": "low", "summary": "Émile", "payload": {"n": "9.5"}},
        {"sym": "B", "severity": "low", "payload": {"n": "text"}},
        {"sym": "A", "severity": "high", "summary": "apple"},
        {"sym": "A", "severity": "high", "payload": {"n": Decimal("10.0000000000000000001")}},
    ]
    ids = [each.item for each in cast.send(*({"alertkey": n, **alert} for n, alert in enumerate(alerts)))]
    cast.close(ids[0])
    assign(cast.analyst, ids[1], user="supervisor")
    return ids


def test_rest_sorts_and_its_pages_neither_skip_nor_repeat(cast):
    ids, analyst = stored(cast), Caller("analyst")
    for sort, places in {
        "-severity,sym": [4, 3, 0, 1, 2],
        "payload.n": [1, 0, 4, 2, 3],
        "-payload.n": [4, 0, 1, 2, 3],
        "summary": [3, 1, 0, 4, 2],
        "-assignee": [1, 0, 4, 3, 2],
        "-queue,id": [0, 1, 2, 3, 4],
        "id": [0, 1, 2, 3, 4],
    }.items():
        page = read(analyst.get("items/", sort=sort, page_size=2))
        listed = page["results"]
        while page["next"]:
            page = read(analyst.client.get(page["next"]))
            listed += page["results"]
        assert [ids.index(item["id"]) for item in listed] == places, sort


def test_every_column_pages_as_it_lists(cast):
    stored(cast)
    access = Access(cast.analyst)
    for number, name in enumerate(NAMES):
        sort, paged, cursor = Sort.parse("-" * (number % 2) + name), [], None
        for _ in range(3):
            items, cursor = lists.sorted_page(access, ItemFilter(), sort, 2, cursor)
            paged += [item.pk for item in items]
        assert (paged, cursor) == (lists.page_ids(access, ItemFilter(), 9, sort=sort), None), name


def test_a_bad_sort_or_cursor_is_refused(cast):
    analyst = Caller("analyst")
    for sort in ("sevrity", "payload.", "sym,key,summary,queue,id"):
        assert problem(analyst.get("items/", sort=sort)) == (400, "invalid_sort")
    for keys in ("", "[1]", '["NaN","a",1]', '["1e-99999","a",1]', '["0e-99999","a",1]', '[1,"a",null]', "{}"):
        cursor = base64.urlsafe_b64encode(keys.encode()).decode()
        assert problem(analyst.get("items/", sort="payload.n", cursor=cursor)) == (400, "invalid_cursor")


def test_a_group_leads_and_is_counted(cast):
    ids, access = stored(cast), Access(cast.analyst)
    listed = lists.page_ids(access, ItemFilter(), 9, sort=Sort.parse("severity", group="sym"))
    assert list(map(ids.index, listed)) == [1, 4, 3, 2, 0]
    new, closed = queue("Open").pk, queue("Closed").pk
    for wanted, group, counts in [
        (ItemFilter(state="open"), "sym", {"A": 3, "B": 1, "C": 0}),
        (ItemFilter(), "queue", {new: 4, closed: 1}),
        (ItemFilter(q="severity:low"), "queue", {new: 2, closed: 0}),
    ]:
        assert lists.group_counts(access, wanted, group, list(counts), lists.Counts()) == counts


def test_a_payload_field_is_sorted_by_wherever_its_name_also_stands(cast):
    rising = [
        {"n": -1},
        {"other": {"n": "a"}, "n": 2},
        {"n": "3"},
        {"n": "007"},
        {"other": {"n": 1}, "n": "a"},
        {"n": True},
        {"other": {"n": 1}},
    ]
    ids = [cast.alert(alertkey=str(number), payload=payload) for number, payload in enumerate(rising)]
    ids.insert(0, cast.alert(alertkey="edited", payload={"n": "z"}))
    edit_payload(cast.analyst, ids[0], {"n": -2})
    assert lists.page_ids(Access(cast.analyst), ItemFilter(), 9, sort=Sort.parse("payload.n")) == ids
