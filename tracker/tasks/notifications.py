import logging
import threading
from concurrent.futures import ThreadPoolExecutor

from celery import shared_task
from django.db import connection

from tracker.actions import delivering, notifications

logger = logging.getLogger(__name__)

SENDERS = 8

# Deliveries wait for other people's servers. They do so on threads of their own, at most one for each destination,
# and so never hold up one of Celery's. Whatever a stopped worker leaves here is still a row in the outbox.
_senders = ThreadPoolExecutor(SENDERS, thread_name_prefix="delivery")
_busy: set[str] = set()
_choosing = threading.Lock()


@shared_task(ignore_result=True)
def dispatch() -> None:
    notifications.dispatch()


@shared_task(ignore_result=True)
def deliver() -> None:
    with _choosing:
        for label in delivering.due_labels():
            if label not in _busy:
                _busy.add(label)
                _senders.submit(_take_turn, label)
    delivering.prune()


def _take_turn(label: str) -> None:
    try:
        delivering.take_turn(label)
    except Exception:
        logger.exception("Deliveries to %s were interrupted", label)
    finally:
        _busy.discard(label)
        connection.close()
