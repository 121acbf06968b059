"""The open items that a user holds, for an administrator to hand on."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_http_methods

from tracker.access import Access, working_groups, working_users
from tracker.actions.accounts.leaving import hand_over
from tracker.common.errors import Invalid
from tracker.queries.accounts import held_items, user_named
from tracker.views.base import signed_in

MOST_LISTED = 200


@require_http_methods(["GET", "POST"])
@signed_in
def handover(request: HttpRequest, access: Access, username: str) -> HttpResponse:
    access.require_administrator()
    holder, known = user_named(username), access.catalog
    if request.method == "POST":
        kind, _, name = request.POST.get("to", "").partition(":")
        if kind not in ("user", "group", "nobody"):
            raise Invalid("Choose who takes the items.")
        done = hand_over(access.actor, username, **({} if kind == "nobody" else {kind: name}))
        messages.success(request, f"Reassigned {done.reassigned:,} item{pluralize(done.reassigned)}.")
        if done.skipped:
            messages.warning(
                request, f"Left {done.skipped:,}, which {name or 'you'} may not work or someone has locked."
            )
        return redirect("handover", username)
    held = held_items(access, holder.pk)
    audiences = set(held.order_by().values_list("audience", flat=True).distinct())
    context = {
        "holder": holder,
        "count": held.count(),
        "items": held.select_related("tracker", "queue").order_by("-pk")[:MOST_LISTED],
        "users": sorted({name for each in audiences for name in working_users(known, each)} - {username}),
        "groups": sorted({name for each in audiences for name in working_groups(known, each)}),
    }
    return render(request, "accounts/handover.html", context)
