"""The Celery app. Any `CELERY_` name in Django's settings overrides what is set here."""

import os
from typing import Any

from celery import Celery, signals

from config import environment
from tracker.common.background import TICK_SECONDS

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")

# How long the task of a killed worker waits before another takes it.
_REDELIVER_SECONDS = 300


def broker(database: dict[str, Any], redis_url: str) -> dict[str, Any]:
    if redis_url:
        return {
            "broker_url": redis_url,
            "broker_transport_options": {"visibility_timeout": _REDELIVER_SECONDS},
        }
    return {
        "broker_transport": "config.broker:Transport",
        "broker_transport_options": {
            "conn_string": environment.conninfo(database),
            "visibility_timeout": _REDELIVER_SECONDS,
            "polling_interval": 0.2,
            "poll_interval_ms": 200,
        },
    }


app = Celery("action_tracker")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.add_defaults(
    {
        **broker(environment.DATABASE, environment.REDIS_URL),
        "broker_connection_retry_on_startup": True,
        "broker_connection_max_retries": None,
        "task_acks_late": True,
        "task_ignore_result": True,
        # The names of control queues are longer than PGMQ allows.
        "worker_enable_remote_control": False,
        "beat_schedule": {
            # Ticks expire, so that few pile up while the workers are away.
            "tick": {
                "task": "tracker.common.background.tick",
                "schedule": TICK_SECONDS,
                "options": {"expire_seconds": 15},
            }
        },
        "beat_scheduler": "django_celery_beat.schedulers:DatabaseScheduler",
        # Beat mishandles clock changes, so business time zones are kept on our own rows.
        "timezone": "UTC",
    }
)
app.autodiscover_tasks()


@signals.setup_logging.connect
def _keep_our_logging(**signal: Any) -> None:
    """While this signal has a receiver, Celery adds no handlers or formats of its own."""
