from django.contrib.auth.decorators import login_required
from django.urls import path
from drf_spectacular.views import SpectacularJSONAPIView, SpectacularSwaggerSplitView

from tracker.api import (
    alertmanager,
    alerts,
    attachments,
    changes,
    evidence,
    home,
    items,
    links,
    notifications,
    preferences,
    reports,
    saved_views,
    trackers,
    workflow_settings,
    working,
)

urlpatterns = [
    path("alerts/", alerts.Alerts.as_view(), name="alerts"),
    path("items/", items.Items.as_view(), name="items"),
    path("items/<int:id>/", items.OneItem.as_view(), name="item"),
    path("items/<int:id>/history/", items.History.as_view(), name="history"),
    path("items/<int:id>/alerts/", items.ItemAlerts.as_view(), name="item-alerts"),
    path("items/<int:id>/transitions/", working.Transitions.as_view(), name="transitions"),
    path("items/<int:id>/comments/", working.Comments.as_view(), name="comments"),
    path("items/<int:id>/assignment/", working.Assignment.as_view(), name="assignment"),
    path("items/<int:id>/lock/", working.Lock.as_view(), name="lock"),
    path("trackers/", trackers.Trackers.as_view(), name="trackers"),
    *alertmanager.routes,
    *attachments.routes,
    *home.routes,
    *reports.routes,
    *changes.routes,
    *evidence.routes,
    *links.routes,
    *notifications.routes,
    *saved_views.routes,
    *preferences.routes,
    *workflow_settings.routes,
    path("schema/", SpectacularJSONAPIView.as_view(), name="schema"),
    path("docs/", login_required(SpectacularSwaggerSplitView.as_view(url_name="api:schema")), name="docs"),
]
