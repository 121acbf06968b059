"""A tracker's page, where its grants, queues and transitions are made and changed together."""

from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.admin.utils import display_for_value
from django.db.models import OuterRef, QuerySet, Subquery
from django.forms import BaseInlineFormSet
from django.http import HttpRequest
from unfold.widgets import UnfoldAdminSelectWidget, UnfoldAdminTextInputWidget

from tracker.actions.configuration import Change
from tracker.admin.base import RECORD, STAMPS, ConfigurationAdmin, ConfigurationInline, kept_forms
from tracker.admin.fields import TimeToLiveField, groups_field, position_field, queues_field
from tracker.admin.forms import ConfigurationForm
from tracker.admin.site import site
from tracker.admin.structured import hooks_field
from tracker.common.errors import Invalid
from tracker.models import Alert, Grant, Queue, Tracker, Transition

_ENDS = {"source": "from_queue", "target": "to_queue"}


class TrackerForm(ConfigurationForm):
    grants = {f"grant_{grant.name.lower()}": grant.value for grant in Grant}

    grant_work = groups_field("Work", "Read, comment, assign, be assigned and move items.")
    grant_view = groups_field("View", "Read items, and nothing else.")
    grant_raise = groups_field("Raise", "Post alerts, and nothing else. For feeds.")
    grant_create = groups_field("Create", "Create items by hand, where the role is required. They need Work too.")
    grant_override_lock = groups_field("Override lock", "Take over another user's lock. They need Work too.")
    grant_delete = groups_field("Delete", "Delete comments and attachments. They need Work too.")
    grant_rules = groups_field("Rules", "Suppress and route alerts. They need View or Work too.")
    # The admin refuses a field with the name of a relation that has a table of its own.
    linkable_queues = queues_field("Allowed queues", "A new item links only to items in these. With none, any will do.")
    new_item_hooks = hooks_field("new_item_hooks", "New item hooks", "When an item is created or reopened.")
    case_hooks = hooks_field("case_hooks", "Case validation hooks", "When an item is created with links.")
    max_silence = TimeToLiveField("An item is raised when no alert has come for this long.", "Longest silence")

    class Meta:
        labels = {
            "alertmanager_sym_label": "Sym label",
            "alertmanager_resolved_transition": "Resolved transition",
            "alertmanager_resolved_resolution": "Resolved resolution",
        }
        widgets = {"attachment_types": UnfoldAdminTextInputWidget}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk:
            self.initial["linkable_queues"] = list(self.instance.allowed_queues.all())

    def write(self, change: Change) -> None:
        super().write(change)
        change.allow_queues(self.instance, self.cleaned_data["linkable_queues"])


class QueueRow(ConfigurationForm):
    ttl = TimeToLiveField()
    position = position_field()


class TransitionRow(ConfigurationForm):
    """Its ends are rows of the same page, since the queues may not be stored yet."""

    grants = {"groups": "use_transition"}

    source = forms.ChoiceField(label="From", required=False, widget=UnfoldAdminSelectWidget({"data-queue-rows": True}))
    target = forms.ChoiceField(label="To", required=False, widget=UnfoldAdminSelectWidget({"data-queue-rows": True}))
    groups = groups_field("Only for groups")
    position = position_field()

    class Meta:
        labels = {"min_comment": "Comment", "assign_to_current_user": "Assign"}
        help_texts = {
            "min_comment": "The fewest characters that its comment must have.",
            "assign_to_current_user": "Assigns the item to whoever makes the transition.",
        }

    def offer(self, queue_rows: list[QueueRow]) -> None:
        named = [row for row in queue_rows if row.instance.pk or row["name"].value()]
        choices = [("", "-"), *((row.prefix, row["name"].value()) for row in named)]
        stored = {row.instance.pk: row.prefix for row in queue_rows if row.instance.pk}
        for name, end in _ENDS.items():
            self.fields[name].choices = choices  # type: ignore[attr-defined]
            self.initial.setdefault(name, stored.get(getattr(self.instance, f"{end}_id")))

    def connect(self, queues: dict[str, Queue]) -> None:
        for name, end in _ENDS.items():
            chosen = self.cleaned_data[name]
            if chosen and chosen not in queues:
                raise Invalid(
                    f"The transition {self.instance.name!r} uses a queue that is being deleted. "
                    "Choose another queue for it, or delete it too."
                )
            setattr(self.instance, end, queues.get(chosen))


class StartingInline(ConfigurationInline):
    """A new tracker's page starts with the smallest workflow that passes the checks."""

    starting_rows: list[dict[str, Any]]

    def get_extra(self, request: HttpRequest, obj: Tracker | None = None, **kwargs: Any) -> int:
        return 0 if obj else len(self.starting_rows)


