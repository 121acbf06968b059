"""Working a job. Each step is one short transaction, which changes the items and the job's progress together."""

import logging
import time
from collections.abc import Collection
from datetime import timedelta
from functools import partial
from typing import NamedTuple

import msgspec
from django.db import transaction

from tracker import catalog
from tracker.access import Access
from tracker.actions import hook_faults
from tracker.actions.attachments import files
from tracker.actions.bulk.orders import ORDERS, Attach, Order
from tracker.actions.journal import Journal
from tracker.actions.work import Deed, Work, save_together
from tracker.common import clock, exactjson, sql
from tracker.common.actor import Actor
from tracker.common.errors import Forbidden, NotFound, Refusal
from tracker.models import Item
from tracker.models.bulk import BulkJob, BulkPart
from tracker.queries import bulk

logger = logging.getLogger(__name__)

KEEP = timedelta(days=30)

_TURN_SECONDS = 8
# For items that are worked one by one. Past 64 savepoints in a transaction, all of PostgreSQL's readers slow down.
_MOST_SINGLY, _STEP_SECONDS = 20, 0.2
# Hooks that take longer over a part are too slow to keep all of its items locked.
_TOGETHER_SECONDS = 2
_MAX_PAYLOAD_TOGETHER = 100_000


class _Skip(NamedTuple):
    item: int
    audience: int | None
    code: str
    detail: str


def take_turn(job_id: int) -> None:
    """Work a job for a while. Any number of workers may try at once."""
    end = time.monotonic() + _TURN_SECONDS
    while step(job_id) and time.monotonic() < end:
        pass


def step(job_id: int) -> bool:
    """Returns whether to go on at once."""
    try:
        with transaction.atomic():
            known = catalog.hold()
            job = BulkJob.objects.select_for_update(skip_locked=True).filter(pk=job_id).first()
            if job is None or not job.is_running:
                return False
            try:
                _advance(job, _access_for(job, known))
            except Refusal as refusal:
                _finish(job, BulkJob.State.STOPPED, refusal.detail)
            return job.is_running
    except Exception as error:
        if sql.is_contention(error):
            return False
        raise


def _access_for(job: BulkJob, known: catalog.Catalog) -> Access:
    access = Access(Actor(known.people[job.user_id].name, job.user_id, job.token or None), known)
    if not any(map(access.works, job.audiences)):
        raise Forbidden("You may no longer work these items.")
    return access


def _order_of(job: BulkJob) -> Order:
    return msgspec.convert(exactjson.loads(job.arguments), ORDERS[job.action])


def _advance(job: BulkJob, access: Access) -> None:
    order, part = _order_of(job), job.parts.earliest("pk")
    versions = dict(zip(part.items, part.versions, strict=True))
    worked = None if part.singly else _together(access, order, versions)
    reached, skips = worked or _singly(access, order, versions)
    sql.copy("tracker_bulkskip (job_id, item, audience, code, detail)", ((job.pk, *skip) for skip in skips))
    if rest := part.items[reached:]:
        BulkPart.objects.filter(pk=part.pk).update(items=rest, versions=part.versions[reached:], singly=True)
    else:
        part.delete()
    job.done, job.skipped = job.done + reached - len(skips), job.skipped + len(skips)
    job.save(update_fields=["done", "skipped"])
    if not job.remaining:
        _finish(job, BulkJob.State.DONE)


def _together(access: Access, order: Order, versions: dict[int, int]) -> tuple[int, list[_Skip]] | None:
    """A few statements for all of these items. None if that is not possible, and nothing was changed."""
    reached, skips, faults = 0, [], []
    try:
        with transaction.atomic():
            # While it waits for one row, it keeps others waiting for those that it has.
            sql.run("SET LOCAL lock_timeout = '1s'")
            works, deed = _hold(access, order, versions)
            end = time.monotonic() + _TOGETHER_SECONDS
            for pk, version in versions.items():
                try:
                    with _held(works, pk).undoing():
                        _apply(deed, works[pk], version if order.versioned else None)
                        works[pk].settle()
                except Refusal as refusal:
                    if isinstance(refusal, hook_faults.HookFailed):
                        faults.append(refusal.fault)
                    skips.append(_skip(pk, works, refusal))
                reached += 1
                if time.monotonic() > end:
                    break
            save_together(works.values())
    except sql.NeedsDatabase:
        return None
    except Exception as error:
        if isinstance(error, Refusal) or sql.is_contention(error):
            raise
        # A fault recurs when its item is worked alone, and is logged there.
        return None
    hook_faults.report(faults)
    return reached, skips


