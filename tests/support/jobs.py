from tracker.actions import bulk
from tracker.queries.bulk import Choice


def refusals(actor, order, ids):
    """Runs a bulk job to its end. Returns the code of each item that it skipped."""
    job = bulk.start(actor, order, Choice(ids))
    bulk.take_turn(job.pk)
    return dict(job.skips.values_list("item", "code"))
