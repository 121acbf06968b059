"""The scheduler, the listener and the watch over them."""

from functools import partial

from extracts.actions import pruning, runs, scheduling, watching
from extracts.models import Heartbeat
from tracker.common.actor import Actor
from tracker.common.background import Lanes, sweep

SCHEDULER, LISTENER, WATCH = Actor.system("schedule"), Actor.system("listener"), Actor.system("extracts")

_runs, _pruning = Lanes("extract", 4), Lanes("pruning", 1)


@sweep(seconds=2)
def listen() -> None:
    scheduling.fire_due(SCHEDULER)
    watching.beat(Heartbeat.Part.SCHEDULER)
    for entity_id in runs.entities_waiting():
        _runs.start(entity_id, partial(runs.run_waiting, LISTENER, entity_id))
    watching.beat(Heartbeat.Part.LISTENER)


@sweep(seconds=30)
def watch() -> None:
    _pruning.start("extracts", partial(pruning.prune, WATCH))
    watching.report_stuck(WATCH)
    watching.report_late(WATCH)
