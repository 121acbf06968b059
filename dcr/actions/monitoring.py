"""Monitor: asks the vendor about open requests, and turns its answers into events."""

from dcr.actions import chores, events
from dcr.actions.cases import holding_cases
from dcr.actions.exceptions import after_failure
from dcr.failure import Failure
from dcr.models import Chore, Request, Settings, Validation
from tracker.common import clock
from tracker.common.actor import Actor
from tracker.common.errors import Refusal

MONITOR = Actor.system("monitor")
UNKNOWN = "The vendor does not know this request."


def monitor_batch() -> int:
    """Ask about one batch of the requests that are due, and return how many they were."""
    settings = Settings.current()
    if (vendor := settings.vendor()) is None:
        return 0
    waits = 2 * settings.poll_every, max(settings.poll_every, settings.poll_at_least_every)
    if not (tries := chores.claim(Chore.Kind.POLL, settings.batch_size, waits)):
        return 0
    ids = dict(Request.objects.filter(pk__in=tries).values_list("client_id", "pk"))
    problems, arrivals = dict.fromkeys(ids, UNKNOWN), []
    try:
        answers = vendor.trace(ids.keys())
    except Failure as failure:
        after_failure(settings, "vendor", failure, max(tries.values()))
        problems, answers = dict.fromkeys(ids, failure.detail), []
    for answer in answers:
        try:
            arrivals.append(events.arrival(answer.event_id, answer.payload))
        except Refusal as refusal:
            problems[answer.client_id] = f"The vendor's answer cannot be read. {refusal.detail}"
    events.store(MONITOR, arrivals)

    problems |= {each.client_id: "" for each in arrivals}
    with holding_cases(MONITOR, tries) as cases:
        for case in cases.values():
            validation, problem = case.validation, problems[case.request.client_id]
            if not case.request.approved_by:
                case.hinder(problem, for_good=False)
            if validation.status == Validation.State.SUBMITTED and not problem:
                validation.status, validation.sys_updt_dt = Validation.State.MONITORED, clock.now()
    return len(tries)
