"""The admin's theme and menu."""

from typing import Any

from django.templatetags.static import static
from django.urls import reverse_lazy


def _page(title: str, icon: str, model: str) -> dict[str, Any]:
    return {"title": title, "icon": icon, "link": reverse_lazy(f"admin:{model}_changelist")}


_MENU = {
    "Workflows": [
        _page("Trackers", "account_tree", "tracker_tracker"),
        _page("Queues", "inbox", "tracker_queue"),
        _page("Transitions", "arrow_forward", "tracker_transition"),
        _page("Resolutions", "task_alt", "tracker_resolution"),
    ],
    "People": [
        _page("Users", "person", "auth_user"),
        _page("Groups", "group", "auth_group"),
        _page("Tokens", "key", "tracker_token"),
    ],
    "Records": [
        _page("Items", "list", "tracker_item"),
        _page("Rejected alerts", "report", "tracker_rejectedalert"),
    ],
}

_BLUE = {
    "50": "#eff5fd",
    "100": "#dce9fb",
    "200": "#bdd5f6",
    "300": "#93bbf0",
    "400": "#6ea3ea",
    "500": "#4a8ae0",
    "600": "#1f5fbf",
    "700": "#1a4f9f",
    "800": "#174182",
    "900": "#153668",
    "950": "#0e2243",
}

UNFOLD = {
    "SITE_TITLE": "Action Tracker",
    "SITE_HEADER": "Action Tracker",
    "SITE_SUBHEADER": "Administration",
    "SITE_SYMBOL": "settings",
    "COLORS": {"primary": _BLUE},
    "STYLES": [lambda request: static("css/admin.css")],
    "SCRIPTS": [lambda request: static("js/admin.js")],
    "SIDEBAR": {
        "navigation": [
            {"items": [{"title": "Back to the desk", "icon": "arrow_back", "link": "/", "active": False}]},
            *({"title": title, "items": items} for title, items in _MENU.items()),
        ]
    },
}
