"""The admin's theme and menu."""

from typing import Any

from django.http import HttpRequest
from django.templatetags.static import static
from django.urls import reverse_lazy
from django.utils import timezone
from django.utils.text import capfirst


def _page(title: Any, icon: str, model: str) -> dict[str, Any]:
    return {"title": title, "icon": icon, "link": reverse_lazy(f"admin:{model}_changelist")}


_MENU = {
    "Workflows": [
        _page("Trackers", "account_tree", "tracker_tracker"),
        _page("Queues", "inbox", "tracker_queue"),
        _page("Transitions", "arrow_forward", "tracker_transition"),
        _page("Resolutions", "task_alt", "tracker_resolution"),
        _page("Calendars", "calendar_month", "tracker_calendar"),
        _page("Link types", "link", "tracker_linktype"),
    ],
    "Noise": [
        _page("Suppressions", "notifications_paused", "tracker_suppression"),
        _page("Routing rules", "alt_route", "tracker_routingrule"),
    ],
    "People": [
        _page("Users", "person", "auth_user"),
        _page("Groups", "group", "auth_group"),
        _page("Tokens", "key", "tracker_token"),
    ],
    "Outbound": [
        _page("Webhooks", "webhook", "tracker_webhook"),
        _page("Deliveries", "outbox", "tracker_delivery"),
    ],
    "Records": [
        _page("Items", "list", "tracker_item"),
        _page("Rejected alerts", "report", "tracker_rejectedalert"),
        _page("End of day", "schedule", "tracker_endofday"),
        _page("End of day runs", "archive", "tracker_archiverun"),
    ],
}


def _navigation(request: HttpRequest) -> list[dict[str, Any]]:
    """The engine's pages, and then each other admin that names a `menu_icon`, under its app."""
    from django.contrib import admin

    menu = {title: list(pages) for title, pages in _MENU.items()}
    for model, model_admin in admin.site._registry.items():
        if icon := getattr(model_admin, "menu_icon", None):
            meta = model._meta
            page = _page(capfirst(meta.verbose_name_plural), icon, f"{meta.app_label}_{meta.model_name}")
            menu.setdefault(str(meta.app_config.verbose_name), []).append(page)
    back = {"title": "Back to the desk", "icon": "arrow_back", "link": "/", "active": False}
    return [{"items": [back]}, *({"title": title, "items": items} for title, items in menu.items())]


# The greys and the blue of static/css/base.css.
_GREY = {
    "50": "#f5f6f8",
    "100": "#f0f2f6",
    "200": "#e2e5ea",
    "300": "#c2c8d2",
    "400": "#9aa4b2",
    "500": "#59626f",
    "600": "#444d5a",
    "700": "#39414d",
    "800": "#2a3039",
    "900": "#191d23",
    "950": "#121519",
}
_BLUE = {
    "50": "#f2f6fe",
    "100": "#e7eefd",
    "200": "#c8d9fd",
    "300": "#a6c3fe",
    "400": "#85adff",
    "500": "#5b8bf0",
    "600": "#2456c9",
    "700": "#1d46a5",
    "800": "#193a85",
    "900": "#1f2d47",
    "950": "#0d1626",
}

UNFOLD = {
    "SITE_TITLE": "Action Tracker",
    "SITE_HEADER": "Action Tracker",
    "SITE_SUBHEADER": "Administration",
    "SITE_ICON": lambda request: static("img/logo.svg"),
    "SITE_FAVICONS": [{"rel": "icon", "href": lambda request: static("img/logo.svg")}],
    "ENVIRONMENT": lambda request: [f"Times in {timezone.get_current_timezone_name()}", None],
    "COLORS": {"base": _GREY, "primary": _BLUE},
    "STYLES": [lambda request: static("css/admin.css")],
    "SCRIPTS": [lambda request: static("js/admin.js"), lambda request: static("js/tints.js")],
    "SIDEBAR": {"navigation": _navigation},
}
