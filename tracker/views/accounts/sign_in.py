from django.conf import settings
from django.contrib import auth
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods, require_POST

from tracker.actions import locks
from tracker.actions.accounts import lockout, second_factor
from tracker.common.actor import Actor
from tracker.common.errors import Invalid
from tracker.queries.accounts import can_mail
from tracker.views.accounts import door
from tracker.views.accounts.backend import Backend
from tracker.views.accounts.forms import CodeForm, SignInForm


@require_http_methods(["GET", "HEAD", "POST"])
@sensitive_post_parameters()
@never_cache
def login(request: HttpRequest) -> HttpResponse:
    form, status = SignInForm(request.POST if request.method == "POST" else None), 200
    if form.is_valid():
        given = form.cleaned_data
        try:
            address = door.address_of(request)
            if user := lockout.attempt(given["username"], address, lambda: Backend().authenticate(request, **given)):
                return door.admit(request, user, door.destination(request))
            form.add_error(None, "The username or the password is wrong. Both are case-sensitive.")
        except lockout.LockedOut as refusal:
            form.add_error(None, refusal.detail)
            status = refusal.status
    context = {
        "form": form,
        "next": door.destination(request),
        "provider": settings.OIDC and settings.OIDC.name,
        "break_glass": bool(settings.BREAK_GLASS),
        "can_mail": can_mail(),
    }
    return render(request, "accounts/login.html", context, status=status)


@require_http_methods(["GET", "POST"])
@door.waiting
def code(request: HttpRequest, user: User) -> HttpResponse:
    form, status = CodeForm(request.POST or None), 200
    if form.is_valid():
        try:
            second_factor.verify(Actor.of(user), form.cleaned_data["code"])
            return HttpResponseRedirect(door.let_in(request, user))
        except (Invalid, lockout.LockedOut) as refusal:
            form.add_error(None, refusal.detail)
            status = refusal.status
    return render(request, "accounts/code.html", {"form": form}, status=status)


@require_POST
@never_cache
def logout(request: HttpRequest) -> HttpResponse:
    actor = Actor.of(request.user) if request.user.is_authenticated else None
    auth.logout(request)
    if actor and actor.user_id:
        locks.release_held(actor, [actor.user_id])
    return redirect(settings.LOGOUT_REDIRECT_URL)
