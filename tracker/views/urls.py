from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from tracker.views import (
    attachments,
    desk,
    dialogs,
    evidence,
    health,
    inbox,
    library,
    pane,
    passwords,
    saved_views,
    tokens,
    zones,
)
from tracker.views import home, reports

urlpatterns = [
    path("", desk.desk, name="desk"),
    path("desk/poll/", desk.poll, name="desk-poll"),
    path("desk/navigation/", desk.navigation, name="desk-navigation"),
    path("desk/members/", desk.members, name="desk-members"),
    path("desk/columns/", desk.choose_columns, name="desk-columns"),
    path("desk/unread/", desk.unread, name="unread"),
    path("items/<int:id>/", pane.pane, name="item"),
    path("items/<int:id>/lock/", pane.keep_lock, name="lock"),
    path("accounts/login/", LoginView.as_view(template_name="accounts/login.html"), name="login"),
    path("accounts/logout/", LogoutView.as_view(), name="logout"),
    path("accounts/password/", passwords.ChangePassword.as_view(), name="change-password"),
    path("accounts/password/<uidb64>/<token>/", passwords.SetPassword.as_view(), name="set-password"),
    path("accounts/tokens/", tokens.tokens, name="tokens"),
    path("accounts/tokens/<int:id>/revoke/", tokens.revoke, name="revoke-token"),
    *attachments.routes,
    *home.routes,
    *reports.routes,
    *dialogs.routes,
    *evidence.routes,
    *saved_views.routes,
    *inbox.routes,
    *library.routes,
    *zones.routes,
    path("healthz", health.healthz, name="healthz"),
]
