"""A user's own inbox."""

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_http_methods

from tracker.access import Access
from tracker.actions.notifications import mail
from tracker.actions.notifications.inbox import mark_read
from tracker.common.web import whole_number
from tracker.models.notifications import Reason
from tracker.queries import notifications
from tracker.queries.lists import MAX_ID
from tracker.views.base import signed_in

PAGE_SIZE = 50


@require_http_methods(["GET", "POST"])
@signed_in
def inbox(request: HttpRequest, access: Access) -> HttpResponse:
    if request.method == "POST":
        _act(request, access)
        return redirect(request.get_full_path())
    only_unread = request.GET.get("show") == "unread"
    before = whole_number(request.GET["before"], "before", 0, MAX_ID) if "before" in request.GET else None
    rows = notifications.page(access, PAGE_SIZE + 1, before, read=False if only_unread else None)
    context = {
        "notices": [row | {"label": Reason(row["reason"]).label} for row in rows[:PAGE_SIZE]],
        "older": rows[PAGE_SIZE - 1]["id"] if len(rows) > PAGE_SIZE else None,
        "before": before,
        "only_unread": only_unread,
        "unread_count": notifications.unread_count(access),
        "sends_email": settings.SENDS_EMAIL,
        "wants_mail": notifications.wants_mail(access),
    }
    return render(request, "tracker/inbox.html", context)


def _act(request: HttpRequest, access: Access) -> None:
    if "email" in request.POST:
        mail.set_wanted(access.actor, wanted := request.POST["email"] == "on")
        messages.success(request, f"Mail is {'on' if wanted else 'off'}.")
    elif "through" in request.POST:
        mark_read(access.actor, through=whole_number(request.POST["through"], "through", 0, MAX_ID))
    else:
        mark_read(access.actor, ids=[whole_number(request.POST.get("read"), "read", 0, MAX_ID)])


routes = [path("inbox/", inbox, name="inbox")]
