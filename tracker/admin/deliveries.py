"""What leaves the product: webhooks, and the outbox's deliveries."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.template.defaultfilters import truncatechars
from django.urls import reverse
from django.utils.html import format_html
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget

from tracker.actions import delivering
from tracker.actions.configuration import Change
from tracker.actions.notifications.webhooks import replace_secret
from tracker.admin.base import ConfigurationAdmin
from tracker.admin.forms import ConfigurationForm
from tracker.admin.records import LongListAdmin
from tracker.admin.site import site
from tracker.common.actor import Actor
from tracker.common.addresses import MASK, masked, unmasked
from tracker.common.credentials import PREFIX
from tracker.models.outbox import Delivery
from tracker.models.webhooks import EVENTS, Webhook

_ABOUT_ADDRESS = (
    f"Once saved, what may be secret shows as {MASK}. ${{CHAT}} stands for the environment variable {PREFIX}CHAT."
)


class EventsField(forms.MultipleChoiceField):
    def __init__(self) -> None:
        choices = [(name, f"{name}: {meaning}") for name, meaning in EVENTS.items()]
        super().__init__(choices=choices, widget=UnfoldAdminCheckboxSelectMultipleWidget)

    def prepare_value(self, value: Any) -> Any:
        return value.split() if isinstance(value, str) else value

    def has_changed(self, initial: Any, data: Any) -> bool:
        return super().has_changed(self.prepare_value(initial), data)

    def clean(self, value: Any) -> str:
        return " ".join(super().clean(value))


class WebhookForm(ConfigurationForm):
    events = EventsField()

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["url"] = masked(self.instance.url)
        self.fields["url"].help_text = _ABOUT_ADDRESS

    def clean_url(self) -> str:
        return unmasked(self.cleaned_data["url"], self.instance.url)

    def write(self, change: Change) -> None:
        super().write(change)
        self.instance.trackers.set(self.cleaned_data["trackers"])


@admin.register(Webhook, site=site)
class WebhookAdmin(ConfigurationAdmin):
    form = WebhookForm
    actions = ["replace_secrets"]
    list_display = ["name", "active", "tracker_names", "events", "user"]
    list_select_related = ["user"]
    search_fields = ["name"]
    autocomplete_fields = ["trackers", "user"]
    fieldsets = [
        (None, {"fields": ["name", "url", "active"]}),
        ("What it hears of", {"fields": ["trackers", "events", "user"]}),
        ("What it is sent", {"fields": ["body", "digests"]}),
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Webhook]:
        return Webhook.objects.prefetch_related("trackers")

    @admin.display(description="Trackers")
    def tracker_names(self, webhook: Webhook) -> str:
        return ", ".join(tracker.name for tracker in webhook.trackers.all())

    @admin.action(description="Give the selected webhooks new secrets")
    def replace_secrets(self, request: HttpRequest, webhooks: QuerySet[Webhook]) -> None:
        for webhook in webhooks:
            self._show_once(request, webhook, replace_secret(Actor.of(request.user), webhook.pk))
            self.log_change(request, webhook, "Replaced its secret.")

    def response_add(self, request: HttpRequest, obj: Webhook, post_url_continue: str | None = None) -> Any:
        self._show_once(request, obj, obj.secret)
        return super().response_add(request, obj, post_url_continue)

    def _show_once(self, request: HttpRequest, webhook: Webhook, secret: str) -> None:
        saying = "Calls to {} are signed with <code>{}</code>. Copy it now: it is not shown again."
        self.message_user(request, format_html(saying, webhook, secret))


class Outcome(admin.SimpleListFilter):
    title = parameter_name = "outcome"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("failing", "Failed or failing"), *Delivery.State.choices]

    def queryset(self, request: HttpRequest, deliveries: QuerySet[Delivery]) -> QuerySet[Delivery]:
        if self.value() == "failing":
            return deliveries.filter(state__in=[Delivery.State.WAITING, Delivery.State.FAILED]).exclude(error="")
        return deliveries.filter(state=self.value()) if self.value() in Delivery.State.values else deliveries


@admin.register(Delivery, site=site)
class DeliveryAdmin(LongListAdmin):
    actions = ["retry", "discard"]
    list_display = ["id", "created_at", "label", "about", "outcome", "attempts", "next_attempt", "cause"]
    list_filter = [Outcome]
    fields = ["created_at", "label", "about", "outcome", "attempts", "next_attempt", "error"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Delivery]:
        return Delivery.objects.defer("payload")

    @admin.display(description="Item")
    def about(self, delivery: Delivery) -> str:
        link = reverse("desk", query={"item": delivery.item_id}), delivery.item_id
        return format_html('<a class="text-link" href="{}">#{}</a>', *link) if delivery.item_id else "-"

    @admin.display
    def outcome(self, delivery: Delivery) -> str:
        failing = delivery.error and delivery.state == Delivery.State.WAITING
        return "Failing" if failing else delivery.get_state_display()

    @admin.display
    def next_attempt(self, delivery: Delivery) -> Any:
        return delivery.due_at if delivery.state == Delivery.State.WAITING else None

    @admin.display(description="Last error")
    def cause(self, delivery: Delivery) -> str:
        return truncatechars(delivery.error, 120)

    @admin.action(description="Retry the selected deliveries")
    def retry(self, request: HttpRequest, deliveries: QuerySet[Delivery]) -> None:
        count = delivering.retry(Actor.of(request.user), list(deliveries.values_list("pk", flat=True)))
        self.message_user(request, f"Retrying {count:,}. Only failed and failing deliveries are retried.")

    @admin.action(description="Discard the selected deliveries")
    def discard(self, request: HttpRequest, deliveries: QuerySet[Delivery]) -> None:
        count = delivering.discard(Actor.of(request.user), list(deliveries.values_list("pk", flat=True)))
        self.message_user(request, f"Discarded {count:,}. Only failed deliveries are discarded.")
