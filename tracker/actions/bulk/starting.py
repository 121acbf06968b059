"""Confirming a job, which fixes its items and their versions."""

from collections.abc import Collection

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from tracker.access import Access
from tracker.actions.attachments import files
from tracker.actions.attachments.rules import clean_name
from tracker.actions.bulk import orders, stepping
from tracker.actions.bulk.orders import Order
from tracker.actions.work import Work
from tracker.common import clock, exactjson
from tracker.common.actor import Actor
from tracker.common.errors import Conflict, Forbidden, Invalid, NotFound, Refusal, TooLarge
from tracker.models.bulk import BulkJob, BulkPart
from tracker.queries.bulk import MOST_ITEMS, Choice, Chosen, require_within_limit

PART_SIZE = 500
MOST_RUNNING = 10
MAX_TITLE_LENGTH = 2500
# Each item keeps its own copy of a comment and a form.
MOST_TEXT = 200_000_000

# Refusals that every other item in the same queue would get too.
_BY_QUEUE = ("unknown_transition", "wrong_queue", "item_closed")


def start(actor: Actor, order: Order | UploadedFile, choice: Choice, *, expected: int | None = None) -> BulkJob:
    """A file is an order to attach it. `expected` is how many matching items the user was told of.

    The first part is worked before this returns, so a small job is over by then. The worker does the rest.
    """
    access = Access(actor)
    access.require_write()
    if actor.user_id is None:
        raise Forbidden("Only a user starts a bulk job.")
    if BulkJob.objects.filter(user=actor.user_id, state=BulkJob.State.RUNNING).count() >= MOST_RUNNING:
        raise Conflict(f"You have {MOST_RUNNING} jobs running. Wait for one, or cancel it.", code="too_many_jobs")
    chosen = choice.fix(access)
    require_within_limit(len(chosen))
    _require_no_surprise(len(chosen), expected)
    workable = _workable(access, choice, chosen)
    if isinstance(order, Order):
        job = _create(access, order, chosen, workable)
    else:
        file = files.store(order)
        try:
            job = _create(access, orders.Attach(file.pk, clean_name(order.name or "")), chosen, workable)
        except Refusal:
            files.discard(file.pk)
            raise
    stepping.step(job.pk)
    job.refresh_from_db()
    return job


def _require_no_surprise(count: int, expected: int | None) -> None:
    """Some more may match by now, or nobody could confirm while alerts pour in."""
    if expected is not None and count > expected + max(expected // 10, 2):
        raise Conflict(
            f"{count:,} items match now, not {expected:,}. Nothing was changed. Confirm again to work them all.",
            code="more_match",
        )


def _workable(access: Access, choice: Choice, chosen: list[Chosen]) -> list[Chosen]:
    if not chosen:
        raise Invalid("Choose at least one item." if choice.wanted is None else "No item matches.", code="no_items")
    audiences = {each.audience_id for each in chosen} - {None}
    if not audiences:
        raise NotFound("There is none of these items that you may see.")
    worked = {pk for pk in audiences if pk and access.works(pk)}
    if not worked:
        raise Forbidden("You may read these items, but not work them.")
    return [each for each in chosen if each.audience_id in worked]


def _create(access: Access, order: Order, chosen: list[Chosen], workable: list[Chosen]) -> BulkJob:
    assert access.actor.user_id
    exactjson.check_text(order.title, "A name", MAX_TITLE_LENGTH)
    _rehearse(access, order, workable)
    arguments = exactjson.dumps(vars(order))
    if len(arguments) * len(chosen) > MOST_TEXT:
        most = min(MOST_TEXT // len(arguments), MOST_ITEMS)
        raise TooLarge(f"A text of this length goes on at most {most:,} items at once.", code="too_many_items")
    with transaction.atomic():
        job = BulkJob.objects.create(
            user_id=access.actor.user_id,
            token=access.actor.token or "",
            action=order.action,
            arguments=arguments,
            title=order.title,
            audiences=sorted({each.audience_id for each in workable if each.audience_id}),
            total=len(chosen),
            started_at=clock.now(),
        )
        parts = (chosen[start : start + PART_SIZE] for start in range(0, len(chosen), PART_SIZE))
        BulkPart.objects.bulk_create(
            BulkPart(job=job, items=[each.id for each in part], versions=[each.version for each in part])
            for part in parts
        )
    return job


def _rehearse(access: Access, order: Order, workable: Collection[Chosen]) -> None:
    """An order that can suit no item, such as one with too short a comment, is refused while it can be corrected.

    It is tried on one item of each queue, and nothing is saved.
    """
    others = order.others
    samples = {(each.audience_id, each.queue_id): each.id for each in workable if each.id not in others}
    faults = []
    with transaction.atomic():
        works = {item.pk: Work(access, item, terse=True) for item in access.each_item([*samples.values(), *others])}
        deed = order.deed(works)
        for pk in samples.values():
            try:
                deed(works[pk])
            except Refusal as refusal:
                if isinstance(refusal, Invalid | TooLarge) or refusal.code in _BY_QUEUE:
                    faults.append(refusal)
        transaction.set_rollback(True)
    if faults and len(faults) == len(samples):
        raise min(faults, key=lambda fault: (fault.code in _BY_QUEUE, fault.code == "unknown_transition"))
