"""One change to the configuration: any number of writes, kept or refused together."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from django.contrib.auth.models import Group, Permission, User
from django.contrib.contenttypes.models import ContentType
from django.db import IntegrityError, connection, transaction
from django.db.models import CharField, Model, QuerySet, TextField
from guardian.shortcuts import assign_perm, remove_perm

from tracker import catalog
from tracker.access import Access
from tracker.actions import keys
from tracker.actions.accounts.leaving import end_access
from tracker.actions.configuration.deletion_checks import check_deletion
from tracker.actions.configuration.faults import Misconfigured, title
from tracker.actions.configuration.hook_checks import check_hook_names
from tracker.actions.configuration.row_checks import check_edit, check_values, explaining_constraints
from tracker.actions.configuration.setting_checks import HOOK_POINTS, tidy_settings
from tracker.actions.configuration.workflow_checks import check_assignee, check_workflow
from tracker.common import clock
from tracker.common.actor import Actor
from tracker.common.attribution import acting
from tracker.common.errors import Conflict
from tracker.models import Audience, Queue, QueueCount, Resolution, Tracker, Transition
from tracker.models.workflow import Stamped

# Signing in and setting a password write these, and take no lock to do so.
_NOT_CONFIGURATION = {"password", "last_login"}


@contextmanager
def changing(
    actor: Actor, *, rehearsal: bool = False, authorise: Callable[[Access], None] = Access.require_administrator
) -> Iterator["Change"]:
    """The block's writes are checked as a whole when it ends. A rehearsal is checked and then undone."""
    try:
        with acting(actor), transaction.atomic():
            catalog.lock_for_change()
            authorise(Access(actor))
            change = Change(actor)
            yield change
            change._finish()
            transaction.set_rollback(rehearsal)
    except IntegrityError as error:
        # The caller's rows may have been read before the lock was taken.
        raise Conflict("Something that this change refers to has just been changed. Try again.") from error


def granted_groups(row: Any, codename: str) -> list[Group]:
    """`row` is an audience, a queue or a transition."""
    return [grant.group for grant in row.grants.filter(permission__codename=codename).select_related("group")]


