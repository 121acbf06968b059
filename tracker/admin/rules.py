from typing import Any

from django.contrib import admin
from unfold.widgets import UnfoldAdminTextInputWidget

from tracker.admin.base import RECORD, STAMPS, ConfigurationAdmin
from tracker.admin.forms import ConfigurationForm
from tracker.admin.site import site
from tracker.models.rules import RoutingRule, Suppression


class RuleForm(ConfigurationForm):
    class Meta:
        widgets = dict.fromkeys(["condition", "reason", "tags"], UnfoldAdminTextInputWidget)
        help_texts: dict[str, Any] = {"tags": "With commas between."}


class RuleAdmin(ConfigurationAdmin):
    form = RuleForm
    fixed_once_made = ("tracker",)
    readonly_fields = STAMPS
    list_filter = ["tracker"]
    list_select_related = ["tracker"]
    search_fields = ["name", "condition"]


@admin.register(Suppression, site=site)
class SuppressionAdmin(RuleAdmin):
    list_display = ["name", "tracker", "kind", "state", "starts_at", "ends_at"]
    ordering = ["-id"]
    autocomplete_fields = ["tracker", "owner_user", "owner_group"]
    fieldsets = [
        (None, {"fields": ["tracker", "name", "kind", "condition", "reason", ("owner_user", "owner_group")]}),
        ("When", {"fields": ["starts_at", "ends_at", "ended_at"]}),
        RECORD,
    ]


@admin.register(RoutingRule, site=site)
class RoutingRuleAdmin(RuleAdmin):
    list_display = ["name", "tracker", "position", "active", "condition"]
    ordering = ["tracker", "position", "id"]
    autocomplete_fields = ["tracker", "assignee_user", "assignee_group"]
    fieldsets = [
        (None, {"fields": ["tracker", "name", "condition", "position", "active"]}),
        ("What it sets on a new item", {"fields": [("assignee_user", "assignee_group"), "severity", "tags"]}),
        RECORD,
    ]
