"""Workers' and beat's signs of life. They do not go through the queue, so that each shows without the other."""

import threading
from typing import Any

from celery import signals

from tracker.actions import pulses
from tracker.common import background
from tracker.models.pulses import Pulse

_ticked = threading.Event()


@signals.worker_ready.connect
def _worker_started(**signal: Any) -> None:
    pulses.keep_up(_worker)


def _worker() -> None:
    pulses.note_alive(Pulse.Role.WORKER)
    pulses.note_sweeps(background.sweeps)
    pulses.forget_the_dead()


@signals.beat_init.connect
def _beat_started(**signal: Any) -> None:
    signals.after_task_publish.connect(_tick)
    pulses.keep_up(_beat)


def _tick(**signal: Any) -> None:
    _ticked.set()


def _beat() -> None:
    """A beat that cannot reach the queue is as good as dead."""
    _ticked.wait()
    _ticked.clear()
    pulses.note_alive(Pulse.Role.BEAT)