class QueueInline(StartingInline):
    model = Queue
    form = QueueRow
    fields = ["name", "state", "ttl", "position", "resolution_names", "own_page"]
    readonly_fields = ["resolution_names", "own_page"]
    starting_rows = [
        {"name": "Open", "state": Queue.State.INITIAL, "position": 1},
        {"name": "Closed", "state": Queue.State.FINAL, "position": 9},
    ]
    note = (
        "New items start in the one initial queue, and are closed in a final one. "
        "Once a queue is saved, More leads to its resolutions, colour, groups and hooks."
    )

    def get_queryset(self, request: HttpRequest) -> QuerySet[Queue]:
        return Queue.objects.prefetch_related("resolutions")

    @admin.display(description="Resolutions")
    def resolution_names(self, queue: Queue) -> str:
        return ", ".join(each.name for each in queue.resolutions.all()) if queue.pk else ""


class TransitionInline(StartingInline):
    model = Transition
    form = TransitionRow
    fields = [
        "name",
        "source",
        "target",
        "groups",
        "min_comment",
        "four_eyes",
        "assign_to_current_user",
        "position",
        "own_page",
    ]
    readonly_fields = ["own_page"]
    starting_rows = [{"name": "Close", "source": "queues-0", "target": "queues-1", "position": 1}]
    note = (
        "A transition without groups is open to all who work the tracker. "
        "To let people reopen closed items, add one named Reopen, with neither queue. "
        "Once a transition is saved, More leads to its form and hooks."
    )


def _folded(heading: str, *fields: str) -> tuple[str, dict[str, Any]]:
    return heading, {"fields": fields, "classes": ["collapse"]}


@admin.register(Tracker, site=site)
class TrackerAdmin(ConfigurationAdmin):
    form = TrackerForm
    inlines = [QueueInline, TransitionInline]
    list_display = ["name", "display_name", "active", "reissues", "owner", "last_triggered", "modified_at"]
    list_filter = ["active"]
    list_select_related = ["owner_user", "owner_group"]
    search_fields = ["name", "display_name"]
    autocomplete_fields = ["owner_user", "owner_group"]
    readonly_fields = [*STAMPS, "last_triggered"]
    fieldsets = [
        (None, {"fields": ["name", "display_name", "description", ("owner_user", "owner_group"), "active"]}),
        ("Grants", {"fields": ["grant_work", "grant_view", "grant_raise", "grant_rules"]}),
        ("Reissues", {"fields": ["reissues", "use_reissue_data", "persist_reissues"]}),
        _folded(
            "Locking and roles", "locking", "grant_override_lock", "grant_delete", "require_create_role", "grant_create"
        ),
        _folded("Cases", "case", "linkable_queues", "case_hooks"),
        _folded("Silent feed", "max_silence", "silence_calendar"),
        _folded("Hooks", "new_item_hooks"),
        _folded("Attachments", "attachment_types", "max_attachment_mb"),
        _folded(
            "Alertmanager",
            "alertmanager_sym_label",
            "alertmanager_resolved_transition",
            "alertmanager_resolved_resolution",
        ),
        (RECORD[0], {"fields": [*RECORD[1]["fields"], "last_triggered"]}),
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Tracker]:
        # One step into the index alert_of_tracker, however many alerts there are.
        newest = Alert.objects.filter(tracker=OuterRef("pk")).order_by("-received_at").values("received_at")[:1]
        return Tracker.objects.annotate(newest_alert_at=Subquery(newest))

    @admin.display(ordering="newest_alert_at")
    def last_triggered(self, tracker: Any) -> str:
        return display_for_value(tracker.newest_alert_at, "Never")

    @admin.display
    def owner(self, tracker: Tracker) -> Any:
        return tracker.owner_user or tracker.owner_group

    def get_formset_kwargs(self, request: HttpRequest, obj: Tracker, inline: StartingInline, prefix: str) -> Any:
        kwargs = super().get_formset_kwargs(request, obj, inline, prefix)
        # Not on a POST, where Django would skip a row that still equals its initial values.
        return kwargs if obj.pk or request.method == "POST" else kwargs | {"initial": inline.starting_rows}

    def _create_formsets(self, request: HttpRequest, obj: Tracker, change: bool) -> Any:
        (queues, transitions), inlines = super()._create_formsets(request, obj, change)
        for row in transitions:
            row.offer(queues.forms)
        return [queues, transitions], inlines

    def write_inlines(self, change: Change, *formsets: BaseInlineFormSet) -> None:
        queues, transitions = formsets
        kept = {row.prefix: row.instance for row in kept_forms(queues)}
        # Deleting a queue takes its transitions along, so it waits until they have been led elsewhere.
        leaving = list(Queue.objects.filter(pk__in=[queue.pk for queue in queues.deleted_objects]))
        for queue in leaving:
            if queue.state == Queue.State.INITIAL:
                queue.state = Queue.State.NONE
        change.delete(*transitions.deleted_objects)
        change.save(*leaving, *kept.values())
        for row in kept_forms(transitions):
            row.connect(kept)
            row.write(change)
        # A final queue goes before the queue that it reopens to.
        change.delete(*sorted(leaving, key=lambda queue: not queue.is_final))
