from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from tracker.access import Access
from tracker.actions.attachments import attach as attach_file
from tracker.common.transfers import uploaded
from tracker.queries.rows import shown_item
from tracker.views.dialogs.base import dialog, done, item_ids, selected


@dialog
def attach(request: HttpRequest, access: Access) -> HttpResponse:
    """To the open `item`, to the selected items, or to both."""
    if request.method == "POST":
        upload = uploaded(request)
        made = attach_file(access.actor, item_ids(*request.POST.getlist("items")), upload)
        return done(saying=f"Attached {made[0].name} to {len(made):,} item{'s' * (len(made) > 1)}.")
    own = [shown_item(access.item(pk), access.catalog) for pk in item_ids(request.GET.get("item", ""))[:1]]
    others = [each for each in selected(request, access) if all(each["item"] != one["item"] for one in own)]
    context = {
        "item": own[0]["item"] if own else None,
        "selected": others,
        "trackers": list(dict.fromkeys(each["tracker"] for each in own + others)),
    }
    return render(request, "tracker/dialogs/attach.html", context)
