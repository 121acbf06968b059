from typing import Any

from django import forms
from django.contrib.auth.forms import UsernameField
from django.contrib.auth.models import User

from tracker.actions.accounts import lockout
from tracker.queries.accounts import may_use_password


def _password_field(**options: Any) -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": "current-password"})
    return forms.CharField(max_length=4096, strip=False, widget=widget, **options)


def require_own_password(user: User, address: str, typed: str) -> str:
    """Counted as at sign-in, or a browser that was left open would give unlimited guesses."""
    try:
        if lockout.attempt(user.username, address, lambda: may_use_password(user) and user.check_password(typed)):
            return typed
    except lockout.LockedOut as refusal:
        raise forms.ValidationError(refusal.detail) from None
    raise forms.ValidationError("That is not your password.")


class SignInForm(forms.Form):
    username = UsernameField(max_length=150, widget=forms.TextInput({"autofocus": True}))
    password = _password_field()


class CodeForm(forms.Form):
    code = forms.CharField(max_length=40, widget=forms.TextInput({"autocomplete": "one-time-code", "autofocus": True}))


class CodeAndPasswordForm(CodeForm):
    password = _password_field(label="Your password")

    def __init__(self, data: Any, user: User, address: str) -> None:
        super().__init__(data)
        self._user, self._address = user, address

    def clean_password(self) -> str:
        return require_own_password(self._user, self._address, self.cleaned_data["password"])


class ResetForm(forms.Form):
    name = UsernameField(label="Username or email address", max_length=254, widget=forms.TextInput({"autofocus": True}))
