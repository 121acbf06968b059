"""What a limit would have done on the stored history: while it is typed, and once it is proposed."""

from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_GET

from limits import charts, drafting, wording
from limits.api.evaluation import UNTRIED
from limits.models import Cube
from limits.queries import board, proposals, trials
from limits.statuses import Status
from limits.terms import Terms
from limits.views.asking import SPANS, span_of
from limits.views.limit_forms import IncreaseForm, ProposalForm
from tracker.common.errors import Conflict, Invalid, Unavailable
from tracker.public.items import Access
from tracker.public.pages import signed_in

MOST_LISTED = 10


def of_form(form: ProposalForm, cube: Cube, present: Terms | None) -> dict[str, Any]:
    """The form is bound, and need be filled in only as far as the outcome depends on it."""
    form.full_clean()
    form.errors.clear()
    if not form.cleaned_data.get("value"):
        return {}

    def tried() -> trials.Trial:
        written = {name: value for name, value in form.written().items() if name in trials.JUDGED}
        if isinstance(form, IncreaseForm) and not written.get("warning_values"):
            written.pop("warning_values", None)
        terms = drafting.draft(drafting.read(written if present else UNTRIED | written), present)
        return trials.trial(cube, terms, present, span_of(form.data.get("dates")))

    return _shown(cube, tried)


def _shown(cube: Cube, tried: Callable[[], trials.Trial]) -> dict[str, Any]:
    try:
        trial = tried()
    except (Invalid, Conflict, Unavailable) as refusal:
        return {"untried": refusal.detail}
    notable = [point for point in reversed(trial.points) if point.status != Status.OK]
    return {
        "trial": trial,
        "unit": board.unit_of(cube, trial.terms),
        "chart": charts.draw(trial.points, absolute=trial.terms.absolute),
        "notable": notable[:MOST_LISTED],
        "unlisted": len(notable[MOST_LISTED:]),
    }


@require_GET
@signed_in
def of_proposal(request: HttpRequest, access: Access, id: int) -> HttpResponse:
    proposal, dates = proposals.one(access, id), span_of(request.GET.get("dates"))
    context = {
        "title": f"{proposal.get_kind_display()}: {proposal.terms_after.name}",
        "proposal": proposal,
        "lines": wording.compare(None, proposal.terms_after),
        "spans": SPANS,
        "dates": dates,
    }
    shown = _shown(proposal.cube, lambda: trials.trial_of(proposal, dates))
    return render(request, "limits/proposal_trial.html", context | shown)


urlpatterns = [path("proposals/<int:id>/what-if/", of_proposal, name="proposal-trial")]
