"""Requests, validation records and events, which are only read here."""

from django.contrib import admin

from dcr.models import Event, Request, Validation
from tracker.public.admin import LongListAdmin, site


@admin.register(Request, site=site)
class RequestAdmin(LongListAdmin):
    menu_icon = "edit_note"
    ordering = ["-item_id"]
    list_display = ["item_id", "client_id", "label", "type", "country", "route", "status", "requested_at"]
    list_filter = ["status", "route"]
    search_fields = ["client_id__exact", "entity__exact"]
    search_help_text = "A RequestClientID, or a profile's URI"
    exclude = ["unshared", "hub_closed"]


@admin.register(Validation, site=site)
class ValidationAdmin(LongListAdmin):
    menu_icon = "fact_check"
    ordering = ["-request_id"]
    list_display = ["request_id", "status", "response_status", "response_dt", "sys_updt_dt"]
    list_filter = ["status"]
    fields = ["request", "sent_at", *Validation.COLUMNS]


@admin.register(Event, site=site)
class EventAdmin(LongListAdmin):
    menu_icon = "move_to_inbox"
    list_display = ["event_id", "client_id", "outcome", "sender", "received_at"]
    list_filter = ["outcome"]
    search_fields = ["event_id__exact", "client_id__exact"]
    search_help_text = "An eventId or a clientRequestId"
    exclude = ["digest"]
