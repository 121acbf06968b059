"""The pages of a single queue, transition or resolution."""

from typing import Any

from django.contrib import admin
from django.utils.html import format_html
from unfold.widgets import UnfoldAdminTextInputWidget

from tracker.admin.base import RECORD, STAMPS, ConfigurationAdmin, ConfigurationInline
from tracker.admin.fields import TimeToLiveField, groups_field, offer_queues, position_field
from tracker.admin.forms import ConfigurationForm
from tracker.admin.site import site
from tracker.admin.structured import form_field, hooks_field
from tracker.configfile.durations import format_duration
from tracker.models import Queue, Resolution, Tracker, Transition

_NAMES = ["name", "display_name", "description", "position"]


class QueueForm(ConfigurationForm):
    grants = {"groups": "use_queue"}

    ttl = TimeToLiveField("An item that stays here longer is marked overdue. Such as 90m, 4h or 1d.")
    ttl_hooks = hooks_field("ttl_hooks", "Hooks", "When an item outstays the time to live.")
    groups = groups_field(
        "Only for groups", "Who may move items into and out of it. With none, all who work the tracker may."
    )

    class Meta:
        widgets = {"color": UnfoldAdminTextInputWidget({"placeholder": "such as #c62828", "data-colour": True})}
        help_texts = {
            "state": "New items start in the one initial queue, and are closed in a final one.",
            "reopen_queue": "Only with the choice above that names it.",
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        unfinished = [Queue.State.INITIAL, Queue.State.NONE]
        offer_queues(self.fields["reopen_queue"], self.instance.tracker_id, state__in=unfinished)


class ResolutionRow(ConfigurationForm):
    position = position_field()


class ResolutionInline(ConfigurationInline):
    model = Resolution
    form = ResolutionRow
    fields = ["name", "display_name", "false_alarm", "position", "own_page"]
    readonly_fields = ["own_page"]
    note = "Only for a final queue. Where there are any, whoever closes an item chooses one."


@admin.register(Queue, site=site)
class QueueAdmin(ConfigurationAdmin):
    form = QueueForm
    inlines = [ResolutionInline]
    list_display = ["name", "tracker", "state", "shown_as", "time_to_live"]
    list_filter = ["tracker", "state"]
    list_select_related = ["tracker"]
    ordering = ["tracker__name", "position", "id"]
    search_fields = ["name", "tracker__name"]
    autocomplete_fields = ["owner_user", "owner_group"]
    readonly_fields = STAMPS
    fixed_once_made = ("tracker",)
    fieldsets = [
        (None, {"fields": ["tracker", *_NAMES, ("owner_user", "owner_group"), "state", "groups"]}),
        ("Time to live", {"fields": ["ttl", "calendar", "ttl_hooks"]}),
        ("On the desk", {"fields": ["status", "color", "text_style"]}),
        ("Reopening", {"fields": ["reopen", "reopen_queue"]}),
        RECORD,
    ]

    @admin.display
    def shown_as(self, queue: Queue) -> str:
        return format_html(
            '<span class="queue-sample" data-style="{}" data-tint="{}">{}</span>',
            queue.text_style,
            queue.color,
            queue.status_text,
        )

    @admin.display(ordering="ttl")
    def time_to_live(self, queue: Queue) -> str | None:
        return format_duration(queue.ttl) if queue.ttl else None


class TransitionForm(ConfigurationForm):
    grants = {"groups": "use_transition"}

    groups = groups_field("Only for groups", "Who may make it. With none, all who work the tracker may.")
    form = form_field()
    hooks = hooks_field("hooks", "Transition hooks", "When the transition is made.")
    notification_hooks = hooks_field("notification_hooks", "Notification hooks", "To tell people of it.")

    class Meta:
        help_texts = {"name": "The one named Reopen has neither queue: it leads out of every final queue."}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name in ("from_queue", "to_queue"):
            offer_queues(self.fields[name], self.instance.tracker_id)


@admin.register(Transition, site=site)
class TransitionAdmin(ConfigurationAdmin):
    form = TransitionForm
    list_display = ["name", "tracker", "from_queue", "to_queue", "min_comment", "four_eyes"]
    list_filter = ["tracker"]
    list_select_related = ["tracker", "from_queue", "to_queue"]
    ordering = ["tracker__name", "position", "id"]
    search_fields = ["name", "tracker__name"]
    autocomplete_fields = ["assign_to"]
    readonly_fields = STAMPS
    fixed_once_made = ("tracker",)
    fieldsets = [
        (None, {"fields": ["tracker", *_NAMES, "from_queue", "to_queue"]}),
        ("Rules", {"fields": ["groups", "min_comment", "four_eyes", "assign_to_current_user", "assign_to"]}),
        ("Asking the user", {"fields": ["popup", "form"]}),
        ("Hooks", {"fields": ["hooks", "notification_hooks"]}),
        RECORD,
    ]


class ResolutionForm(ConfigurationForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if "queue" in self.fields:
            offer_queues(self.fields["queue"], None, state=Queue.State.FINAL)


@admin.register(Resolution, site=site)
class ResolutionAdmin(ConfigurationAdmin):
    form = ResolutionForm
    list_display = ["name", "tracker", "queue", "false_alarm", "description"]
    list_filter = ["queue__tracker"]
    list_select_related = ["queue__tracker"]
    ordering = ["queue__tracker__name", "queue", "position", "id"]
    search_fields = ["name", "queue__tracker__name"]
    readonly_fields = STAMPS
    fixed_once_made = ("queue",)
    fieldsets = [(None, {"fields": ["queue", *_NAMES, "false_alarm"]}), RECORD]

    @admin.display(ordering="queue__tracker__name")
    def tracker(self, resolution: Resolution) -> Tracker:
        return resolution.queue.tracker
