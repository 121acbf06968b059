"""Doing what waits in the outbox. Any number of workers may, and any may die at it."""

import logging
import time
from collections.abc import Collection
from datetime import timedelta

from django.db import transaction
from django.db.models import Min, QuerySet

from tracker import catalog
from tracker.access import Access
from tracker.actions.builtin import SYSTEM
from tracker.actions.outbox import Undelivered, handlers
from tracker.actions.system_items import tell_administrators
from tracker.common import clock, exactjson
from tracker.common.actor import Actor
from tracker.common.errors import Refusal
from tracker.models import Item
from tracker.models.outbox import Delivery

logger = logging.getLogger(__name__)

WAITS = [timedelta(seconds=each) for each in (5, 15, 60, 300, 1800, 2 * 3600, 6 * 3600)]
MOST_ATTEMPTS = len(WAITS) + 1
REPORT_AT_ATTEMPT = 4
# How long an attempt may last before it is taken for that of a worker which died.
LEASE = timedelta(minutes=2)
KEEP_DONE = timedelta(days=7)
TURN_SECONDS = 5

_ALERTKEY = "delivery"
_MAX_ERROR_LENGTH = 1000
_PRUNED_AT_ONCE = 5000


def due_labels() -> list[str]:
    """The destinations that have work, with the one that has waited longest first."""
    return [row["label"] for row in _due().values("label").annotate(first=Min("due_at")).order_by("first")]


def take_turn(label: str) -> None:
    """Do one destination's due deliveries, for a few seconds."""
    end = time.monotonic() + TURN_SECONDS
    while time.monotonic() < end and (delivery := _claim(label)):
        _settle(delivery, _attempt(delivery))


def sweep() -> None:
    """Do everything that is due, on this thread."""
    while labels := due_labels():
        for label in labels:
            take_turn(label)


def retry(actor: Actor, delivery_ids: Collection[int]) -> int:
    """Try failed and failing deliveries now, with all their attempts ahead. Returns how many there were."""
    Access(actor).require_administrator()
    failing = Delivery.objects.filter(pk__in=delivery_ids).exclude(state=Delivery.State.DONE).exclude(error="")
    return failing.update(state=Delivery.State.WAITING, attempts=0, due_at=clock.now())


def discard(actor: Actor, delivery_ids: Collection[int]) -> int:
    """Delete deliveries that have been given up. Returns how many there were."""
    Access(actor).require_administrator()
    return Delivery.objects.filter(pk__in=delivery_ids, state=Delivery.State.FAILED).delete()[0]


def prune() -> None:
    old = Delivery.objects.filter(state=Delivery.State.DONE, due_at__lt=clock.now() - KEEP_DONE)
    Delivery.objects.filter(pk__in=list(old.values_list("pk", flat=True)[:_PRUNED_AT_ONCE])).delete()


def _due() -> QuerySet[Delivery]:
    return Delivery.objects.filter(state=Delivery.State.WAITING, due_at__lte=clock.now())


@transaction.atomic
def _claim(label: str) -> Delivery | None:
    """The attempt is counted before it is made, so that one which kills its worker is not repeated for ever."""
    delivery = _due().filter(label=label).select_for_update(skip_locked=True).order_by("due_at", "id").first()
    if delivery:
        delivery.attempts += 1
        delivery.due_at = clock.now() + LEASE
        delivery.save(update_fields=["attempts", "due_at"])
    return delivery


def _attempt(delivery: Delivery) -> str:
    """Returns what went wrong, or nothing."""
    if delivery.attempts > MOST_ATTEMPTS:
        return "The worker stopped during the last attempt."
    if delivery.handler not in handlers:
        return f"Nothing that is installed delivers {delivery.handler!r}."
    try:
        handlers[delivery.handler](exactjson.loads(delivery.payload))
    except Exception as error:
        if isinstance(error, Undelivered | Refusal):
            cause = str(error) or type(error).__name__
        else:
            logger.exception("%s to %s failed", delivery, delivery.label)
            cause = f"{type(error).__name__}: {error}"
        return cause.replace("\0", "\\0").encode(errors="replace").decode()[:_MAX_ERROR_LENGTH]
    return ""


@transaction.atomic
def _settle(delivery: Delivery, error: str) -> None:
    row, now = Delivery.objects.filter(pk=delivery.pk), clock.now()
    if not error:
        row.update(state=Delivery.State.DONE, error="", due_at=now)
        return
    # If its lease ran out or an administrator retried it, a later attempt has the last word.
    row = row.filter(state=Delivery.State.WAITING, attempts=delivery.attempts)
    if delivery.attempts >= MOST_ATTEMPTS:
        if row.update(state=Delivery.State.FAILED, error=error, due_at=now):
            _report(delivery, "have been given up")
    elif row.update(error=error, due_at=now + WAITS[delivery.attempts - 1]) and delivery.attempts == REPORT_AT_ATTEMPT:
        _report(delivery, "keep failing")


def _report(delivery: Delivery, verdict: str) -> None:
    system = catalog.current().builtin[SYSTEM]
    # Failing to tell of such an item must not raise another.
    if delivery.item_id and Item.objects.filter(pk=delivery.item_id, tracker=system, alertkey=_ALERTKEY).exists():
        return
    summary = f"Deliveries to {delivery.label} {verdict}. The cause is under Deliveries in the admin."
    tell_administrators(delivery.label, _ALERTKEY, summary, {"delivery": delivery.pk, "attempts": delivery.attempts})
