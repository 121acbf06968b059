"""None of django-allauth's own routes is among these."""

from django.urls import path

from tracker.views.accounts import handover, oidc, passwords, second_factor, sign_in, tokens

urlpatterns = [
    path("login/", sign_in.login, name="login"),
    path("login/code/", sign_in.code, name="login-code"),
    path("login/second-factor/", second_factor.enrol_to_sign_in, name="login-enrol"),
    path("logout/", sign_in.logout, name="logout"),
    path("oidc/", oidc.start, name="oidc"),
    path("oidc/callback/", oidc.callback, name="oidc-callback"),
    path("password/", passwords.ChangePassword.as_view(), name="change-password"),
    path("password/forgot/", passwords.forgot, name="forgot-password"),
    path("password/<uidb64>/<token>/", passwords.SetPassword.as_view(), name="set-password"),
    path("second-factor/", second_factor.manage, name="second-factor"),
    path("tokens/", tokens.tokens, name="tokens"),
    path("tokens/<int:id>/revoke/", tokens.revoke, name="revoke-token"),
    path("users/<str:username>/items/", handover.handover, name="handover"),
]
