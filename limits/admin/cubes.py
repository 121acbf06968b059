"""A cube's page, where its measures and grants are changed with it."""

from typing import Any

from django import forms
from django.contrib import admin
from django.forms import BaseInlineFormSet
from django.http import HttpRequest
from unfold.widgets import INPUT_CLASSES, UnfoldAdminSelectWidget

from limits.actions.cubes import finish_cube
from limits.models import Cube, CubeRight, Measure
from tracker.common.cubes import sources
from tracker.common.schedules import time_of_day
from tracker.public.admin import ConfigurationAdmin, ConfigurationForm, ConfigurationInline, groups_field, site
from tracker.public.config import Change


class CubeForm(ConfigurationForm):
    grants = {f"grant_{right.name.lower()}": right.value for right in CubeRight}

    grant_view = groups_field("View", "See its limits, figures and items.")
    grant_work = groups_field("Work", "View, evaluate, review breaches and propose limits.")
    grant_approve = groups_field("Approve", "View, decide on others' proposals, and unschedule.")
    grant_load = groups_field("Load", "Load and withdraw facts, and push rates. It shows no figures. For feeds.")

    class Meta:
        widgets = {"due": forms.TimeInput({"type": "time", "class": " ".join(INPUT_CLASSES)}, "%H:%M")}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name in self.fields.keys() & {"levels", "slices"}:
            self.fields[name].widget.attrs["rows"] = 4
        if "source" in self.fields:
            self.fields["source"].widget = UnfoldAdminSelectWidget(choices=[(each, each) for each in sorted(sources())])


class MeasureInline(ConfigurationInline):
    model = Measure
    form = ConfigurationForm
    fields = ["name", "column", "aggregate", "currency", "unit", "unit_level"]
    note = "A limit on a measure that is renamed or deleted shows as failed until it is changed."

    def get_extra(self, request: HttpRequest, obj: Cube | None = None, **kwargs: Any) -> int:
        return 0 if obj else 1

    def has_change_permission(self, request: HttpRequest, obj: Cube | None = None) -> bool:
        return not (obj and obj.provider_id)

    has_add_permission = has_delete_permission = has_change_permission


@admin.register(Cube, site=site)
class CubeAdmin(ConfigurationAdmin):
    menu_icon = "deployed_code"
    form = CubeForm
    inlines = [MeasureInline]
    list_display = ["name", "server", "source", "due_by"]
    search_fields = ["name", "server"]
    fixed_once_made = ("server", "name")
    fieldsets = [
        (None, {"fields": [("server", "name"), "description", ("source", "date_column"), "levels"]}),
        ("Grants", {"fields": ["grant_work", "grant_approve", "grant_view", "grant_load"]}),
        ("When facts are due", {"fields": [("due", "lag"), ("time_zone", "calendar")]}),
        ("Files", {"fields": ["slices", ("decimal_mark", "date_order")], "classes": ["collapse"]}),
        ("PostgreSQL", {"fields": ["database", ("table", "credential")], "classes": ["collapse"]}),
    ]

    @admin.display(description="Due", ordering="due")
    def due_by(self, cube: Cube) -> str | None:
        return time_of_day(cube.due, cube.zone)

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        provided = Cube.OF_THE_FACTS if obj and obj.provider_id else ()
        return [*super().get_readonly_fields(request, obj), *provided]

    def has_delete_permission(self, request: HttpRequest, obj: Cube | None = None) -> bool:
        return not (obj and obj.provider_id)

    def write_inlines(self, change: Change, *formsets: BaseInlineFormSet) -> None:
        (measures,) = formsets
        change.delete(*measures.deleted_objects)
        change.save(*(row for row, _ in measures.changed_objects), *measures.new_objects)
        finish_cube(change, measures.instance)
