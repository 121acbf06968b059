from dcr.models import Request, Route
from tests.support.engine import found


def test_a_request_awaits_the_stewards_who_did_not_ask_for_it(office):
    Route.objects.create()
    pk = office.ask()
    office.work()
    Request.objects.filter(pk=pk).update(requester="third")
    awaited = [found(actor, approval="me") for actor in (office.checker, office.steward, office.third, office.reader)]
    assert awaited == [[pk], [], [], []]
