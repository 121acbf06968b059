"""Carrying out a request. Each step commits, so that its status shows; nobody reads its rows until the last has."""

import logging
from typing import Any

from django.db import connection, transaction

from extracts import rules
from extracts.actions import cubes, faults, loading, locks
from extracts.models import Book, ExtractRequest, Fault, InventoryRow, PhysicalRow, Snapshot, Status, Step
from extracts.queries import due
from tracker.common import clock, sql
from tracker.common.actor import Actor
from tracker.common.errors import Conflict, Refusal
from tracker.common.schedules import today
from tracker.common.tables import quote
from tracker.public.items import Access

logger = logging.getLogger(__name__)

MOST_ATTEMPTS = 3
STATEMENT_TIMEOUT = "30min"
# For each sort and hash, beyond which it goes to disk. 16MB took five times the memory, to save a tenth of the time.
WORK_MEMORY = "1MB"


class _Overtaken(Exception):
    """This run lost its connection and its lock, and another has taken the request."""


def entities_waiting() -> list[int]:
    return list(ExtractRequest.objects.filter(finished_at=None).values_list("entity", flat=True).distinct())


def run_waiting(actor: Actor, entity_id: int) -> None:
    """An entity's requests, oldest first."""
    waiting = ExtractRequest.objects.filter(entity=entity_id, finished_at=None).order_by("pk")
    for request_id in waiting.values_list("pk", flat=True):
        run(actor, request_id)


def run(actor: Actor, request_id: int) -> None:
    """Does nothing if the request has ended or is running. One whose process died begins again."""
    Access(actor).require_administrator()
    with locks.running(request_id) as held:
        unfinished = ExtractRequest.objects.filter(pk=request_id, finished_at=None).select_related("entity")
        if held and (request := unfinished.first()):
            _Run(actor, request).carry_out()


