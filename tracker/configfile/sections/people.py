"""`groups` and `users`."""

from django.contrib.auth.models import Group, User
from django.db.models import Q, QuerySet

from tracker.configfile import values
from tracker.configfile.registry import Section
from tracker.configfile.run import Run
from tracker.configfile.shapes import Entry, Key, Shape, plain
from tracker.models import Queue, Tracker, Transition
from tracker.models.webhooks import Webhook

GROUP_LIST = Key(values.names, frozenset())

GROUP = Shape("group", plain(Group, "name"), ("name",), shorthand=True)
USER = Shape(
    "user",
    {
        **plain(User, "username", "first_name", "last_name", "email", active="is_active"),
        "groups": GROUP_LIST,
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


def _stored_groups() -> list[Entry]:
    return [GROUP.describe(group) for group in Group.objects.order_by("name")]


def _describe_users(users: QuerySet[User]) -> list[Entry]:
    return [
        USER.describe(user, {"groups": frozenset(group.name for group in user.groups.all())})
        for user in users.order_by("username").prefetch_related("groups")
    ]


def _exported_users() -> list[Entry]:
    """A superuser would arrive as an ordinary user, so one is left out unless something refers to it."""
    wanted = Q(is_superuser=False) | Q(groups__isnull=False)
    for model, field in ((Tracker, "owner_user"), (Queue, "owner_user"), (Transition, "assign_to"), (Webhook, "user")):
        wanted |= Q(pk__in=model.objects.values(field))
    return _describe_users(User.objects.filter(wanted).distinct())


GROUPS = Section("groups", GROUP.read_list, _apply_groups, _stored_groups)
USERS = Section("users", USER.read_list, _apply_users, lambda: _describe_users(User.objects.all()), _exported_users)
