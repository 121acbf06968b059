"""Form fields that several pages share."""

from datetime import timedelta
from typing import Any

from django import forms
from django.contrib.admin.widgets import AutocompleteSelectMultiple
from django.contrib.auth.models import Group, User
from unfold.widgets import UnfoldAdminIntegerFieldWidget, UnfoldAdminSelect2MultipleWidget, UnfoldAdminTextInputWidget

from tracker.admin.site import site
from tracker.configfile import durations
from tracker.models import Queue, Token, TrackerGrant


def groups_field(label: str = "Groups", help_text: str = "") -> forms.ModelMultipleChoiceField:
    # The widget finds what to search through a foreign key, and any that points at groups will do.
    widget = AutocompleteSelectMultiple(TrackerGrant._meta.get_field("group"), site)
    return forms.ModelMultipleChoiceField(
        Group.objects.order_by("name"), required=False, label=label, help_text=help_text, widget=widget
    )


def users_field(label: str) -> forms.ModelMultipleChoiceField:
    widget = AutocompleteSelectMultiple(Token._meta.get_field("user"), site)
    return forms.ModelMultipleChoiceField(User.objects.order_by("username"), required=False, label=label, widget=widget)


def queues_field(label: str, help_text: str) -> forms.ModelMultipleChoiceField:
    field = forms.ModelMultipleChoiceField(
        Queue.objects.none(), required=False, label=label, help_text=help_text, widget=UnfoldAdminSelect2MultipleWidget
    )
    offer_queues(field, None)
    return field


def position_field() -> forms.IntegerField:
    help_text = "Lower comes first. Blank puts it last."
    return forms.IntegerField(min_value=0, required=False, help_text=help_text, widget=UnfoldAdminIntegerFieldWidget)


class TimeToLiveField(forms.Field):
    """Written as in a configuration file."""

    def __init__(self, help_text: str = "", label: str = "Time to live") -> None:
        widget = UnfoldAdminTextInputWidget({"placeholder": "such as 4h"})
        super().__init__(required=False, label=label, help_text=help_text, widget=widget)

    def prepare_value(self, value: Any) -> Any:
        return durations.format_duration(value) if isinstance(value, timedelta) else value

    def to_python(self, value: str | None) -> timedelta | None:
        if not value or not value.strip():
            return None
        if (parsed := durations.parse_duration(value.strip())) is None:
            raise forms.ValidationError(durations.ADVICE)
        return parsed


def offer_queues(field: Any, tracker_id: int | None, **conditions: Any) -> None:
    """Offer one tracker's queues or, while the tracker is still to be chosen, all of them under their full names."""
    queues = Queue.objects.filter(**conditions)
    if tracker_id:
        field.queryset = queues.filter(tracker=tracker_id)
    else:
        field.queryset = queues.select_related("tracker").order_by("tracker__name", "position", "id")
        field.label_from_instance = lambda queue: f"{queue.tracker} / {queue}"
