from tests.support.jobs import refusals
from tracker.actions.bulk import orders


def test_a_job_confirms_only_the_requests_that_its_user_neither_asked_nor_proposed(office):
    asked, proposed, free = office.ask(by=office.third), office.ask(LastName="Ito"), office.ask(LastName="Li")
    propose = orders.Transition("Propose rejection", "Checked by phone.")
    assert refusals(office.checker, propose, [asked, free]) == refusals(office.third, propose, [proposed]) == {}

    skipped = refusals(office.third, orders.Transition("Confirm rejection"), [asked, proposed, free])
    assert skipped == {asked: "four_eyes", proposed: "four_eyes"}
    assert [office.state(pk)[0] for pk in (asked, proposed, free)] == ["PENDING", "PENDING", "REJECTED"]
