"""Items and rejected alerts: tables that grow without limit, and are only read here."""

from typing import Any

from django.contrib import admin
from django.db.models import Q, QuerySet
from django.db.models.functions import Length
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.defaultfilters import filesizeformat, truncatechars
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html
from unfold.paginator import InfinitePaginator

from tracker.admin.base import ReadOnlyAdmin
from tracker.admin.site import site
from tracker.models import Item, RejectedAlert


class LongListAdmin(ReadOnlyAdmin):
    """Newest first along the primary key, and never counted."""

    paginator = InfinitePaginator
    show_full_result_count = False
    list_per_page = 50
    ordering = ["-id"]
    sortable_by = ()


def _on_desk(item_id: int) -> str:
    return reverse("desk", query={"item": item_id})


@admin.register(Item, site=site)
class ItemAdmin(LongListAdmin):
    list_display = ["link", "tracker", "queue", "severity", "sym", "short_summary", "issue_count", "opened_at"]
    list_display_links = None
    list_filter = ["tracker"]
    list_select_related = ()
    search_fields = ["sym"]
    search_help_text = "An item's number or its sym"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Item]:
        return Item.objects.defer("payload", "edits").prefetch_related("tracker", "queue")

    def get_search_results(self, request: HttpRequest, items: QuerySet[Item], term: str) -> tuple[QuerySet[Item], bool]:
        """Exact matches only, which indexes can answer."""
        if not (term := term.strip()):
            return items, False
        number = term.removeprefix("#")
        by_number = Q(pk=int(number)) if number.isdecimal() and len(number) < 19 else Q()
        return items.filter(by_number | Q(sym=term)), False

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> Any:
        item = self.get_object(request, object_id)
        return redirect(_on_desk(item.pk)) if item else super().change_view(request, object_id, *args, **kwargs)

    @admin.display(description="Item")
    def link(self, item: Item) -> str:
        return format_html('<a class="text-link" href="{}">{}</a>', _on_desk(item.pk), item)

    @admin.display(description="Summary")
    def short_summary(self, item: Item) -> str:
        return truncatechars(item.summary, 100)


@admin.register(RejectedAlert, site=site)
class RejectedAlertAdmin(LongListAdmin):
    list_display = ["id", "received_at", "sender", "code", "cause", "download"]
    fields = ["received_at", "sender", "tracker", "code", "detail", "download"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[RejectedAlert]:
        return RejectedAlert.objects.defer("raw").annotate(size=Length("raw"))

    def get_urls(self) -> list[URLPattern]:
        raw = path("<int:pk>/raw/", site.admin_view(self.raw_view), name="tracker_rejectedalert_raw")
        return [raw, *super().get_urls()]

    def raw_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        """A sender chose these bytes, so a browser must save them and never show them."""
        return HttpResponse(
            bytes(get_object_or_404(RejectedAlert, pk=pk).raw),
            content_type="application/octet-stream",
            headers={"Content-Disposition": f'attachment; filename="rejected-alert-{pk}.txt"'},
        )

    @admin.display
    def cause(self, alert: RejectedAlert) -> str:
        return truncatechars(alert.detail, 120)

    @admin.display(description="As sent")
    def download(self, alert: Any) -> str:
        address = reverse("admin:tracker_rejectedalert_raw", args=[alert.pk])
        return format_html('<a class="text-link" href="{}">Download ({})</a>', address, filesizeformat(alert.size))