class Change:
    """Made by `changing`. It writes only what differs from what is stored."""

    def __init__(self, actor: Actor) -> None:
        self.actor = actor
        self._at = clock.now()
        self._stamped: set[Model] = set()
        self._tracker_ids: set[int] = set()
        self._to_rekey: set[int] = set()
        self._assigning: set[Transition] = set()
        self._hooks_set: dict[tuple[Model, str], Tracker | Queue | Transition] = {}
        self._created_inactive: set[int] = set()
        self.deactivated: list[User] = []
        self._administrators = list(_active_superusers())

    def save(self, *rows: Model) -> None:
        """Create or update rows. To move the initial state, pass both queues in one call."""
        # The database allows one initial queue at any moment, so the old one gives way first.
        for row in sorted(rows, key=lambda row: isinstance(row, Queue) and row.state == Queue.State.INITIAL):
            _tidy(row)
            tidy_settings(row)
            if row._state.adding:
                self._create(row)
            else:
                self._update(row)

    def delete(self, *rows: Model) -> None:
        for row in rows:
            # A fresh copy, because deleting takes the primary key from the instance.
            if stored := _stored(row):
                check_deletion(stored)
                self._note(stored)
                if isinstance(stored, Resolution):
                    self._stamp(stored.queue)
                elif isinstance(stored, Queue | Transition):
                    self._stamp(stored.tracker)
                if isinstance(stored, Queue):
                    QueueCount.objects.filter(queue=stored).delete()
                stored.delete()

    def grant(self, row: Audience | Queue | Transition, codename: str, groups: Iterable[Group]) -> None:
        """Give a permission on `row` to exactly these groups."""
        wanted, held = set(groups), set(granted_groups(row, codename))
        if wanted and isinstance(row, Tracker) and (kind := _kind_using(row)):
            raise Misconfigured(
                f"{title(row)} takes no grants. Those of each {kind._meta.verbose_name} decide who sees its items.", row
            )
        if new := list(wanted - held):
            assign_perm(self._permissions[ContentType.objects.get_for_model(row).pk, codename], new, row)
        for group in held - wanted:
            remove_perm(codename, group, row)
        if wanted != held:
            self._stamp(row)

    def allow_queues(self, tracker: Tracker, queues: Iterable[Queue]) -> None:
        if (wanted := set(queues)) != set(tracker.allowed_queues.all()):
            tracker.allowed_queues.set(wanted)
            self._stamp(tracker)

    def set_groups(self, groups_of: Mapping[User, Iterable[Group]]) -> None:
        """Put each of these users in exactly these groups."""
        memberships = User.groups.through.objects
        wanted = {(user.pk, group.pk) for user, groups in groups_of.items() for group in groups}
        held = {(each.user_id, each.group_id): each.pk for each in memberships.filter(user__in=list(groups_of))}
        memberships.filter(pk__in=[held[pair] for pair in held.keys() - wanted]).delete()
        memberships.bulk_create(
            User.groups.through(user_id=user_id, group_id=group_id) for user_id, group_id in wanted - held.keys()
        )

    def set_members(self, group: Group, users: Iterable[User]) -> None:
        group.user_set.set(users)

    @cached_property
    def _permissions(self) -> dict[tuple[int, str], Permission]:
        return {(each.content_type_id, each.codename): each for each in Permission.objects.all()}

    def _create(self, row: Model) -> None:
        if isinstance(row, User):
            row.set_unusable_password()
        if isinstance(row, Stamped):
            row.created_at = row.modified_at = self._at
            row.created_by = row.modified_by = self.actor.name
        check_values(row)
        with explaining_constraints(row):
            row.save(force_insert=True)
        if isinstance(row, User) and not row.is_active:
            self._created_inactive.add(row.pk)
        self._stamped.add(row)
        self._note(row)
        self._note_hooks(row, HOOK_POINTS)
        if isinstance(row, Transition):
            self._assigning.add(row)

    def _update(self, row: Model) -> None:
        stored = _stored(row)
        if stored is None:
            raise Conflict(f"The {row._meta.verbose_name} {str(row)!r} has just been deleted.")
        if not (changed := _changed_fields(row, stored)):
            return
        check_edit(row, stored, changed)
        check_values(row)
        # Cleaning normalises some values, such as an address's domain, perhaps to what is stored.
        if changed := _changed_fields(row, stored):
            with explaining_constraints(row):
                row.save(update_fields=changed)
            self._stamp(row)
            self._note(row)
            self._note_hooks(row, changed)
        if isinstance(row, Tracker) and {"reissues", "persist_reissues"} & {*changed}:
            self._to_rekey.add(row.pk)
        if isinstance(row, User) and "is_active" in changed and not row.is_active:
            self.deactivated.append(row)
        if isinstance(row, Transition) and "assign_to" in changed:
            self._assigning.add(row)

    def _stamp(self, row: Model) -> None:
        if isinstance(row, Stamped) and row not in self._stamped:
            row.modified_at, row.modified_by = self._at, self.actor.name
            type(row)._base_manager.filter(pk=row.pk).update(modified_at=self._at, modified_by=self.actor.name)
            self._stamped.add(row)

    def _note(self, row: Model) -> None:
        part = row.queue if isinstance(row, Resolution) else row
        if isinstance(part, Tracker | Queue | Transition):
            self._tracker_ids.add(part.pk if isinstance(part, Tracker) else part.tracker_id)

    def _note_hooks(self, row: Model, fields: Iterable[str]) -> None:
        if isinstance(row, Tracker | Queue | Transition):
            self._hooks_set |= {(row, each): row for each in fields if each in HOOK_POINTS and hasattr(row, each)}

    def _finish(self) -> None:
        if self._administrators and not _active_superusers().exists():
            raise Misconfigured(
                f"{title(self._administrators[0])} is the last active superuser. Make another one first.",
                *self._administrators,
                field="is_active",
            )
        for tracker in Tracker.objects.filter(pk__in=self._tracker_ids):
            check_workflow(tracker)
            if tracker.pk in self._to_rekey:
                keys.rekey(tracker)
        for transition in self._assigning:
            # An export brings along an assignee who has left, and must still apply.
            if transition.assign_to_id not in self._created_inactive:
                check_assignee(transition)
        for (_, field), row in self._hooks_set.items():
            check_hook_names(row, field)
        if self.deactivated:
            end_access([user.pk for user in self.deactivated])
        # Foreign keys are deferred, and would otherwise fail at a commit that is the caller's.
        connection.check_constraints()


def _kind_using(tracker: Tracker) -> type[Audience] | None:
    return next((kind for kind in Audience.__subclasses__() if tracker.builtin in kind.uses), None)


def _active_superusers() -> QuerySet[User]:
    return User.objects.filter(is_superuser=True, is_active=True)


def _stored(row: Model) -> Model | None:
    return type(row)._base_manager.filter(pk=row.pk).first()


def _tidy(row: Model) -> None:
    """Spell text one way, so that a form and a file that say the same store the same."""
    for field in row._meta.concrete_fields:
        if isinstance(field, CharField | TextField):
            text = getattr(row, field.name).replace("\r\n", "\n").strip()
            setattr(row, field.name, unicodedata.normalize("NFC", text))


def _changed_fields(row: Model, stored: Model) -> list[str]:
    return [
        field.name
        for field in row._meta.concrete_fields
        if field.editable
        and field.name not in _NOT_CONFIGURATION
        and field.value_from_object(row) != field.value_from_object(stored)
    ]
