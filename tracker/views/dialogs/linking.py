"""Adding links, and progressing the items at their other ends."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from tracker.access import Access
from tracker.actions.links import add_links
from tracker.actions.progress import progress_case
from tracker.common.errors import Invalid
from tracker.queries import links
from tracker.queries.rows import shown_item
from tracker.views.dialogs.base import dialog, done, item_ids, selected


@dialog
def link(request: HttpRequest, access: Access, id: int) -> HttpResponse:
    if request.method == "POST":
        add_links(access.actor, id, request.POST.get("link", ""), item_ids(request.POST.get("numbers", "")))
        return done(id)
    item = access.item(id)
    access.require_work(item)
    context = {
        "item": item,
        "is_case": access.catalog.trackers[item.tracker_id].case,
        "numbers": ", ".join(str(each["item"].pk) for each in selected(request, access) if each["item"].pk != id),
        "link_texts": links.readings(access.catalog),
    }
    return render(request, "tracker/dialogs/link.html", context)


@dialog
def progress(request: HttpRequest, access: Access, id: int) -> HttpResponse:
    if request.method == "POST":
        form = request.POST
        if not (ids := item_ids(*form.getlist("items"))):
            raise Invalid("Choose at least one item.")
        results = progress_case(access.actor, id, form.get("queue", ""), resolution=form.get("resolution"), items=ids)
        return done(id, f"Progressed {sum(not each.skipped for each in results):,} of {len(results):,}.")
    item = access.item(id)
    access.require_work(item)
    others = {each.other.pk: each.other for each in links.of_item(access, item) if each.other.is_open}
    chosen = [shown_item(others[pk], access.catalog) for pk in sorted(others)]
    trackers = dict.fromkeys(each.tracker_id for each in others.values())
    queues = [queue for pk in trackers for queue in access.catalog.queues_of.get(pk, [])]
    context = {
        "item": item,
        "selected": chosen,
        "queues": {queue.name: queue.label for queue in queues},
        "resolutions": {each.name: each.label for queue in queues for each in access.catalog.resolutions_of[queue.pk]},
    }
    return render(request, "tracker/dialogs/progress.html", context)
