from functools import partial

from tracker.actions import bulk
from tracker.common.background import Lanes, sweep
from tracker.queries.bulk import unsafe_running

_jobs = Lanes("bulk job", 3)


@sweep(seconds=1)
def work() -> None:
    for job_id in unsafe_running():
        _jobs.start(job_id, partial(bulk.take_turn, job_id))


@sweep(seconds=3600)
def prune() -> None:
    bulk.prune()
