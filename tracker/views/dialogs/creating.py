from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from tracker.access import Access
from tracker.actions.creation import create_item
from tracker.models import Severity
from tracker.queries.links import readings
from tracker.views.dialogs.base import dialog, done, item_ids, selected
from tracker.views.dialogs.payload import posted_fields


@dialog
def create(request: HttpRequest, access: Access) -> HttpResponse:
    if request.method == "POST":
        form = request.POST
        item = create_item(
            access.actor,
            form.get("tracker", ""),
            form.get("summary", "").strip(),
            sym=form.get("sym", "").strip(),
            severity=form.get("severity"),
            payload=posted_fields(form),
            links=[(form.get("link", ""), each) for each in item_ids(*form.getlist("items"))],
        )
        return done(item.pk, f"Created #{item.pk}.")
    chosen = selected(request, access)
    syms = {each["item"].sym for each in chosen}
    trackers = access.creatable
    context = {
        "selected": chosen,
        # The first is the one that is offered: a case for selected items, or else the tracker in view.
        "trackers": sorted(trackers, key=lambda t: (bool(chosen) and not t.case, t.name != request.GET.get("tracker"))),
        "sym": syms.pop() if len(syms) == 1 else "",
        "severities": Severity.labels,
        "severity": Severity(max((each["item"].severity for each in chosen), default=Severity.MEDIUM)).label,
        "link_texts": readings(access.catalog),
    }
    return render(request, "tracker/dialogs/create.html", context)
