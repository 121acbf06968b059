"""The six things to check when an extract is not right, in the order in which it passes through them."""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from django.db.models import Exists, OuterRef, Q, Subquery

from extracts.models import ExtractRequest, Fault, Heartbeat, Schedule, Snapshot, Status
from extracts.queries import due, entities, health, runs, snapshots
from extracts.queries.browsing import EXTRACTS
from tracker.common import clock, sql
from tracker.common.schedules import today, zone_named
from tracker.public.items import Access


class State(StrEnum):
    """Worst first."""

    FAILING = "failing"
    UNKNOWN = "unknown"
    OK = "ok"


class Finding(NamedTuple):
    state: State
    text: str
    trading_entity: str | None = None
    at: datetime | None = None
    request: int | None = None
    item: int | None = None


class Check(NamedTuple):
    name: str
    state: State
    findings: list[Finding]
    advice: str
    """What to do, unless all is well."""


def checks(access: Access, read_odata: Callable[[], Iterable[Finding]]) -> list[Check]:
    seen = _Seen(access)
    steps = {
        "Schedule": (seen.schedule(), "Start the worker if it has stopped, and make the schedule active in the admin."),
        "Listener": (seen.listener(), "Start the worker, with action-tracker up. Waiting requests then run."),
        "Last trigger": (seen.last_trigger(), "Start a run by hand. If that works, look at what sends the trigger."),
        "Requests": (seen.requests(), "Open the run or its item for the cause, mend that, and run it again."),
        "Database": (seen.database(), "Load the trading data, and then start a run."),
        "OData": (read_odata(), "The server's log has the cause."),
    }
    return [_check(name, findings, advice) for name, (findings, advice) in steps.items()]


def worst(states: Iterable[State]) -> State:
    return min(states, key=list(State).index)


def _check(name: str, found: Iterable[Finding], advice: str) -> Check:
    findings = sorted(found, key=lambda each: list(State).index(each.state))
    if not findings:
        return Check(name, State.UNKNOWN, [Finding(State.UNKNOWN, "There is no trading entity that you may see.")], "")
    return Check(name, findings[0].state, findings, "" if findings[0].state == State.OK else advice)


