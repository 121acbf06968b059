"""Users, groups and their tokens."""

from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib import admin
from django.contrib.auth.models import Group, User
from django.db.models import Count, QuerySet
from django.http import HttpRequest
from django.template.defaultfilters import pluralize
from django.utils.html import format_html_join

from tracker.actions import accounts
from tracker.actions.configuration import Change
from tracker.admin.base import RECORD, ConfigurationAdmin, ReadOnlyAdmin
from tracker.admin.fields import groups_field, users_field
from tracker.admin.forms import ConfigurationForm
from tracker.admin.site import site
from tracker.common import clock
from tracker.common.actor import Actor
from tracker.common.errors import Conflict, NotFound
from tracker.models import Grant, Token, TrackerGrant


class UserForm(ConfigurationForm):
    groups = groups_field(help_text="Trackers are granted to groups, so a user in none sees nothing.")

    class Meta:
        labels = {"is_superuser": "Administrator"}
        help_texts = {
            "is_active": "An inactive user cannot sign in, and their tokens do not work. History keeps their name.",
            "is_superuser": "Opens these pages, and sees and works every tracker.",
        }

    def write(self, change: Change) -> None:
        super().write(change)
        change.set_groups({self.instance: self.cleaned_data["groups"]})


@admin.register(User, site=site)
class UserAdmin(ConfigurationAdmin):
    form = UserForm
    change_form_outer_before_template = "admin/password_link.html"
    list_display = ["username", "email", "group_names", "is_active", "administrator", "last_login"]
    list_filter = ["is_active", "is_superuser", "groups"]
    ordering = ["username"]
    search_fields = ["username", "first_name", "last_name", "email"]
    readonly_fields = ["date_joined", "last_login"]
    fieldsets = [
        (None, {"fields": ["username", "first_name", "last_name", "email"]}),
        ("Access", {"fields": ["groups", "is_active", "is_superuser"]}),
        (RECORD[0], {"fields": ["date_joined", "last_login"]}),
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        return User.objects.order_by("username").prefetch_related("groups")

    @admin.display(description="Groups")
    def group_names(self, user: User) -> str:
        return ", ".join(sorted(group.name for group in user.groups.all()))

    @admin.display(boolean=True, ordering="is_superuser")
    def administrator(self, user: User) -> bool:
        return user.is_superuser

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], **kwargs: Any) -> Any:
        # After a refused POST the row holds what was typed, and a link made from that would not work.
        if (user := kwargs["obj"]) and request.method == "GET":
            with suppress(Conflict):
                path = accounts.password_link(Actor.of(request.user), user)
                public = settings.PUBLIC_URL.rstrip("/")
                context["password_link"] = public + path if public else request.build_absolute_uri(path)
                context["password_link_ends"] = clock.now() + timedelta(seconds=settings.PASSWORD_RESET_TIMEOUT)
        return super().render_change_form(request, context, **kwargs)

    def response_add(self, request: HttpRequest, obj: User, post_url_continue: str | None = None) -> Any:
        # The next step, passing on the link, is on the new user's own page.
        if "_save" in request.POST:
            data = request.POST.copy()
            data["_continue"] = "1"
            request.POST = data  # type: ignore[assignment]
        return super().response_add(request, obj, post_url_continue)


class GroupForm(ConfigurationForm):
    members = users_field("Members")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk:
            self.initial["members"] = list(self.instance.user_set.all())

    def write(self, change: Change) -> None:
        super().write(change)
        change.set_members(self.instance, self.cleaned_data["members"])


@admin.register(Group, site=site)
class GroupAdmin(ConfigurationAdmin):
    form = GroupForm
    list_display = ["name", "member_count"]
    search_fields = ["name"]
    readonly_fields = ["granted"]
    fieldsets = [(None, {"fields": ["name", "members"]}), (RECORD[0], {"fields": ["granted"]})]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Group]:
        return Group.objects.annotate(member_count=Count("user")).order_by("name")

    @admin.display(description="Members", ordering="member_count")
    def member_count(self, group: Any) -> int:
        return int(group.member_count)

    @admin.display(description="Grants")
    def granted(self, group: Group) -> str:
        grants = TrackerGrant.objects.filter(group=group).values_list("content_object__name", "permission__codename")
        rows = sorted((tracker, Grant(codename).name.lower()) for tracker, codename in grants)
        return format_html_join("", "<div>{}: {}</div>", rows) or "None. They are given on a tracker's page."


@admin.register(Token, site=site)
class TokenAdmin(ReadOnlyAdmin):
    actions = ["revoke"]
    list_display = fields = ["name", "user", "read_only", "created_at"]
    list_display_links = None
    list_filter = ["read_only"]
    list_select_related = ["user"]
    search_fields = ["name", "user__username"]

    @admin.action(description="Revoke the selected tokens")
    def revoke(self, request: HttpRequest, tokens: QuerySet[Token]) -> None:
        chosen = list(tokens)
        for token in chosen:
            # Its owner may have been quicker.
            with suppress(NotFound):
                accounts.revoke_token(Actor.of(request.user), token.pk)
        self.log_deletions(request, chosen)
        self.message_user(request, f"Revoked {len(chosen)} token{pluralize(len(chosen))}.")
