"""Entities and schedules can be changed here. Loads, triggers and runs can only be read."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from unfold.admin import TabularInline
from unfold.widgets import INPUT_CLASSES

from extracts.actions import cubes
from extracts.actions.scheduling import save_schedule
from extracts.models import Book, ExtractRequest, Schedule, Step, TradingEntity, Trigger
from extracts.models.entities import RIGHTS
from tracker.common.schedules import time_of_day
from tracker.public.admin import ConfigurationAdmin, ConfigurationForm, LongListAdmin, groups_field, site
from tracker.public.config import Change


class EntityForm(ConfigurationForm):
    grants = RIGHTS

    view = groups_field("View", "Read its snapshots, runs and items.")
    run = groups_field("Run", "The same, and start runs and work its items.")
    load = groups_field("Load", "Replace its trading data. This alone shows nothing.")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name in ("data_due", "extract_due"):
            widget = forms.TimeInput({"type": "time", "class": " ".join(INPUT_CLASSES)}, "%H:%M")
            self.fields[name] = forms.TimeField(
                input_formats=["%H:%M"], required=False, widget=widget, help_text=self.fields[name].help_text
            )

    def write(self, change: Change) -> None:
        super().write(change)
        cubes.provide(change, self.instance)


@admin.register(TradingEntity, site=site)
class EntityAdmin(ConfigurationAdmin):
    form = EntityForm
    menu_icon = "domain"
    fixed_once_made = ("code",)
    list_display = ["code", "name", "require_title", "data_due_by", "extract_due_by"]
    search_fields = ["code", "name"]
    fieldsets = [
        (None, {"fields": ["code", "name", "require_title"]}),
        ("Grants", {"fields": ["view", "run", "load"]}),
        ("Due times, in the business time zone", {"fields": [("data_due", "extract_due"), "calendar"]}),
        (
            "Views in another database, instead of files",
            {"fields": ["database", "credential", "contracts_view", "lots_view", "movements_view"]},
        ),
    ]

    @admin.display(description="Data due", ordering="data_due")
    def data_due_by(self, entity: TradingEntity) -> str | None:
        return time_of_day(entity.data_due)

    @admin.display(description="Extract due", ordering="extract_due")
    def extract_due_by(self, entity: TradingEntity) -> str | None:
        return time_of_day(entity.extract_due)


class ScheduleForm(ConfigurationForm):
    def write(self, change: Change) -> None:
        save_schedule(change, self.instance, self.cleaned_data["entities"])


@admin.register(Schedule, site=site)
class ScheduleAdmin(ConfigurationAdmin):
    form = ScheduleForm
    menu_icon = "schedule"
    list_display = ["name", "cron", "time_zone", "entity_codes", "cut_off", "active", "next_run_at"]
    search_fields = ["name"]
    autocomplete_fields = ["entities"]
    readonly_fields = ["next_run_at"]
    fieldsets = [(None, {"fields": ["name", "cron", "time_zone", "entities", "cut_off", "active", "next_run_at"]})]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Schedule]:
        return Schedule.objects.prefetch_related("entities")

    @admin.display(description="entities")
    def entity_codes(self, schedule: Schedule) -> str:
        return ", ".join(entity.code for entity in schedule.entities.all())


class StepInline(TabularInline):
    model = Step
    fields = readonly_fields = ["status", "at", "rows"]
    hide_title = True


@admin.register(ExtractRequest, site=site)
class RequestAdmin(LongListAdmin):
    menu_icon = "play_circle"
    list_display = [
        "id",
        "entity",
        "cut_off",
        "status",
        "requested_at",
        "finished_at",
        "inventory_rows",
        "physical_rows",
    ]
    list_filter = ["status", "entity"]
    list_select_related = ["entity"]
    inlines = [StepInline]


@admin.register(Trigger, site=site)
class TriggerAdmin(LongListAdmin):
    menu_icon = "bolt"
    list_display = ["id", "source", "fired_at", "fired_by", "tid", "title"]
    list_filter = ["source"]


@admin.register(Book, site=site)
class BookAdmin(LongListAdmin):
    menu_icon = "upload_file"
    list_display = ["id", "entity", "loaded_at", "loaded_by", "contracts", "lots", "movements", "confirmed"]
    list_filter = ["entity"]
    list_select_related = ["entity"]
