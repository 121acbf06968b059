"""A user's own API tokens."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from tracker.access import Access
from tracker.actions.accounts import create_token, revoke_token
from tracker.common.errors import Invalid
from tracker.models import Token
from tracker.views.base import signed_in


@require_http_methods(["GET", "POST"])
@signed_in
def tokens(request: HttpRequest, access: Access) -> HttpResponse:
    actor = access.actor
    context: dict[str, Any] = {"tokens": Token.objects.filter(user=actor.user_id)}
    if request.method == "POST":
        # Answered in place. A redirect would have to carry the secret in the session.
        try:
            name, read_only = request.POST.get("name", ""), "read_only" in request.POST
            context["secret"] = create_token(actor, actor.name, name, read_only=read_only)
        except Invalid as refusal:
            context |= {"refusal": refusal, "typed": request.POST}
    return render(request, "tracker/tokens.html", context, status=400 if "refusal" in context else 200)


@require_POST
@signed_in
def revoke(request: HttpRequest, access: Access, id: int) -> HttpResponse:
    revoke_token(access.actor, id)
    messages.success(request, "The token has been revoked.")
    return redirect("tokens")
