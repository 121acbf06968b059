from dcr.actions.raising import register
from dcr.hubs.builtin import BuiltinHub
from dcr.models import Route
from tests.support.dcr_hub import approval
from tests.support.engine import found


def test_a_request_awaits_the_stewards_who_neither_asked_nor_registered(office, doctor):
    Route.objects.create()
    pk = register(office.checker, approval(BuiltinHub(), doctor, ("LastName", "Silva", "Roy")).request).pk
    awaited = [found(actor, approval="me") for actor in (office.third, office.steward, office.checker, office.reader)]
    assert awaited == [[pk], [], [], []]
