from typing import Any

from django import forms
from django.contrib import admin
from unfold.widgets import INPUT_CLASSES, UnfoldAdminCheckboxSelectMultipleWidget

from tracker.admin.base import ConfigurationAdmin
from tracker.admin.forms import ConfigurationForm
from tracker.admin.site import site
from tracker.business_hours import DAYS
from tracker.models import Calendar


def _time_input() -> forms.TimeInput:
    return forms.TimeInput({"type": "time", "class": " ".join(INPUT_CLASSES)}, "%H:%M")


class CalendarForm(ConfigurationForm):
    days = forms.MultipleChoiceField(
        choices=[(day, day.capitalize()) for day in DAYS], widget=UnfoldAdminCheckboxSelectMultipleWidget
    )
    opens = forms.TimeField(input_formats=["%H:%M"], widget=_time_input(), help_text="In the calendar's time zone.")
    closes = forms.TimeField(
        input_formats=["%H:%M"], widget=_time_input(), help_text="If this is not later, it is on the next day."
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        calendar = self.instance
        self.initial.update(days=calendar.days.split(), opens=calendar.opens, closes=calendar.closes)
        self.fields["holidays"].widget.attrs["rows"] = 3

    def clean_days(self) -> str:
        return " ".join(self.cleaned_data["days"])


@admin.register(Calendar, site=site)
class CalendarAdmin(ConfigurationAdmin):
    form = CalendarForm
    list_display = ["name", "days", "hours", "time_zone", "public_holidays"]
    search_fields = ["name"]
    fieldsets = [
        (None, {"fields": ["name", "time_zone", "days", ("opens", "closes")]}),
        ("Days off", {"fields": ["public_holidays", "holidays"]}),
    ]

    @admin.display
    def hours(self, calendar: Calendar) -> str:
        return f"{calendar.opens:%H:%M} to {calendar.closes:%H:%M}"
