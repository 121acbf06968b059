"""Users, groups and their tokens."""

from contextlib import suppress
from datetime import timedelta
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin, messages
from django.contrib.auth.models import Group, User
from django.db.models import Count, Exists, OuterRef, QuerySet
from django.http import HttpRequest
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from unfold.widgets import UnfoldAdminSelectWidget, UnfoldAdminTextInputWidget, UnfoldBooleanSwitchWidget

from tracker.access import Access
from tracker.actions import accounts
from tracker.actions.accounts import lockout, mailing, people, second_factor
from tracker.actions.configuration import Change
from tracker.admin.base import RECORD, ConfigurationAdmin, ReadOnlyAdmin
from tracker.admin.fields import groups_field, users_field
from tracker.admin.forms import ConfigurationForm
from tracker.admin.site import site
from tracker.common import clock
from tracker.common.actor import Actor
from tracker.common.errors import Conflict, NotFound
from tracker.models import Account, Grant, Token, TrackerGrant
from tracker.queries.accounts import can_mail, has_second_factor, held_items, ways_in

_OF_ACCOUNT = {
    "service": UnfoldBooleanSwitchWidget,
    "warn_user": UnfoldAdminSelectWidget,
    "warn_group": UnfoldAdminSelectWidget,
    "oidc_subject": UnfoldAdminTextInputWidget,
}


class UserForm(ConfigurationForm):
    groups = groups_field(help_text="Trackers are granted to groups, so a user in none sees nothing.")
    service, warn_user, warn_group, oidc_subject = forms.fields_for_model(
        Account, list(_OF_ACCOUNT), widgets=_OF_ACCOUNT
    ).values()

    class Meta:
        labels = {"is_superuser": "Administrator"}
        help_texts = {
            "is_active": "Turning this off ends their tokens for good, and their sign-ins. History keeps their name.",
            "is_superuser": "Opens these pages, and sees and works every tracker.",
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk:
            self.initial = {**self.initial, **forms.model_to_dict(Account.of(self.instance), _OF_ACCOUNT)}

    def write(self, change: Change) -> None:
        super().write(change)
        change.set_groups({self.instance: self.cleaned_data["groups"]})
        people.set_account(change, self.instance, **{name: self.cleaned_data[name] for name in _OF_ACCOUNT})


@admin.register(User, site=site)
class UserAdmin(ConfigurationAdmin):
    form = UserForm
    change_form_outer_before_template = "admin/user_access.html"
    actions = ["invite", "unlock", "reset_second_factor"]
    list_display = ["username", "email", "group_names", "signs_in", "is_active", "administrator", "last_login"]
    list_filter = ["is_active", "is_superuser", "account__service", "groups"]
    ordering = ["username"]
    search_fields = ["username", "first_name", "last_name", "email"]
    readonly_fields = ["date_joined", "last_login"]
    fieldsets = [
        (None, {"fields": ["username", "first_name", "last_name", "email"]}),
        ("Access", {"fields": ["groups", "is_active", "is_superuser", "oidc_subject"]}),
        ("For a program", {"fields": ["service", "warn_user", "warn_group"]}),
        (RECORD[0], {"fields": ["date_joined", "last_login"]}),
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        users = User.objects.order_by("username").select_related("account").prefetch_related("groups")
        return users.annotate(is_locked_out=Exists(lockout.in_force().filter(username=OuterRef("username"))))

    @admin.display(description="Signs in by")
    def signs_in(self, user: Any) -> str:
        return _way_in(user)[0] + (", locked out" if user.is_locked_out else "")

    @admin.action(description="Mail an invitation")
    def invite(self, request: HttpRequest, users: QuerySet[User]) -> None:
        for user in users:
            try:
                mailing.invite(Actor.of(request.user), user)
                self.message_user(request, f"An invitation is on its way to {user.email}.")
            except Conflict as refusal:
                messages.error(request, refusal.detail)

    @admin.action(description="Unlock sign-in")
    def unlock(self, request: HttpRequest, users: QuerySet[User]) -> None:
        for user in users:
            if lockout.unlock(Actor.of(request.user), user.username):
                self.log_change(request, user, "Unlocked sign-in.")
            self.message_user(request, f"{user} may try to sign in again.")

    @admin.action(description="Reset the second factor")
    def reset_second_factor(self, request: HttpRequest, users: QuerySet[User]) -> None:
        for user in users:
            if second_factor.reset(Actor.of(request.user), user):
                self.log_change(request, user, "Reset the second factor.")
            self.message_user(request, f"{user} now has no second factor.")

    @admin.display(description="Groups")
    def group_names(self, user: User) -> str:
        return ", ".join(sorted(group.name for group in user.groups.all()))

    @admin.display(boolean=True, ordering="is_superuser")
    def administrator(self, user: User) -> bool:
        return user.is_superuser

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], **kwargs: Any) -> Any:
        # After a refused POST the row holds what was typed, and a link made from that would not work.
        if (user := kwargs["obj"]) and request.method == "GET":
            context["access"] = _access_panel(Access(Actor.of(request.user)), user)
            with suppress(Conflict):
                path = accounts.password_link(Actor.of(request.user), user)
                public = settings.PUBLIC_URL.rstrip("/")
                context["password_link"] = public + path if public else request.build_absolute_uri(path)
                context["password_link_ends"] = clock.now() + timedelta(seconds=settings.PASSWORD_RESET_TIMEOUT)
        return super().render_change_form(request, context, **kwargs)

    def response_change(self, request: HttpRequest, obj: User) -> Any:
        if not obj.is_active and (held := held_items(Access(Actor.system("admin")), obj.pk).count()):
            advice = '{} is inactive, and holds {} open item{}. <a class="text-link" href="{}">Reassign them.</a>'
            page = reverse("handover", args=[obj.username])
            messages.warning(request, format_html(advice, obj, held, pluralize(held), page))
        return super().response_change(request, obj)

    def response_add(self, request: HttpRequest, obj: User, post_url_continue: str | None = None) -> Any:
        # The next step, passing on the link, is on the new user's own page.
        if "_save" in request.POST:
            data = request.POST.copy()
            data["_continue"] = "1"
            request.POST = data  # type: ignore[assignment]
        return super().response_add(request, obj, post_url_continue)


def _way_in(user: User) -> tuple[str, str]:
    """For the list, and for the user's own page."""
    if Account.of(user).service:
        return "Tokens only", "This is a service account, which never signs in."
    if ways := " or ".join(ways_in(user)):
        return ways.capitalize(), f"{user} signs in by {ways}."
    return "Nothing", f"{user} has no way to sign in{' yet' if user.is_active else ''}."


def _access_panel(access: Access, user: User) -> dict[str, Any]:
    locks, has_factor = list(lockout.in_force().filter(username=user.username)), has_second_factor(user)
    service = Account.of(user).service
    offers = [
        ("invite", "Mail an invitation", can_mail() and user.email and user.is_active and not service),
        ("unlock", "Unlock sign-in", locks),
        ("reset_second_factor", "Reset the second factor", has_factor),
    ]
    return {
        "way": _way_in(user)[1],
        "service": service,
        "has_factor": has_factor,
        "locks": locks,
        "held": held_items(access, user.pk).count(),
        "offers": [(action, label) for action, label, applies in offers if applies],
    }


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
    list_display = fields = ["name", "user", "read_only", "created_at", "last_used_at", "expires_at", "state"]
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
