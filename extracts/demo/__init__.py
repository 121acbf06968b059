"""Two trading entities with a few days of snapshots and a position limit each, and a third whose run has failed."""

from datetime import timedelta
from pathlib import Path

from extracts.actions import loading, runs, triggers
from extracts.demo.books import ENTITIES, files_on
from extracts.models import TradingEntity
from extracts.queries import due
from tracker.common.actor import Actor
from tracker.common.schedules import today
from tracker.public.config import apply_files

_ACTOR = Actor.system("demo")
_DAYS = 4


def fill() -> None:
    if TradingEntity.objects.exists():
        return
    apply_files(_ACTOR, [Path(__file__).with_name("trading.yaml")])
    loading.load_files(_ACTOR, files_on(today()))
    past = [(",".join(ENTITIES), today() - timedelta(days=back)) for back in range(_DAYS, 0, -1)]
    for codes, day in [("SG", past[-1][1]), *past]:
        for request in triggers.fire(_ACTOR, codes, f"{day:%Y%m%d}"):
            runs.run(_ACTOR, request.pk)


def tick() -> None:
    """Each new day brings a load, and a trigger for the listener."""
    entities = TradingEntity.objects.filter(code__in=ENTITIES, database="")
    if len(entities) == len(ENTITIES) and not any(due.has_data(each, today()) for each in entities):
        loading.load_files(_ACTOR, files_on(today()), confirm=True)
        triggers.fire(_ACTOR, ",".join(ENTITIES), "-1")
