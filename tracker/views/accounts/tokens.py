"""A user's own API tokens, and those of the service accounts in their care."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from tracker.access import Access
from tracker.actions.accounts import create_token, revoke_token
from tracker.common.errors import Invalid
from tracker.models.tokens import DEFAULT_DAYS, MOST_DAYS
from tracker.queries.accounts import minded_tokens, own_tokens
from tracker.views.base import signed_in


@require_http_methods(["GET", "POST"])
@signed_in
def tokens(request: HttpRequest, access: Access) -> HttpResponse:
    actor, typed, listed, services = access.actor, request.POST, minded_tokens(access), []
    if access.unrestricted:
        services = sorted(each.name for each in access.catalog.people.values() if each.is_service and each.is_active)
        listed |= own_tokens(access).filter(user__account__service=True)
    context: dict[str, Any] = {"tokens": listed, "services": services, "days": DEFAULT_DAYS, "most_days": MOST_DAYS}
    if request.method == "POST":
        # Answered in place. A redirect would have to carry the secret in the session.
        try:
            if (owner := typed.get("user") or actor.name) not in (actor.name, *services):
                raise Invalid("Here you make tokens for yourself, and an administrator for service accounts.")
            context["secret"] = create_token(
                actor,
                owner,
                typed.get("name", ""),
                read_only="read_only" in typed,
                days=typed.get("days", DEFAULT_DAYS),
            )
        except Invalid as refusal:
            context |= {"refusal": refusal, "typed": typed}
    return render(request, "tracker/tokens.html", context, status=400 if "refusal" in context else 200)


@require_POST
@signed_in
def revoke(request: HttpRequest, access: Access, id: int) -> HttpResponse:
    revoke_token(access.actor, id)
    messages.success(request, "The token has been revoked.")
    return redirect("tokens")
