"""Setting up an authenticator app, and looking after it."""

from base64 import b64encode
from collections.abc import Callable
from textwrap import wrap

from allauth.mfa.adapter import get_adapter
from allauth.mfa.totp.internal.auth import generate_totp_secret
from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods

from tracker.access import Access
from tracker.actions.accounts import lockout, second_factor
from tracker.common import vault
from tracker.common.actor import Actor
from tracker.common.errors import Invalid
from tracker.queries.accounts import has_password, has_second_factor, needs_second_factor, user_named
from tracker.views.accounts import door
from tracker.views.accounts.forms import CodeAndPasswordForm, CodeForm
from tracker.views.base import signed_in

_OFFERED = "offered_secret"


@require_http_methods(["GET", "POST"])
@signed_in
def manage(request: HttpRequest, access: Access) -> HttpResponse:
    user, here = user_named(access.actor.name), reverse("second-factor")
    if not has_second_factor(user):
        # Whoever finds a browser open must not be able to shut its user out.
        if has_password(user):
            asking = CodeAndPasswordForm(request.POST or None, user, door.address_of(request))
            return _enrol(request, user, asking, lambda: here)
        if not door.has_just_proved(request):
            return render(request, "accounts/prove_again.html", status=200 if request.method == "GET" else 403)
        return _enrol(request, user, CodeForm(request.POST or None), lambda: here)
    form, status = CodeForm(request.POST or None), 200
    if form.is_valid():
        try:
            if "remove" not in request.POST:
                return _show(request, second_factor.renew_recovery_codes(access.actor, form.cleaned_data["code"]), here)
            second_factor.remove(access.actor, form.cleaned_data["code"])
            messages.success(request, "Your second factor has been turned off.")
            return redirect(here)
        except (Invalid, lockout.LockedOut) as refusal:
            form.add_error(None, refusal.detail)
            status = refusal.status
    context = {"form": form, "left": second_factor.recovery_codes_left(user), "required": needs_second_factor(user)}
    return render(request, "accounts/second_factor.html", context, status=status)


@require_http_methods(["GET", "POST"])
@door.waiting
def enrol_to_sign_in(request: HttpRequest, user: User) -> HttpResponse:
    if has_second_factor(user):
        return redirect("login-code")
    return _enrol(request, user, CodeForm(request.POST or None), lambda: door.let_in(request, user))


def _enrol(request: HttpRequest, user: User, form: CodeForm, finish: Callable[[], str]) -> HttpResponse:
    # Anew each time, since someone else may have looked at the last one.
    if request.method == "GET" or _OFFERED not in request.session:
        request.session[_OFFERED] = vault.encrypt(generate_totp_secret())
    secret, status = vault.decrypt(request.session[_OFFERED]), 400 if form.errors else 200
    if form.is_valid():
        try:
            typed = form.cleaned_data["code"]
            codes = second_factor.enrol(Actor.of(user), secret, typed, session=request.session.session_key)
            del request.session[_OFFERED]
            return _show(request, codes, finish())
        except Invalid as refusal:
            form.add_error(None, refusal.detail)
            status = refusal.status
    picture = get_adapter().build_totp_svg(get_adapter().build_totp_url(user, secret))
    context = {
        "form": form,
        "secret": " ".join(wrap(secret, 4)),
        "picture": b64encode(picture.encode()).decode(),
        "required": needs_second_factor(user),
    }
    return render(request, "accounts/enrol.html", context, status=status)


def _show(request: HttpRequest, codes: list[str], onward: str) -> HttpResponse:
    """Answered in place. A redirect would have to carry the codes in the session."""
    listed = "\n".join("-".join(wrap(code, 4)) for code in codes)
    return render(request, "accounts/recovery_codes.html", {"codes": listed, "onward": onward})
