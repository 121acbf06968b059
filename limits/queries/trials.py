"""What some terms would have done on the stored history, beside what the present ones would."""

from collections import Counter
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from limits.models import Cube, Proposal
from limits.queries.fitting import check_fit
from limits.queries.history import DATES, Point, what_if
from limits.rules import Result
from limits.terms import Terms
from tracker.common.errors import Invalid

JUDGED = ("measure", "scope", "kpi_type", "values", "absolute", "warning_threshold", "warning_values", "currency")
"""The terms that a trial's outcome depends on."""
MOST_FACTS = 5_000_000


class Tally(NamedTuple):
    """How many dates had each outcome."""

    breached: int
    warned: int
    unknown: int
    within: int


class Trial(NamedTuple):
    terms: Terms
    points: list[Point]
    tally: Tally
    present: Tally | None
    """That of the terms which these would replace, if they differ."""


def tally(points: list[Point]) -> Tally:
    counts = Counter(point.status for point in points)
    breached, warned, within = counts[Result.BREACH], counts[Result.WARNING], counts[Result.OK]
    return Tally(breached, warned, len(points) - breached - warned - within, within)


def trial(cube: Cube, terms: Terms, present: Terms | None, dates: int | None = None) -> Trial:
    """By default on the usual number of dates, or on as many as are quick to read."""
    if dates is None:
        sizes = cube.dates.order_by("-day").values_list("rows", flat=True)[:DATES]
        dates = max(next((n for n, total in enumerate(accumulate(sizes)) if total > MOST_FACTS), DATES), 1)
    points, before = what_if(cube, terms, dates), None
    if present and any(getattr(present, name) != getattr(terms, name) for name in JUDGED):
        before = tally(what_if(cube, present, dates)) if _fits(cube, present) else None
    return Trial(terms, points, tally(points), before)


def trial_of(proposal: Proposal, dates: int | None = None) -> Trial:
    """A temporary increase is tried as if it had always held."""
    terms = proposal.terms_after
    if proposal.kind == Proposal.Kind.INCREASE:
        rule = terms.raised_by(terms.increases[-1])
        terms = replace(
            terms, values=rule.values, warning_threshold=rule.warning_threshold, warning_values=rule.warning_values
        )
    return trial(proposal.cube, terms, proposal.terms_before, dates)


def _fits(cube: Cube, terms: Terms) -> bool:
    """A change may be the very one that mends a limit whose level or measure has gone."""
    try:
        check_fit(cube, terms)
    except Invalid:
        return False
    return True
