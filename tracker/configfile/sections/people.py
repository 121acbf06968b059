"""`groups` and `users`."""

from typing import Any

from django.conf import settings
from django.contrib.auth.models import Group, User
from django.db.models import Q, QuerySet
from django.template.defaultfilters import pluralize
from django.urls import reverse

from tracker.access import Access
from tracker.actions.accounts.people import set_account
from tracker.common.actor import Actor
from tracker.configfile import values
from tracker.configfile.registry import Section
from tracker.configfile.run import Run
from tracker.configfile.shapes import Entry, Key, Shape, plain
from tracker.models import Account, Queue, Tracker, Transition
from tracker.models.webhooks import Webhook
from tracker.queries.accounts import held_items

GROUP_LIST = Key(values.names, frozenset())

GROUP = Shape("group", plain(Group, "name"), ("name",), shorthand=True)
USER = Shape(
    "user",
    {
        **plain(User, "username", "first_name", "last_name", "email", active="is_active"),
        "groups": GROUP_LIST,
        "oidc_subject": Key(values.text, ""),
        "service": Key(values.flag, False),
        "warn_user": Key(values.optional_name),
        "warn_group": Key(values.optional_name),
    },
    ("username",),
)


def _apply_groups(run: Run, entries: list[Entry]) -> None:
    for entry in entries:
        run.change.save(run.fill(run.groups.setdefault(entry.name, Group()), entry))


def _apply_users(run: Run, entries: list[Entry]) -> None:
    groups_of = {}
    for entry in entries:
        user = run.fill(run.users.setdefault(User.normalize_username(entry.name), User()), entry)
        run.change.save(user)
        if "groups" in entry.values:
            groups_of[user] = run.find_groups(entry.values["groups"])
    run.change.set_groups(groups_of)
    # Afterwards, since the person to warn may be further down the list.
    for entry in entries:
        _apply_account(run, run.users[User.normalize_username(entry.name)], entry)
    for user in run.change.deactivated:
        if held := held_items(Access(Actor.system("apply")), user.pk).count():
            page = settings.PUBLIC_URL + reverse("handover", args=[user.username])
            run.remarks.append(f"{user} holds {held:,} open item{pluralize(held)}. See and reassign them at {page}")


def _apply_account(run: Run, user: User, entry: Entry) -> None:
    given: dict[str, Any] = {key: entry.values[key] for key in ("oidc_subject", "service") if key in entry.values}
    for key, noun, known in (("warn_user", "user", run.users), ("warn_group", "group", run.groups)):
        if key in entry.values:
            given[key] = entry.values[key] and entry.values[key].look_up(noun, known)
    if given:
        set_account(run.change, user, **given)


def _stored_groups() -> list[Entry]:
    return [GROUP.describe(group) for group in Group.objects.order_by("name")]


def _describe_users(users: QuerySet[User]) -> list[Entry]:
    whole = users.select_related("account__warn_user", "account__warn_group").prefetch_related("groups")
    return [_describe_user(user, Account.of(user)) for user in whole.order_by("username")]


def _describe_user(user: User, account: Account) -> Entry:
    others = {
        "groups": frozenset(group.name for group in user.groups.all()),
        "oidc_subject": account.oidc_subject,
        "service": account.service,
        "warn_user": account.warn_user.username if account.warn_user else None,
        "warn_group": account.warn_group.name if account.warn_group else None,
    }
    return USER.describe(user, others)


def _exported_users() -> list[Entry]:
    """A superuser would arrive as an ordinary user, so one is left out unless something refers to it."""
    wanted = Q(is_superuser=False) | Q(groups__isnull=False) | Q(pk__in=Account.objects.values("warn_user"))
    for model, field in ((Tracker, "owner_user"), (Queue, "owner_user"), (Transition, "assign_to"), (Webhook, "user")):
        wanted |= Q(pk__in=model.objects.values(field))
    return _describe_users(User.objects.filter(wanted).distinct())


GROUPS = Section("groups", GROUP.read_list, _apply_groups, _stored_groups)
USERS = Section("users", USER.read_list, _apply_users, lambda: _describe_users(User.objects.all()), _exported_users)
