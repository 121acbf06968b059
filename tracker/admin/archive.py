"""End of day: its settings, and its runs."""

from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import truncatechars
from django.urls import URLPattern, path
from django.views.decorators.http import require_POST
from unfold.widgets import UnfoldAdminTextInputWidget

from tracker.actions import archive
from tracker.actions.configuration import Change
from tracker.admin.base import ConfigurationAdmin
from tracker.admin.forms import ConfigurationForm
from tracker.admin.records import LongListAdmin
from tracker.admin.site import site
from tracker.common import storage
from tracker.common.actor import Actor
from tracker.models.archive import ArchiveRun, EndOfDay


class EndOfDayForm(ConfigurationForm):
    # To the minute, as a configuration file has it.
    at = forms.TimeField(
        label="Time of day",
        input_formats=["%H:%M"],
        widget=forms.TimeInput({"class": UnfoldAdminTextInputWidget().attrs["class"]}, format="%H:%M"),
        help_text="Like 18:30.",
    )

    def write(self, change: Change) -> None:
        archive.save_settings(change, self.instance)


@admin.register(EndOfDay, site=site)
class EndOfDayAdmin(ConfigurationAdmin):
    form = EndOfDayForm
    fieldsets = [(None, {"fields": ["active", ("at", "time_zone"), "partition_by"]})]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: EndOfDay | None = None) -> bool:
        return False

    def get_object(self, request: HttpRequest, *args: Any, **kwargs: Any) -> EndOfDay:
        return EndOfDay.current()

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return redirect("admin:tracker_endofday_change", EndOfDay().pk)


@admin.register(ArchiveRun, site=site)
class ArchiveRunAdmin(LongListAdmin):
    list_before_template = "admin/end_of_day_runs.html"
    list_display = ["id", "state", "asked_by", "started_at", "finished_at", "written", "held", "cause"]
    fields = ["state", "asked_by", "due_at", "started_at", "finished_at", "written", "held", "error"]

    def get_urls(self) -> list[URLPattern]:
        ask = path("ask/", site.admin_view(require_POST(self.ask_view)), name="tracker_archiverun_ask")
        return [ask, *super().get_urls()]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return super().changelist_view(request, {"end_of_day": EndOfDay.current(), "folder": storage.archive()})

    def ask_view(self, request: HttpRequest) -> HttpResponse:
        run = archive.ask_for_run(Actor.of(request.user))
        self.message_user(request, f"{run} starts within a minute, or after the one that is under way.")
        return redirect("admin:tracker_archiverun_changelist")

    @admin.display
    def cause(self, run: ArchiveRun) -> str:
        return truncatechars(run.error, 120)
