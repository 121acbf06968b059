from django import forms
from django.contrib.auth.forms import UsernameField


class SignInForm(forms.Form):
    username = UsernameField(max_length=150, widget=forms.TextInput({"autofocus": True}))
    password = forms.CharField(
        max_length=4096, strip=False, widget=forms.PasswordInput({"autocomplete": "current-password"})
    )


class CodeForm(forms.Form):
    code = forms.CharField(max_length=40, widget=forms.TextInput({"autocomplete": "one-time-code", "autofocus": True}))


class ResetForm(forms.Form):
    name = UsernameField(label="Username or email address", max_length=254, widget=forms.TextInput({"autofocus": True}))
