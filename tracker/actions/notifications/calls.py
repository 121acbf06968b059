"""Calling a webhook. What it may see is decided again at each attempt."""

import asyncio
from collections import Counter
from functools import cache
from typing import Any

import httpx
import standardwebhooks

from tracker import catalog
from tracker.actions import outbox
from tracker.actions.notifications.webhooks import CALL, DIGEST, ITEMS_IN_DIGEST, Scope
from tracker.common import clock, exactjson, placeholders
from tracker.common.addresses import with_credentials
from tracker.common.errors import Unavailable
from tracker.models import Comment, Item
from tracker.models.webhooks import ITEM_FIELDS, PLACEHOLDERS, Webhook
from tracker.queries.notifications import address
from tracker.queries.rows import item_row

TIMEOUT_SECONDS = 10

# Reading the certificates takes far longer than a call.
_trusted = cache(httpx.create_ssl_context)

_EVERYTHING = {
    "type": "{{ event }}",
    "timestamp": "{{ at }}",
    "data": {name: f"{{{{ {name} }}}}" for name in PLACEHOLDERS if name not in ("event", "at")},
}


@outbox.handler(CALL)
def send_event(payload: dict[str, Any]) -> None:
    webhook, known = _webhook(payload), catalog.current()
    if not webhook or not Scope(webhook, known).covers(*payload["place"]):
        return
    # Through JSON, so that a placeholder finds plain values.
    row = exactjson.loads(exactjson.encode(item_row(Item.objects.get(pk=payload["item"]), known)))
    comments = Comment.objects.filter(item=row["id"], seq=payload["seq"])
    values = {
        **{name: payload[name] for name in ("event", "at", "actor", "change")},
        "text": f"{row['tracker']} #{row['id']}: {payload['text']}",
        "url": address("desk", item=row["id"]),
        "comment": comments.values_list("text", flat=True).first(),
        "item": {name: row[name] for name in ITEM_FIELDS},
        "count": 1,
        "items": [row["id"]],
    }
    _send(webhook, payload["id"], values)


@outbox.handler(DIGEST)
def send_digest(payload: dict[str, Any]) -> None:
    if not (webhook := _webhook(payload)):
        return
    scope = Scope(webhook, catalog.current())
    counts: Counter[str] = Counter()
    items: set[int] = set()
    for part in payload["parts"]:
        if scope.covers(*part["place"]):
            counts[part["event"]] += part["count"]
            items.update(part["items"])
    if counts:
        values = {
            "event": "digest",
            "at": payload["at"],
            "text": f"Many events at once: {', '.join(f'{count:,} {name}' for name, count in counts.items())}",
            "url": address("desk"),
            "count": counts.total(),
            "items": sorted(items)[:ITEMS_IN_DIGEST],
        }
        _send(webhook, payload["id"], values)


def _webhook(payload: dict[str, Any]) -> Webhook | None:
    return Webhook.objects.filter(pk=payload["webhook"], active=True).first()


def _send(webhook: Webhook, message_id: str, values: dict[str, Any]) -> None:
    body = exactjson.dumps(placeholders.fill(exactjson.loads(webhook.body) if webhook.body else _EVERYTHING, values))
    now = clock.now()
    headers = {
        "content-type": "application/json",
        "user-agent": "action-tracker",
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": standardwebhooks.Webhook(webhook.secret).sign(message_id, now, body),
    }
    # No message names the address, which for many services is itself a secret.
    try:
        status = asyncio.run(_post(with_credentials(webhook.url), body, headers))
    except Unavailable as refusal:
        raise outbox.Undelivered(refusal.detail) from None
    except TimeoutError:
        raise outbox.Undelivered(f"It did not answer within {TIMEOUT_SECONDS} seconds.") from None
    except httpx.ProtocolError:
        # The library's message quotes the answer, which may repeat the request.
        raise outbox.Undelivered("The call failed: it gave no answer in HTTP.") from None
    except httpx.HTTPError as error:
        raise outbox.Undelivered(f"The call failed: {str(error)[:200] or type(error).__name__}") from None
    if not httpx.codes.is_success(status):
        redirect = " Redirects are not followed." if httpx.codes.is_redirect(status) else ""
        raise outbox.Undelivered(f"It answered {status}.{redirect}")


async def _post(url: str, body: str, headers: dict[str, str]) -> int:
    """Returns the status, and reads no body. httpx's own time-outs start again with each byte, so one spans it all."""
    async with (
        asyncio.timeout(TIMEOUT_SECONDS),
        httpx.AsyncClient(timeout=None, verify=_trusted()) as client,
        client.stream("POST", url, content=body, headers=headers) as response,
    ):
        return response.status_code
