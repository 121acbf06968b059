from dataclasses import replace

import pytest

from tests.support.cast import SYSTEM
from tests.support.engine import chain_is_whole, configure, counts_are_true, kinds, refused
from tracker import blueprints, catalog
from tracker.access import Access
from tracker.actions.app_items import advance, open_items, restate
from tracker.actions.builtin import ensure_trackers
from tracker.actions.configuration import changing
from tracker.actions.creation import Draft
from tracker.actions.links import add_links
from tracker.actions.progress import progress_links
from tracker.actions.transitions import make_transition
from tracker.actions.work import working
from tracker.blueprints import Blueprint, Stage, Step
from tracker.common.errors import Conflict
from tracker.models import Grant, Resolution, Transition
from tracker.queries.paths import paths_from

ORDERS = Blueprint(
    "orders",
    "LateTrade",
    "Orders that wait for a second person.",
    [Stage("new", "New", "initial"), Stage("sent", "Sent", "final"), Stage("lost", "Lost", "final", ["Expired"])],
    [Step("Send", "new", "sent", four_eyes=True)],
    fixed=True,
)


@pytest.fixture
def orders(cast, monkeypatch):
    monkeypatch.setitem(blueprints.by_key, "orders", ORDERS)
    ensure_trackers(SYSTEM)
    tracker = catalog.current().builtin["orders"]
    with changing(SYSTEM) as change:
        change.grant(tracker, Grant.WORK, cast.user("analyst").groups.all())
    return tracker


@pytest.fixture
def order(cast, orders):
    return open_items(cast.analyst, "orders", [Draft(orders.pk, "Buy", payload={"size": 1})])[0]


def test_a_tracker_is_installed_once_and_under_another_name_where_its_own_is_taken(orders):
    before = len(catalog.current().trackers)
    ensure_trackers(SYSTEM)
    assert (orders.name, len(catalog.current().trackers)) == ("LateTrade 2", before)


def test_whoever_opens_or_restates_an_item_cannot_be_its_second_person(cast, order):
    with working(cast.supervisor, order) as work:
        restate(work, "doubled it", summary="Buy more", payload={"size": 2}, severity="low")
    for actor in (cast.analyst, cast.supervisor):
        with refused(403, "four_eyes"):
            make_transition(actor, order, "Send")
    with refused(409, "stale", "supervisor doubled it."):
        make_transition(cast.admin, order, "Send", version=1)
    item = make_transition(cast.admin, order, "Send")
    assert (item.is_open, item.summary, item.current_payload, item.severity) == (False, "Buy more", {"size": 2}, 2)
    assert chain_is_whole(order)


def test_no_added_transition_and_no_linked_progress_moves_a_fixed_trackers_item(cast, orders, order):
    new, sent, _ = orders.queues.all()
    configure(Transition(tracker_id=orders.pk, name="Slip through", from_queue_id=new.pk, to_queue_id=sent.pk))
    with refused(403, "fixed_workflow"):
        make_transition(cast.admin, order, "Slip through")
    offered = [path.transition.name for path in paths_from(cast.item(order), Access(cast.admin)) if not path.refusal]
    assert offered == ["Send"]

    add_links(cast.admin, case := cast.alert(), "contains", [order])
    assert progress_links(cast.admin, case, "Sent")[0].skipped.code == "fixed_workflow"
    assert cast.item(order).is_open


def test_what_the_app_relies_on_cannot_be_configured_away(orders):
    with refused(400, "misconfigured", "always needs four eyes"):
        configure(Transition.objects.get(name="Send"), four_eyes=False)
    with refused(400, "misconfigured", "built in"):
        configure(Resolution.objects.get(name="Expired"), name="Gone")


def test_the_app_moves_its_own_item_where_no_transition_leads(cast, order):
    with working(SYSTEM, order) as work:
        advance(work, "lost", resolution="Expired", comment="Nobody came.")
    assert (cast.item(order).resolution.name, kinds(order)) == ("Expired", ["created", "transitioned"])
    assert counts_are_true()


def test_the_app_hears_of_a_move_and_its_refusal_undoes_it(cast, order):
    def moved(move):
        raise Conflict(f"{move.target.role}, and the item is {'open' if move.item.is_open else 'closed'}.")

    blueprints.by_key["orders"] = replace(ORDERS, moved=moved)
    with refused(409, "conflict", "sent, and the item is closed."):
        make_transition(cast.supervisor, order, "Send")
    assert kinds(order) == ["created"]