class _Run:
    def __init__(self, actor: Actor, request: ExtractRequest) -> None:
        self.actor, self.request, self.entity = actor, request, request.entity

    def carry_out(self) -> None:
        session = connection.connection
        try:
            self._extract()
        except _Overtaken:
            logger.warning("%s was taken over by another listener.", self.request)
        except Refusal as refusal:
            self._fail(refusal.detail)
        except Exception as error:
            if session.closed:
                # As good as a crash: the lock has gone, and the request is taken again.
                raise
            logger.exception("%s failed", self.request)
            self._fail(f"{type(error).__name__} at {self.request.status}. The server's log has the rest.")

    def _extract(self) -> None:
        self._start()
        snapshot = self._begin_snapshot(self._book())
        terms = rules.Rules(snapshot.book_id, snapshot.cut_off, snapshot.require_title)
        _require_decided(terms)
        self._read(Status.READ_1, terms.inventory())
        snapshot.inventory_rows = self._write(Status.WRITE_1, snapshot, InventoryRow, rules.INVENTORY_COLUMNS)
        self._read(Status.READ_2, terms.physicals())
        snapshot.physical_rows = self._write(Status.WRITE_2, snapshot, PhysicalRow, rules.PHYSICAL_COLUMNS)
        self._publish(snapshot)

    def _start(self) -> None:
        earlier = self.request.attempts
        if earlier >= MOST_ATTEMPTS:
            raise Conflict(f"It was interrupted {earlier} times, last at {self.request.status}.")
        self._update(attempts=earlier + 1, started_at=clock.now())
        if earlier:
            self._enter(Status.START)

    def _book(self) -> Book:
        if self.entity.database:
            return loading.load_views(self.actor, self.entity.code).books[0]
        if book := self.entity.books.filter(replaced_at=None).first():
            return book
        raise Conflict(f"No trading data has ever been loaded for {self.entity}.")

    @transaction.atomic
    def _begin_snapshot(self, book: Book) -> Snapshot:
        self._update(book=book)
        return Snapshot.objects.create(
            entity=self.entity,
            cut_off=self.request.cut_off,
            request=self.request,
            book=book,
            source_loaded_at=book.loaded_at,
            require_title=self.entity.require_title,
        )

    def _read(self, status: Status, query: str) -> None:
        step = self._enter(status)
        with transaction.atomic():
            sql.run(rules.NO_NESTED_LOOPS)
            sql.run("DROP TABLE IF EXISTS pg_temp.extract_read")
            _count(step, f"CREATE TEMPORARY TABLE extract_read AS {query}")

    def _write(self, status: Status, snapshot: Snapshot, model: type[InventoryRow | PhysicalRow], columns: str) -> int:
        step = self._enter(status)
        with transaction.atomic():
            written = _count(
                step,
                f"INSERT INTO {model._meta.db_table} (snapshot_id, position, {columns}) "
                f"SELECT {snapshot.pk:d}, position, {columns} FROM extract_read",
            )
            sql.run("DROP TABLE extract_read")
        return written

    @transaction.atomic
    def _publish(self, snapshot: Snapshot) -> None:
        locks.entity(self.entity.pk)
        now, detail = clock.now(), ""
        rival = Snapshot.objects.filter(Snapshot.CURRENT, entity=self.entity, cut_off=snapshot.cut_off).first()
        if rival and (rival.book_id, rival.pk) > (snapshot.book_id, snapshot.pk):
            detail = f"Request {rival.request_id} read the source later and ended first, so its rows stand."
        else:
            if rival:
                Snapshot.objects.filter(pk=rival.pk).update(replaced_at=now)
            snapshot.extracted_at = now
            snapshot.save()
            cubes.announce(self.entity)
            if snapshot.cut_off > today():
                detail = "The cut-off is still to come, so this is a projection, which is read only by its date."
        late = faults.standing(self.entity, Fault.Kind.EXTRACT_LATE)
        mended = [
            *faults.standing(self.entity, Fault.Kind.RUN).filter(day=snapshot.cut_off),
            *(fault for fault in late if due.has_extract(self.entity, fault.day)),
        ]
        faults.mend(mended, f"{self.request} has made the extract as at {snapshot.cut_off}.")
        self._end(Status.DONE, detail, inventory_rows=snapshot.inventory_rows, physical_rows=snapshot.physical_rows)

    @transaction.atomic
    def _fail(self, cause: str) -> None:
        locks.entity(self.entity.pk)
        request, failed_at = self.request, self.request.status
        self._end(Status.FAILED, cause)
        summary = f"The extract of {self.entity} as at {request.cut_off} failed. {cause}"[:2000]
        facts: dict[str, Any] = {
            "cut_off": request.cut_off,
            "request": request.pk,
            "failed_at": failed_at,
            "cause": cause,
        }
        faults.report(self.entity, Fault.Kind.RUN, request.cut_off, summary, **facts)

    def _end(self, status: Status, detail: str, **counts: int) -> None:
        faults.close(self.request.item_id, status.value, f"{self.request}. {detail[:2000]}")
        self._enter(status, finished_at=clock.now(), detail=detail, **counts)

    @transaction.atomic
    def _enter(self, status: Status, **more: Any) -> Step:
        self._update(status=status.value, **more)
        return Step.objects.create(request=self.request, status=status, at=clock.now())

    def _update(self, **fields: Any) -> None:
        ours = ExtractRequest.objects.filter(pk=self.request.pk, attempts=self.request.attempts, finished_at=None)
        if not ours.update(**fields):
            raise _Overtaken
        for name, value in fields.items():
            setattr(self.request, name, value)


def _count(step: Step, statement: str) -> int:
    """Run a step's statement, and note how many rows it made."""
    with connection.cursor() as cursor:
        cursor.execute("SET LOCAL statement_timeout = %s; SET LOCAL work_mem = %s", [STATEMENT_TIMEOUT, WORK_MEMORY])
        cursor.execute(statement)
        rows: int = cursor.rowcount
    Step.objects.filter(pk=step.pk).update(rows=rows)
    return rows


def _require_decided(terms: rules.Rules) -> None:
    """A load refuses these lots, but the entity may have come to require title since."""
    if terms.require_title and (
        lots := sql.run(terms.query("SELECT lot FROM lots WHERE included IS NULL ORDER BY lot LIMIT 10"))
    ):
        named = ", ".join(quote(lot) for (lot,) in lots)
        raise Conflict(f"The entity requires title, and has_title is blank in lots such as {named}. Load them again.")
