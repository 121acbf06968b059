"""What the Library's page holds. A journey checks how it is drawn."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.support.cast import SYSTEM
from tracker.actions.moves import move
from tracker.actions.transitions import make_transition
from tracker.actions.work import working
from tracker.models import Queue, Tracker, Transition
from tracker.queries import trails

MARKUP = '"><img src=x>'


@pytest.fixture
def visit(cast, client):
    def get(role, **query):
        client.force_login(cast.user(role))
        return client.get("/library/", query)

    return get


def arrows(response):
    ((_, stops),) = response.context["workflows"]
    return {
        (stop.queue.name, arrow.transition and arrow.transition.name, arrow.target.name): arrow.steps
        for stop in stops
        for arrow in stop.arrows
    }


def test_it_shows_only_what_the_user_may_see(cast, visit, client):
    item = cast.alert()
    assert client.get("/library/").status_code == 302
    assert [tracker.name for tracker, _ in visit("admin").context["workflows"]] == ["LateTrade", "System"]
    assert [tracker.name for tracker, _ in visit("auditor").context["workflows"]] == ["LateTrade"]
    assert "You have no trackers yet" in visit("feed").text
    assert visit("feed", tracker="LateTrade").status_code == visit("feed", item=item).status_code == 404
    assert visit("auditor", item="first").status_code == 400


@pytest.mark.parametrize(
    ("mode", "targets"),
    [("initial", ["Open"]), ("previous", ["Investigating", "Escalated"]), ("named", ["Escalated"]), ("never", [])],
)
def test_reopen_leads_where_the_mode_says(cast, visit, mode, targets):
    named = Queue.objects.get(name="Escalated") if mode == "named" else None
    cast.tracker.queues.filter(name="Closed").update(reopen=mode, reopen_queue=named)
    assert [target for _, name, target in arrows(visit("auditor")) if name == "Reopen"] == targets


def test_an_items_moves_are_numbered_in_order(cast, visit):
    item = cast.close(cast.alert()).pk
    make_transition(cast.supervisor, item, "Reopen")
    cast.close(item)
    with working(SYSTEM, item) as work:
        move(work, Queue.objects.get(tracker=cast.tracker, name="Open"))
    assert {arrow: steps for arrow, steps in arrows(visit("auditor", item=item)).items() if steps} == {
        ("Open", "Investigate", "Investigating"): [1],
        ("Investigating", "Close", "Closed"): [2, 4],
        ("Closed", "Reopen", "Investigating"): [3],
        ("Closed", None, "Open"): [5],
    }


def test_a_long_path_keeps_its_numbers_and_a_renamed_queue_its_old_name(cast, visit, monkeypatch):
    monkeypatch.setattr(trails, "MOST_STEPS", 1)
    item = cast.close(cast.alert()).pk
    Queue.objects.filter(name="Investigating").update(name="Looking")
    response = visit("auditor", item=item)
    assert [step.number for step in response.context["steps"]] == [0, 2]
    assert "moved it from Investigating to Closed" in response.text
    assert "Its first 1 move is only in its history" in response.text


def test_names_stay_text(cast, visit):
    item = cast.alert(sym=MARKUP)
    for model in (Tracker, Queue, Transition):
        model.objects.update(display_name=MARKUP, description=MARKUP)
    page = visit("auditor", item=item).text
    assert "&lt;img src=x" in page
    assert "<img src=x" not in page


def test_workflows_are_drawn_from_the_catalog(cast, visit):
    visit("admin")
    with CaptureQueriesContext(connection) as captured:
        visit("admin")
    assert not [query for query in captured if "tracker_queue" in query["sql"] or "tracker_transition" in query["sql"]]
