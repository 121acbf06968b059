from dataclasses import fields

from tracker import catalog
from tracker.access import Access
from tracker.models import Item
from tracker.queries import lists, sieve
from tracker.queries.filters import ItemFilter

FILTERS = [
    {},
    {"tracker": "Nowhere"},
    {"state": "open"},
    {"state": "closed", "sym": "100%s"},
    {"queue": "Open"},
    {"alertkey": "it's"},
    {"assignee": "analyst"},
    {"assigned": "me"},
    {"assigned": "nobody"},
    {"severity": "high"},
    {"overdue": "true"},
    {"snoozed": "false"},
]


def test_every_field_of_a_filter_is_tried_here_or_kept_from_the_sieve():
    untried = {field.name for field in fields(ItemFilter)} - {name for given in FILTERS for name in given}
    assert not any(sieve.takes(ItemFilter(**{name: "me"})) for name in untried)


def test_it_finds_what_each_filter_finds_alone_and_then_needs_one_statement(cast, django_assert_num_queries):
    sent = cast.send({"alertkey": "it's", "severity": "high"}, {"alertkey": "b", "sym": "100%s"}, {"alertkey": "c"})
    ids = [result.item for result in sent]
    cast.close(ids[1])
    Item.objects.filter(pk=ids[2]).update(overdue=True, assignee_user=cast.analyst.user_id)
    actors = [cast.analyst, cast.stranger]
    known = catalog.current()
    asked = [(Access(actor, known), ItemFilter.parse(given)) for actor in actors for given in FILTERS]
    expected = [list(lists.among(access, wanted, ids)) for access, wanted in asked]
    assert len({*map(tuple, expected)}) > 5
    shared = sieve.Sieve()

    def found(changed):
        return [list(shared.among(access, wanted, changed)) for access, wanted in asked]

    assert found(frozenset(ids)) == expected
    with django_assert_num_queries(1):
        assert found(frozenset(ids)) == expected
