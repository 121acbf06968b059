"""Which events each webhook is sent, singly or as a digest."""

import uuid
from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from tracker.access import NOBODY, Access
from tracker.actions import outbox
from tracker.catalog import Catalog
from tracker.common import clock, exactjson
from tracker.common.actor import Actor
from tracker.models import Kind
from tracker.models.outbox import Delivery
from tracker.models.webhooks import EVENTS, Webhook, new_secret
from tracker.queries.events import MESSAGE, MOVES, Event
from tracker.queries.notifications import access_of, may_hear
from tracker.queries.recipients import Recipients

CALL, DIGEST = "webhook", "webhook digest"

# With more calls than this ahead of a webhook, the new ones become a digest, which gathers others for a while.
STORM_SIZE = 20
GATHER_FOR = timedelta(seconds=30)
ITEMS_IN_DIGEST = 1000


class Scope:
    """What a webhook may be sent."""

    def __init__(self, webhook: Webhook, catalog: Catalog) -> None:
        self.trackers = frozenset(tracker.pk for tracker in webhook.trackers.all())
        self.audiences = self.trackers
        if webhook.user_id:
            access = access_of(webhook.user_id, catalog)
            self.audiences = access.audiences if access else NOBODY

    def covers(self, tracker_id: int, audience_id: int, other_audience_id: int | None) -> bool:
        return tracker_id in self.trackers and may_hear(self.audiences, audience_id, other_audience_id)


def active() -> list[Webhook]:
    return list(Webhook.objects.filter(active=True).prefetch_related("trackers"))


def wanting_new_items(webhooks: Iterable[Webhook]) -> set[int]:
    """The trackers whose new items some webhook is sent."""
    return {tracker.pk for each in webhooks if "created" in each.events.split() for tracker in each.trackers.all()}


def replace_secret(actor: Actor, webhook_id: int) -> str:
    """Returns the new one, which no page shows again."""
    Access(actor).require_administrator()
    Webhook.objects.filter(pk=webhook_id).update(secret=(secret := new_secret()))
    return secret


def post(webhook: Webhook, events: list[Event], recipients: Recipients) -> None:
    scope, chosen = Scope(webhook, recipients.catalog), [name for name in EVENTS if name in webhook.events.split()]
    news = [
        (name, event)
        for event in events
        if scope.covers(*_place(event))
        and (name := next((each for each in chosen if _is(each, event, webhook, recipients)), None))
    ]
    if not news:
        return
    label = f"Webhook {webhook.name}"
    waiting = Delivery.objects.filter(state=Delivery.State.WAITING, label=label)
    if webhook.digests:
        untried = waiting.filter(handler=DIGEST, attempts=0, error="")
        digest = untried.select_for_update(skip_locked=True).order_by("due_at").first()
        if digest or len(news) + waiting.filter(error="")[:STORM_SIZE].count() > STORM_SIZE:
            _gather(digest or _new_digest(webhook, label), news)
            return
    calls = [outbox.unsaved(CALL, _call(webhook, *each), item_id=each[1].item.id, label=label) for each in news]
    Delivery.objects.bulk_create(calls, batch_size=1000)


def _place(event: Event) -> tuple[int, int, int | None]:
    return event.item.tracker_id, event.item.audience_id, event.other_audience_id


def _is(name: str, event: Event, webhook: Webhook, recipients: Recipients) -> bool:
    match name:
        case "transitioned":
            return event.kind in MOVES
        case "assigned":
            return bool(event.data.get("assignee"))
        case "mentioned":
            return bool(recipients.mentioned(event))
        case "commented":
            return bool(event.comment)
        case "watched":
            return webhook.user_id in recipients.watching(event)
    return event.kind == {"created": Kind.CREATED, "overdue": Kind.OVERDUE, "message": MESSAGE}[name]


def _envelope(webhook: Webhook) -> dict[str, Any]:
    return {"id": f"msg_{uuid.uuid4().hex}", "webhook": webhook.pk}


def _call(webhook: Webhook, name: str, event: Event) -> dict[str, Any]:
    return _envelope(webhook) | {
        "place": _place(event),
        "event": name,
        "at": event.at,
        "item": event.item.id,
        "seq": event.seq,
        "text": event.text,
        "actor": event.actor,
        "change": event.data,
    }


def _new_digest(webhook: Webhook, label: str) -> Delivery:
    digest = outbox.unsaved(DIGEST, _envelope(webhook) | {"parts": []}, label=label)
    digest.due_at = clock.now() + GATHER_FOR
    return digest


def _gather(digest: Delivery, news: list[tuple[str, Event]]) -> None:
    """It is kept in parts, each of which is within the webhook's scope or not as a whole when it is sent."""
    payload = exactjson.loads(digest.payload)
    parts = {(part["event"], *part["place"]): part for part in payload["parts"]}
    for name, event in news:
        place = _place(event)
        part = parts.setdefault((name, *place), {"event": name, "place": place, "count": 0, "items": []})
        part["count"] += 1
        if len(part["items"]) < ITEMS_IN_DIGEST:
            part["items"].append(event.item.id)
    digest.payload = exactjson.dumps(payload | {"at": news[-1][1].at, "parts": list(parts.values())})
    digest.save()
