"""Settings, grants and routing."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from dcr.actions.configuring import save_settings, stored_settings
from dcr.models import Permit, Route, Settings
from tracker.public.admin import ConfigurationAdmin, ConfigurationForm, groups_field, site
from tracker.public.config import Change

_MAPPINGS = ("hub_sources", "vendor_fields", "vendor_attributes")


class SettingsForm(ConfigurationForm):
    grants = {"viewers": Permit.VIEW, "stewards": Permit.WORK, "senders": Permit.EVENTS}

    viewers = groups_field("View", "Read requests, events and profiles.")
    stewards = groups_field("Work", "Also raise, correct and decide requests.")
    senders = groups_field("Events", "Post the vendor's answers, which decide requests. Keep it from stewards.")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name in ("covers", *_MAPPINGS):
            self.fields[name].widget.attrs["rows"] = 3

    def clean(self) -> dict[str, Any] | None:
        self.cleaned_data |= {name: {} for name in _MAPPINGS if not self.cleaned_data.get(name, True)}
        return super().clean()

    def write(self, change: Change) -> None:
        save_settings(change, self.instance)
        super().write(change)


@admin.register(Settings, site=site)
class SettingsAdmin(ConfigurationAdmin):
    menu_icon = "tune"
    form = SettingsForm
    fieldsets = [
        (None, {"fields": ["wait_for_ok_ov_before_accept"]}),
        ("Grants", {"fields": ["viewers", "stewards", "senders"]}),
        (
            "Vendor",
            {
                "fields": [
                    "vendor_url",
                    ("vendor_credential", "vendor_timeout"),
                    ("poll_every", "poll_at_least_every", "batch_size"),
                    "covers",
                    ("vendor_fields", "vendor_attributes"),
                ]
            },
        ),
        (
            "Hub",
            {
                "description": "All but the kind are for Reltio.",
                "fields": [
                    "hub_kind",
                    ("hub_url", "hub_token_url"),
                    ("hub_client_id", "hub_credential", "hub_timeout"),
                    "hub_sources",
                ],
            },
        ),
    ]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Settings | None = None) -> bool:
        return False

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return redirect("admin:dcr_settings_change", stored_settings().pk)


@admin.register(Route, site=site)
class RouteAdmin(ConfigurationAdmin):
    menu_icon = "alt_route"
    form = ConfigurationForm
    list_display = ["country", "type", "to"]
    fieldsets = [(None, {"description": Route.__doc__, "fields": [("country", "type", "to")]})]