class _Seen:
    """What one user may know, read in the same few queries for any number of entities."""

    def __init__(self, access: Access) -> None:
        self.access, self.now, self.pulses = access, clock.now(), health.pulses()
        visible = entities.visible(access)
        self.entities = list(visible.select_related("calendar").prefetch_related("schedules"))
        self.runs = runs.requests(access).prefetch_related(None)
        newest = ExtractRequest.objects.filter(entity=OuterRef("pk")).order_by("-pk").values("pk")[:1]
        self.last = {each.entity_id: each for each in self.runs.filter(pk__in=visible.values(last=Subquery(newest)))}
        self.unfinished = list(self.runs.filter(finished_at=None))
        standing = Fault.objects.filter(entity__in=visible, mended_at=None, item__closed_at=None)
        self.faults = list(standing.exclude(kind=Fault.Kind.DATA_LATE).select_related("entity", "item").order_by("-pk"))

    def schedule(self) -> Iterator[Finding]:
        yield self._pulse(Heartbeat.Part.SCHEDULER)
        for entity in self.entities:
            schedules = entity.schedules.all()
            if planned := [each for each in schedules if each.next_run_at]:
                yield from (self._planned(each, entity.code) for each in planned)
            elif schedules:
                yield Finding(State.FAILING, "Its schedules are all switched off.", entity.code)
            else:
                yield Finding(State.OK, "It has no schedule, and runs only when asked.", entity.code)

    def _planned(self, schedule: Schedule, code: str) -> Finding:
        late = schedule.next_run_at and schedule.next_run_at < self.now - health.SILENT_AFTER
        text = f"{'A run is overdue' if late else 'The next run is planned'} ({schedule.cron}, {schedule.times.zone})."
        return Finding(State.FAILING if late else State.OK, text, code, schedule.next_run_at)

    def listener(self) -> Iterator[Finding]:
        yield self._pulse(Heartbeat.Part.LISTENER)
        if waiting := [each.requested_at for each in self.unfinished if not each.started_at]:
            state = State.FAILING if min(waiting) < self.now - health.STUCK_AFTER else State.OK
            yield Finding(state, f"Requests waiting to be taken: {len(waiting):,}.", at=min(waiting))

    def _pulse(self, part: str) -> Finding:
        last, alive = self.pulses[part]
        said = "is running" if alive else "has gone silent" if last else "has never run"
        return Finding(State.OK if alive else State.FAILING, f"The {part} {said}.", at=last)

    def last_trigger(self) -> Iterator[Finding]:
        for entity in self.entities:
            if request := self.last.get(entity.pk):
                text = f"{request.trigger.origin}, for {request.cut_off}."
                yield Finding(State.OK, text, entity.code, request.requested_at, request.pk)
            else:
                yield Finding(State.UNKNOWN, "It has never been triggered.", entity.code)

    def requests(self) -> Iterator[Finding]:
        for request in dict.fromkeys([*self.last.values(), *self.unfinished]):
            since = request.finished_at or request.started_at or request.requested_at
            stuck = not request.finished_at and since < self.now - health.STUCK_AFTER
            said = f"is stuck at {request.status}" if stuck else f"is at {request.status}"
            said = {Status.DONE.value: "is done", Status.FAILED.value: "failed"}.get(request.status, said)
            state = State.FAILING if stuck or request.status == Status.FAILED else State.OK
            text = f"The run for {request.cut_off} {said}. {request.detail}".strip()
            yield Finding(state, text, request.entity.code, since, request.pk)
        told = {(each.entity_id, each.cut_off) for each in self.last.values() if each.status == Status.FAILED}
        for fault in self.faults:
            if fault.kind != Fault.Kind.RUN or (fault.entity_id, fault.day) not in told:
                item = fault.item
                yield Finding(State.FAILING, item.summary, fault.entity.code, item.opened_at, item=item.pk)
        for entity in self.entities:
            if entity.pk not in self.last:
                yield Finding(State.UNKNOWN, "No request has been made.", entity.code)

    def database(self) -> Iterator[Finding]:
        ((read_only,),) = sql.run("SELECT current_setting('transaction_read_only')::boolean")
        text = f"The database answers, {'but is read-only' if read_only else 'and takes writes'}."
        yield Finding(State.FAILING if read_only else State.OK, text)
        loaded = dict(runs.loads(self.access).filter(replaced_at=None).values_list("entity", "loaded_at"))
        latest = {each.entity_id: each for each in snapshots.latest(self.access)}
        whole = _whole(latest.values())
        for entity in self.entities:
            code, snapshot, loaded_at = entity.code, latest.get(entity.pk), loaded.get(entity.pk)
            if due.is_past(entity, entity.data_due, self.now) and not (
                loaded_at and loaded_at >= due.start_of(today())
            ):
                yield Finding(
                    State.FAILING, f"Today's data was due by {entity.data_due:%H:%M} ({zone_named()}).", code, loaded_at
                )
            if snapshot is None:
                yield Finding(State.UNKNOWN, f"It has no {'snapshot' if loaded_at else 'trading data'} yet.", code)
            elif snapshot.pk not in whole:
                yield Finding(State.FAILING, f"The snapshot for {snapshot.cut_off} has lost rows.", code)
            elif snapshot.outruns_source:
                text = f"The latest snapshot is for {snapshot.cut_off}, but from data loaded before that date."
                yield Finding(State.UNKNOWN, text, code, snapshot.source_loaded_at, snapshot.request_id)
            else:
                newer = " Newer data has been loaded since." if loaded_at != snapshot.source_loaded_at else ""
                text = f"The latest snapshot is for {snapshot.cut_off}, from data loaded at this time.{newer}"
                yield Finding(State.OK, text, code, snapshot.source_loaded_at, snapshot.request_id)


def _whole(latest: Iterable[Snapshot]) -> set[int]:
    """Those in which each extract's last row is stored."""
    whole = Snapshot.objects.filter(pk__in=[each.pk for each in latest])
    for extract in EXTRACTS:
        last = extract.model.objects.filter(snapshot=OuterRef("pk"), position=OuterRef(extract.row_count))
        whole = whole.filter(Exists(last) | Q(**{extract.row_count: 0}))
    return set(whole.values_list("pk", flat=True))
