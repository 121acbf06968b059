"""The alert store, to read only."""

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html

from limits.models import LimitAlert
from tracker.common.decimals import grouped
from tracker.public.admin import LongListAdmin, site


@admin.register(LimitAlert, site=site)
class LimitAlertAdmin(LongListAdmin):
    menu_icon = "crisis_alert"
    list_display = ["id", "name", "cube", "as_of", "result", "level_member", "figure", "bounds", "on_desk"]
    list_filter = ["result", "cube"]
    list_select_related = ()
    search_fields = ["name__exact"]
    search_help_text = "A limit's whole name"
    fields = [
        *("name", "reference", "cube", "start_date", "end_date", "polling", "measure", "scope", "kpi_type", "absolute"),
        *("bounds", "currency", "as_of", "result", "level_member", "figure", "on_desk"),
        *("evaluated", "session_id", "query_text"),
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[LimitAlert]:
        return LimitAlert.objects.prefetch_related("cube")

    def get_search_results(self, request: HttpRequest, alerts: QuerySet, term: str) -> tuple[QuerySet, bool]:
        return alerts.filter(name=term.strip()) if term.strip() else alerts, False

    @admin.display(description="Measure value")
    def figure(self, alert: LimitAlert) -> str:
        return grouped(alert.measure_value)

    @admin.display(description="Limit value")
    def bounds(self, alert: LimitAlert) -> str:
        return " and ".join(map(grouped, alert.limit_values))

    @admin.display(description="Item")
    def on_desk(self, alert: LimitAlert) -> str:
        address = reverse("desk", query={"item": alert.item_id})
        return format_html('<a class="text-link" href="{}">#{}</a>', address, alert.item_id)

    @admin.display
    def evaluated(self, alert: LimitAlert) -> str:
        return f"{timezone.localtime(alert.evaluation.at):%Y-%m-%d %H:%M:%S %Z}, by {alert.evaluation.by}"

    @admin.display(description="Session ID")
    def session_id(self, alert: LimitAlert) -> str:
        return alert.evaluation.session_id

    @admin.display(description="Query")
    def query_text(self, alert: LimitAlert) -> str:
        return format_html('<pre class="overflow-x-auto" tabindex="0">{}</pre>', alert.query)
