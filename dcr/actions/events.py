"""Storing the vendor's answers. Trace reads them afterwards."""

from collections.abc import Collection, Iterable, Sequence
from datetime import timedelta
from hashlib import sha256
from typing import Any, NamedTuple

import msgspec

from dcr.actions.configuring import stored_settings
from dcr.actions.tracing import trace_now
from dcr.decision import MAX_NAME, Response, text_in
from dcr.models import Event, Permit, Settings
from dcr.models.events import EVENT_TYPE
from dcr.queries import grants
from tracker.common import clock, exactjson, sql
from tracker.common.actor import Actor
from tracker.common.errors import Invalid, Refusal, TooLarge
from tracker.public.items import Access

MAX_EVENTS = 10_000
MAX_PAYLOAD_BYTES = 64 * 1024
STREAM_EVENTS, STREAM_SPAN = 25, timedelta(seconds=2)

_canonical = msgspec.json.Encoder(decimal_format="number", order="sorted").encode

Key = tuple[str, str]
"""An event's id and digest."""


class Arrival(NamedTuple):
    event_id: str
    digest: str
    client_id: str
    payload: str


class Stored(NamedTuple):
    id: int
    repeated: bool


def post_events(actor: Actor, events: Sequence[bytes]) -> list[Stored | Refusal]:
    """Each is JSON. A bad one is refused, and the rest are stored."""
    grants.require(access := Access(actor), Permit.EVENTS, "post the vendor's events")
    if not access.catalog.audiences_of[Settings]:
        stored_settings()
    read = [_read(each) for each in events]
    stored = store(actor, [each for each in read if isinstance(each, Arrival)])
    if (new := [each.id for each in stored if not each.repeated]) and not _in_a_stream(new[0]):
        trace_now()
    in_order = iter(stored)
    return [next(in_order) if isinstance(each, Arrival) else each for each in read]


def _in_a_stream(event_id: int) -> bool:
    """A stream is left to the worker, whose batches cost a tenth as much for each event."""
    earlier = sql.run(
        "SELECT received_at FROM dcr_event WHERE id < %s ORDER BY id DESC OFFSET %s LIMIT 1",
        event_id,
        STREAM_EVENTS - 1,
    )
    return bool(earlier) and earlier[0][0] > clock.now() - STREAM_SPAN


def _read(raw: bytes) -> Arrival | Refusal:
    try:
        if not isinstance(event := exactjson.loads(raw), dict):
            raise Invalid("An event is a JSON object with eventId, eventType and eventPayload.")
        if event.get("eventType") != EVENT_TYPE:
            raise Invalid(f"eventType must be {EVENT_TYPE}.", code="unknown_event_type")
        return arrival(text_in(event, "eventId", MAX_NAME, required=True), event.get("eventPayload"))
    except Refusal as refusal:
        return refusal


def arrival(event_id: str, payload: Any) -> Arrival:
    if not isinstance(payload, dict):
        raise Invalid("eventPayload must be an object with clientRequestId and requestStatus.")
    exactjson.check_value(payload, "eventPayload")
    if len(canonical := _canonical(payload)) > MAX_PAYLOAD_BYTES:
        raise TooLarge(f"eventPayload takes at most {MAX_PAYLOAD_BYTES:,} bytes.")
    return Arrival(event_id, sha256(canonical).hexdigest(), Response.read(payload).client_id, exactjson.dumps(payload))


def store(actor: Actor, arrivals: Sequence[Arrival]) -> list[Stored]:
    """The table's two unique constraints say which event is the first under its id, and which is a repeat."""
    distinct = {each[:2]: each for each in arrivals}
    new = _insert(actor, distinct.values(), reuses_id=False)
    ids = new | (_stored_ids(distinct.keys() - new.keys()) if len(new) < len(distinct) else {})
    if rivals := [each for key, each in distinct.items() if key not in ids]:
        new |= _insert(actor, rivals, reuses_id=True)
        ids |= _stored_ids([each[:2] for each in rivals])
    return [Stored(ids[each[:2]], repeated=new.pop(each[:2], None) is None) for each in arrivals]


def _insert(actor: Actor, arrivals: Iterable[Arrival], *, reuses_id: bool) -> dict[Key, int]:
    """They are numbered in the order given, and written in that of their ids so that two lists cannot deadlock."""
    rows = sql.run(
        """WITH numbered AS MATERIALIZED (
            SELECT nextval('dcr_event_id_seq') AS id, *
            FROM json_to_recordset(%s::json) given (event_id text, digest text, client_id text, payload text)
        )
        INSERT INTO dcr_event (id, event_id, digest, client_id, payload, sender, received_at, reuses_id, outcome)
        SELECT *, %s, %s, %s, 'stored' FROM numbered ORDER BY event_id, CASE WHEN %s THEN digest END, id
        ON CONFLICT DO NOTHING RETURNING event_id, digest, id""",
        exactjson.dumps([each._asdict() for each in arrivals]),
        actor.name,
        clock.now(),
        reuses_id,
        reuses_id,
        prepare=True,
    )
    return {(event_id, digest): pk for event_id, digest, pk in rows}


def _stored_ids(keys: Collection[Key]) -> dict[Key, int]:
    rows = Event.objects.filter(event_id__in={event_id for event_id, _ in keys}).values_list("event_id", "digest", "pk")
    return {(event_id, digest): pk for event_id, digest, pk in rows}