def _singly(access: Access, order: Order, versions: dict[int, int]) -> tuple[int, list[_Skip]]:
    """The first few of these items, each with its hooks before the next. Returns how many it reached."""
    reached, skips, end = 0, [], time.monotonic() + _STEP_SECONDS
    for pk, version in list(versions.items())[:_MOST_SINGLY]:
        works: dict[int, Work] = {}
        try:
            with transaction.atomic(), order.before_holding(access.actor, pk):
                works, deed = _hold(access, order, [pk])
                _apply(deed, _held(works, pk), version if order.versioned else None)
                save_together(works.values())
        except Refusal as refusal:
            if isinstance(refusal, hook_faults.HookFailed):
                hook_faults.report([refusal.fault])
            skips.append(_skip(pk, works, refusal))
        except Exception as error:
            if sql.is_contention(error):
                raise
            logger.exception("A bulk job failed on #%s", pk)
            skips.append(_skip(pk, works, Refusal("The server failed. The fault is in its log.", code="server_error")))
        reached += 1
        if time.monotonic() > end:
            break
    return reached, skips


def _hold(access: Access, order: Order, item_ids: Collection[int]) -> tuple[dict[int, Work], Deed]:
    """Those of the items that are visible, locked in the order of their ids."""
    found = access.items().filter(pk__in=[*item_ids, *order.others]).defer("payload", "edits")
    items = list(found.select_for_update(no_key=True).order_by("pk"))
    if order.runs_hooks(access.catalog):
        _read_payloads({item.pk: item for item in items})
    for item in items:
        access.catalog = access.catalog.knowing(item)
    journal = Journal()
    works = {item.pk: Work(access, item, journal, terse=True) for item in items}
    for pk in order.others:
        _held(works, pk)
    return works, order.deed(works)


def _read_payloads(items: dict[int, Item]) -> None:
    """A large one is left until a hook asks for it, which has its part worked singly."""
    for pk, payload, edits in sql.run(
        """
        SELECT id, payload, edits FROM tracker_item
        WHERE id = ANY(%s::bigint[]) AND octet_length(payload) + octet_length(edits) <= %s
        """,
        sql.array(items),
        _MAX_PAYLOAD_TOGETHER,
    ):
        items[pk].payload, items[pk].edits = payload, edits


def _held(works: dict[int, Work], item_id: int) -> Work:
    if item_id not in works:
        raise NotFound(f"There is no item {item_id} that you may see.")
    return works[item_id]


def _apply(deed: Deed, work: Work, version: int | None) -> None:
    work.require_right()
    work.require_version(version)
    deed(work)


def _skip(item_id: int, works: dict[int, Work], refusal: Refusal) -> _Skip:
    audience_id = works[item_id].item.audience_id if item_id in works else None
    return _Skip(item_id, audience_id, refusal.code, hook_faults.storable(refusal.detail))


def _finish(job: BulkJob, state: str, cause: str = "") -> None:
    if isinstance(order := _order_of(job), Attach):
        transaction.on_commit(partial(files.discard, order.file), robust=True)
    job.parts.all().delete()
    job.state, job.cause, job.arguments, job.token, job.finished_at = state, cause, "", "", clock.now()
    job.save()


@transaction.atomic
def cancel(actor: Actor, job_id: int) -> BulkJob:
    """What is done stays done. It waits for the step under way, so nothing more is changed once it returns."""
    access = Access(actor)
    access.require_write()
    job = bulk.job(access, job_id, lock=True)
    if job.is_running:
        _finish(job, BulkJob.State.CANCELLED, "" if job.user_id == actor.user_id else f"{actor.name} cancelled it.")
    return job


def prune() -> None:
    BulkJob.objects.filter(finished_at__lt=clock.now() - KEEP).delete()
