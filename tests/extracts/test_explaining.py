from datetime import timedelta

import pytest

from extracts.actions import pruning
from tests.support.cast import SYSTEM
from tests.support.extracts_books import contract, extract, load, lot, movement
from tests.support.rest import Caller, problem, read
from tracker.common import clock

ROUTE = "trading-entities/br/explanation/"


@pytest.fixture
def why(br):
    lots = [lot("L1", 200, sales_invoiced_on="2026-01-31"), lot("L2", 300)]
    load([contract(), contract("P2", ownership="third-party")], lots, [movement(quantity=300)])
    extract()
    auditor = Caller("auditor")
    return lambda **query: read(auditor.get(ROUTE, cut_off="20260131", **query))


def unmet(answer):
    return [each["facts"] for each in answer["conditions"] if not each["met"]]


def test_a_row_that_is_out_is_told_which_condition_it_fails(why):
    assert why(lot="L1")["sentence"] == (
        'Lot L1 is not in the inventory of BR as at 2026-01-31: it fails "Not sales invoiced by the cut-off".'
    )
    assert unmet(why(lot="L1")) == [{"sales_invoiced_on": "2026-01-31"}]
    assert unmet(why(contract="P2")) == [{"ownership": "third-party"}]
    assert why(lot="100%'")["sentence"].endswith("has no such lot.")


def test_a_row_that_is_in_shows_its_working(why):
    held, bought = why(lot="L2"), why(contract="P1")
    assert held["figures"] == {"quantity": "300", "priced_quantity": "100", "unpriced_quantity": "200", "unit": "MT"}
    assert held["working"] == {"purchase_contract": "P1", "unpriced_left": "200", "ahead": "0"}
    assert [bought["working"][name] for name in ("sold", "stocked", "remaining")] == ["200", "300", "500"]
    assert (bought["included"], unmet(bought)) == (True, [])


def test_reasons_come_from_the_runs_own_source_or_not_at_all(why):
    load([contract()], [lot("L1"), lot("L2", closed_on="2026-01-11")], confirm=True)
    assert (unmet(why(lot="L2")), len(unmet(why(lot="L1")))) == ([], 1)
    with clock.unsafe_fixed_at(clock.now() + pruning.EXPLAINED_FOR + timedelta(seconds=1)):
        pruning.prune(SYSTEM)
    assert why(lot="L1")["sentence"].endswith("so the reason is not known.")
    held = why(lot="L2")
    assert (held["figures"]["quantity"], held["source_kept"], held["conditions"]) == ("300", False, [])


def test_a_question_needs_an_extracted_date_and_one_key(why):
    auditor = Caller("auditor")
    assert problem(auditor.get(ROUTE, cut_off="20260130", lot="L1")) == (404, "not_extracted")
    assert problem(auditor.get(ROUTE, cut_off="20260131", lot="\0")) == (400, "invalid_text")
    assert problem(auditor.get(ROUTE, cut_off="20260131", lot="L1", contract="P1")) == (400, "invalid_filter")
