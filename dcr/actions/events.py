"""Storing the vendor's answers. Trace reads them afterwards."""

from collections.abc import Sequence
from datetime import timedelta
from hashlib import sha256
from typing import Any, NamedTuple

import msgspec
from django.db import transaction

from dcr.actions import chores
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
    if stored and not _in_a_stream(stored[0].id):
        trace_now()
    in_order = iter(stored)
    return [next(in_order) if isinstance(each, Arrival) else each for each in read]


def _in_a_stream(event_id: int) -> bool:
    """A stream is left to the worker, whose batches cost a tenth as much for each event."""
    return Event.objects.filter(pk=event_id - STREAM_EVENTS, received_at__gt=clock.now() - STREAM_SPAN).exists()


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


@transaction.atomic
def store(actor: Actor, arrivals: Sequence[Arrival]) -> list[Stored]:
    event_ids = list({each.event_id for each in arrivals})
    # An id has one first use. Ids share 64 locks, since a lock for each would be too many for a long list.
    sql.run(
        """SELECT pg_advisory_xact_lock(%s::int, share)
        FROM (SELECT DISTINCT hashtext(id) & 63 AS share FROM unnest(%s::text[]) id ORDER BY 1) shares""",
        chores.Lock.STORE.value,
        event_ids,
    )
    rows = sql.run("SELECT id, event_id, digest FROM dcr_event WHERE event_id = ANY(%s::text[])", event_ids)
    known = {(event_id, digest): pk for pk, event_id, digest in rows}
    used = {event_id for event_id, _ in known}
    ids = iter(sql.next_ids("dcr_event", len({each[:2] for each in arrivals} - known.keys())))
    results, new, now = [], [], clock.now()
    for each in arrivals:
        if not (repeated := each[:2] in known):
            known[each[:2]] = next(ids)
            new.append((known[each[:2]], *each, actor.name, now, each.event_id in used, Event.Outcome.STORED.value))
            used.add(each.event_id)
        results.append(Stored(known[each[:2]], repeated))
    if new:
        sql.copy("dcr_event (id, event_id, digest, client_id, payload, sender, received_at, reuses_id, outcome)", new)
    return results
