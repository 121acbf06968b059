"""Limits for tests: stored at once, or proposed and approved."""

from dataclasses import replace

from limits import drafting
from limits.actions.versions import Revision, store
from limits.models import Limit
from tests.support.cast import SYSTEM
from tracker.public import make_transition

WRITTEN = {
    "name": "Desk limit",
    "measure": "Exposure",
    "scope": "Desk=*",
    "kpi_type": "Greater Than",
    "values": ["100"],
    "start_date": "2020-01-01",
    "polling": "EOD",
}


def make_terms(**written):
    """Values are as a user writes them."""
    return drafting.draft(drafting.read(WRITTEN | written))


def make_limit(cube, **written):
    store(SYSTEM, [Revision(limit := Limit(cube=cube), make_terms(**written), "create")])
    return limit


def change_limit(limit, *, retired=False, **written):
    terms = replace(drafting.draft(drafting.read(written), limit.terms), retired=retired)
    store(SYSTEM, [Revision(limit, terms, "retire" if retired else "change")])


def raise_limit(limit, **written):
    store(SYSTEM, [Revision(limit, drafting.increased(limit.terms, drafting.read(written)), "increase")])


def approve(actor, proposal):
    """Returns the limit as it then stands."""
    make_transition(actor, proposal.item_id, "Approve")
    return Limit.objects.get(versions__proposal=proposal)
