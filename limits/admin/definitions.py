"""Limits, to read only: a change needs a second person, or a file."""

from django.contrib import admin
from django.urls import reverse
from django.utils.html import format_html

from limits.models import Limit
from tracker.public.admin import ReadOnlyAdmin, site


@admin.register(Limit, site=site)
class LimitAdmin(ReadOnlyAdmin):
    menu_icon = "speed"
    list_display = ["name", "cube", "scope", "breach", "polling", "start_date", "end_date", "retired", "unscheduled"]
    list_filter = ["cube", "polling", "retired", "unscheduled"]
    list_select_related = ["cube"]
    search_fields = ["name", "limit_id", "scope"]
    ordering = ["name", "start_date", "pk"]
    fields = [
        *("page", "name", "limit_id", "description", "cube", "measure", "scope", "breach", "currency"),
        *("polling", "rate", "start_date", "end_date", "version", "retired", "unscheduled"),
    ]

    @admin.display(description="Breach when")
    def breach(self, limit: Limit) -> str:
        return str(limit.terms.rule)

    @admin.display(description="Changes")
    def page(self, limit: Limit) -> str:
        return format_html(
            '<a href="{}">Open its page</a>, to see its versions or propose a change.',
            reverse("limits:limit", args=[limit.pk]),
        )
