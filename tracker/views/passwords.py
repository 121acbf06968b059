"""Django's own password pages, leading back to the desk."""

from django.contrib.auth import views
from django.contrib.messages.views import SuccessMessageMixin
from django.urls import reverse_lazy


class ChangePassword(SuccessMessageMixin, views.PasswordChangeView):
    template_name = "accounts/change_password.html"
    success_url = reverse_lazy("change-password")
    success_message = "Your password has been changed, and your other sign-ins have ended."


class SetPassword(views.PasswordResetConfirmView):
    template_name = "accounts/set_password.html"
    success_url = reverse_lazy("desk")
    post_reset_login = True
    post_reset_login_backend = "django.contrib.auth.backends.ModelBackend"
