"""Following the feed to keep the reports' tallies, so that no action and no alert pays for them."""

import time
from datetime import datetime

from django.db import transaction

from tracker.actions import upkeep
from tracker.actions.tallying import milestones, tallies
from tracker.common import clock, sql
from tracker.models.reports import Tallied
from tracker.queries import events, feed

# With a backlog, this much of each five seconds. The rest is left to ingest.
_SECONDS = 2.0


def catch_up(seconds: float = _SECONDS) -> bool:
    """Tally what has been committed, until that is done or time is up. Returns whether it is done."""
    Tallied.objects.get_or_create(pk=1)
    began, end = clock.now(), time.monotonic() + seconds
    upkeep.number_changes()
    goal = feed.last_position()
    while (reached := _step(goal, began)) is not None and reached < goal and time.monotonic() < end:
        pass
    return reached is not None and reached >= goal


@transaction.atomic
def _step(goal: int, began: datetime) -> int | None:
    """The position moves in the same transaction, so nothing is counted twice or missed."""
    tallied = Tallied.objects.select_for_update(skip_locked=True).first()
    if tallied is None:
        return None
    after, reached = tallied.position, events.reach(tallied.position)
    if reached > after:
        # Each look-up is meant for an index, even into a table that was empty when the statement was planned.
        sql.run(
            "SELECT set_config(name, 'off', true) FROM unnest('{enable_seqscan,enable_bitmapscan,jit}'::text[]) name"
        )
        sql.run("SET LOCAL work_mem = '16MB'")
        milestones.add(after, reached)
        tallies.add(after, reached)
    Tallied.objects.update(position=reached, as_of=began if reached >= goal else _time_at(reached))
    return reached


def _time_at(position: int) -> datetime:
    ((at,),) = sql.run(
        "SELECT at FROM tracker_change, tracker_entry WHERE position = %s AND item_id = items[1] AND seq = seqs[1]",
        position,
    )
    assert isinstance(at, datetime)
    return at
