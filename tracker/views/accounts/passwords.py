"""Changing a password, asking for a link, and setting one with it."""

from typing import Any

from django.contrib import messages
from django.contrib.auth import views
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.contrib.auth.models import User
from django.contrib.messages.views import SuccessMessageMixin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from tracker.actions.accounts import lockout, mailing, passwords
from tracker.queries.accounts import can_mail, may_use_password
from tracker.views.accounts import door
from tracker.views.accounts.forms import ResetForm, require_own_password


class _SetForm(SetPasswordForm):
    user: User

    def save(self, commit: bool = True) -> User:
        """Django's writes the whole row, which would undo a deactivation made while the password was being hashed."""
        passwords.set_password(self.user, self.cleaned_data["new_password1"])
        return self.user


class _ChangeForm(_SetForm, PasswordChangeForm):
    user: User
    address: str

    def clean_old_password(self) -> str:
        return require_own_password(self.user, self.address, self.cleaned_data["old_password"])


class ChangePassword(SuccessMessageMixin, views.PasswordChangeView):
    form_class = _ChangeForm
    template_name = "accounts/change_password.html"
    success_url = reverse_lazy("change-password")
    success_message = "Your password has been changed, and your other sign-ins have ended."

    def get_form(self, form_class: Any = None) -> Any:
        form: Any = super().get_form(form_class)
        form.address = door.address_of(self.request)
        return form

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        context = super().get_context_data(**kwargs)
        return context | {"has_password": may_use_password(context["form"].user)}


class SetPassword(views.PasswordResetConfirmView):
    form_class = _SetForm
    template_name = "accounts/set_password.html"

    def get_user(self, uidb64: str) -> Any:
        user: Any = super().get_user(uidb64)
        return user if user and may_use_password(user) else None

    def form_valid(self, form: Any) -> HttpResponse:
        user = form.save()
        del self.request.session[views.INTERNAL_RESET_SESSION_TOKEN]
        try:
            lockout.require_unlocked(user.username, door.address_of(self.request))
        except lockout.LockedOut as refusal:
            messages.warning(self.request, f"Your password has been set. {refusal.detail}")
            return redirect("login")
        return door.admit(self.request, user)


@require_http_methods(["GET", "POST"])
@never_cache
def forgot(request: HttpRequest) -> HttpResponse:
    form = ResetForm(request.POST or None)
    if can_mail() and form.is_valid():
        mailing.request_reset(form.cleaned_data["name"])
        messages.success(request, "If that account has a password and an email address, a link is on its way there.")
        return redirect("login")
    return render(request, "accounts/forgot.html", {"form": form, "can_mail": can_mail()})
