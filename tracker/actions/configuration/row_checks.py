"""What one row must satisfy before it is written."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.db import IntegrityError
from django.db.models import CharField, CheckConstraint, Model, TextField
from psycopg.errors import CheckViolation, UniqueViolation

from tracker import blueprints
from tracker.actions.configuration.faults import Misconfigured, title
from tracker.actions.configuration.setting_checks import check_settings
from tracker.common import exactjson
from tracker.common.errors import Invalid
from tracker.models import Item, LinkType, Queue, Resolution, Tracker, Transition
from tracker.models.link_types import BUNDLED

LONGEST_TTL = timedelta(days=3650)

_FIXED_WHEN_BUILT_IN: dict[type[Model], set[str]] = {
    Tracker: {"name", "active", "reissues", "use_reissue_data", "persist_reissues"},
    Queue: {"name", "state"},
    Transition: {"name", "from_queue", "to_queue"},
    Resolution: {"name"},
    LinkType: {"name"},
}


def is_built_in(row: Model) -> bool:
    if isinstance(row, LinkType):
        return row.name in BUNDLED
    if isinstance(row, Transition):
        # Those that came with a built-in tracker. Reopen may go, since items can be finished without it.
        return bool(row.tracker.builtin) and row.created_by == row.tracker.created_by and not row.is_reopen
    if isinstance(row, Resolution):
        return bool(row.queue.role) and row.created_by == row.queue.created_by
    return bool(row.builtin if isinstance(row, Tracker) else isinstance(row, Queue) and row.role)


def check_values(row: Model) -> None:
    _check_text(row)
    if isinstance(row, Queue):
        _check_queue(row)
    check_settings(row)
    # Whatever would take a query is left to the database, since alerts wait while a change is written.
    references = [each.name for each in row._meta.concrete_fields if each.is_relation and each.value_from_object(row)]
    try:
        row.full_clean(exclude=["password", *references], validate_unique=False, validate_constraints=False)
    except ValidationError as error:
        field, messages = next(iter(error.message_dict.items()))
        where = title(row) if field == NON_FIELD_ERRORS else f"{title(row)}, {field}"
        raise Misconfigured(f"{where}: {' '.join(messages)}", row, field=field) from None
    if isinstance(row, Queue | Transition):
        _check_same_tracker(row)


@contextmanager
def explaining_constraints(row: Model) -> Iterator[None]:
    """Says in words which constraint refused the row."""
    # Beforehand, since it may take a query, and a refused write ends the transaction.
    name = title(row)
    try:
        yield
    except IntegrityError as error:
        cause = error.__cause__
        if not isinstance(cause, CheckViolation | UniqueViolation):
            raise
        for constraint in row._meta.constraints:
            if constraint.name == cause.diag.constraint_name and isinstance(constraint, CheckConstraint):
                raise Misconfigured(f"{name}: {constraint.get_violation_error_message()}", row) from None
        if isinstance(cause, UniqueViolation):
            raise Misconfigured(f"{name} already exists.", row, field="name") from None
        raise


def check_edit(row: Model, stored: Model, changed: Collection[str]) -> None:
    for field in changed:
        if field in ("tracker", "queue") and isinstance(row, Queue | Transition | Resolution):
            raise Misconfigured(f"{title(stored)} cannot move to another {field}.", row, field=field)
        if field in _FIXED_WHEN_BUILT_IN.get(type(row), ()) and is_built_in(stored):
            raise Misconfigured(f"{title(stored)} is built in, so {field} cannot change.", row, field=field)
    if isinstance(stored, Transition) and "four_eyes" in changed and _needs_four_eyes(stored):
        raise Misconfigured(f"{title(stored)} is built in, and always needs four eyes.", row, field="four_eyes")
    if (
        isinstance(row, Queue)
        and isinstance(stored, Queue)
        and row.is_final != stored.is_final
        and Item.objects.filter(queue=row).exists()
    ):
        raise Misconfigured(
            f"{title(stored)} holds items, so it cannot {'become' if row.is_final else 'stop being'} final.",
            row,
            field="state",
        )


def _needs_four_eyes(transition: Transition) -> bool:
    blueprint = blueprints.by_key.get(transition.tracker.builtin)
    return bool(blueprint and (step := blueprint.step_of(transition)) and step.four_eyes)


def _check_text(row: Model) -> None:
    for field in row._meta.concrete_fields:
        if isinstance(field, CharField | TextField):
            text, what = getattr(row, field.name), f"The {row._meta.verbose_name}'s {field.name}"
            try:
                exactjson.check_text(text, what)
            except Invalid as refusal:
                raise Misconfigured(refusal.detail, row, field=field.name) from None
            if isinstance(field, CharField) and len(text.splitlines()) > 1:
                raise Misconfigured(f"{what} must be on one line.", row, field=field.name)


def _check_queue(queue: Queue) -> None:
    if queue.ttl is not None and not timedelta(0) < queue.ttl <= LONGEST_TTL:
        raise Misconfigured(
            f"The time to live of {title(queue)} must be more than zero and at most {LONGEST_TTL.days} days.",
            queue,
            field="ttl",
        )
    if queue.ttl and queue.is_final:
        raise Misconfigured(
            f"{title(queue)} is final, so its items are never overdue. Remove its time to live.", queue, field="ttl"
        )
    if queue.reopen != Queue.Reopen.INITIAL and not queue.is_final:
        raise Misconfigured(
            f"{title(queue)} is not final, so nothing reopens from it. Leave its reopen at 'initial'.",
            queue,
            field="reopen",
        )
    if queue.state == Queue.State.INITIAL:
        others = Queue.objects.filter(tracker=queue.tracker_id, state=queue.state).exclude(pk=queue.pk)
        if other := others.first():
            raise Misconfigured(
                f"A tracker has exactly one initial queue, and that of {queue.tracker} is {other.name!r}. "
                f"To make it {queue.name!r}, change the states of both together.",
                queue,
                field="state",
            )


def _check_same_tracker(row: Queue | Transition) -> None:
    for field in ("reopen_queue",) if isinstance(row, Queue) else ("from_queue", "to_queue"):
        if (queue := getattr(row, field)) and queue.tracker_id != row.tracker_id:
            raise Misconfigured(
                f"{title(row)} cannot use {title(queue)}, which is in another tracker.", row, field=field
            )
