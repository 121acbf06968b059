"""Releasing held files that pass the virus scan."""

import time
from contextlib import ExitStack
from datetime import timedelta

from django.core.files.storage import default_storage
from django.db import transaction

from tracker import catalog
from tracker.access import Access
from tracker.actions.attachments import clamav
from tracker.actions.notifying import notify
from tracker.actions.system_items import tell_administrators
from tracker.actions.work import MOST_TOGETHER, holding
from tracker.common import clock, sql
from tracker.common.actor import Actor
from tracker.models import Kind
from tracker.models.attachments import Attachment, StoredFile

_SWEEP_SECONDS = 20
_SHORTEST_WAIT, _LONGEST_WAIT = timedelta(seconds=3), timedelta(minutes=5)


def scan_held(actor: Actor) -> None:
    """Scan the files that are due. The first failure ends the sweep, and sends that file to the back."""
    Access(actor).require_administrator()
    deadline = time.monotonic() + _SWEEP_SECONDS
    while _scan_next(actor) and time.monotonic() < deadline:
        pass


@transaction.atomic
def _scan_next(actor: Actor) -> bool:
    # One scan at a time, so that a scanner which hangs holds up one worker and not all of them.
    if not sql.run("SELECT pg_try_advisory_xact_lock(hashtext('virus scan'))")[0][0]:
        return False
    file = StoredFile.objects.filter(scan_at__lte=clock.now()).order_by("scan_at").first()
    if file is None:
        return False
    if file.state != StoredFile.State.HELD:
        _settle(actor, file, file.threat)
        return True
    try:
        with default_storage.open(file.path) as content:
            threat = clamav.threat_in(content)
    except (clamav.NoVerdict, OSError) as error:
        _postpone(file, str(error))
        return False
    _settle(actor, file, threat)
    return True


def _settle(actor: Actor, file: StoredFile, threat: str) -> None:
    """A file that is on very many items stays due until the history of each has the verdict."""
    untold = Attachment.objects.filter(file=file, pk__gt=file.told_through).order_by("pk")
    some = dict(untold.values_list("pk", "item")[:MOST_TOGETHER])
    with ExitStack() as stack:
        works = stack.enter_context(holding(actor, some.values())) if some else {}
        state, last = StoredFile.State.INFECTED if threat else StoredFile.State.AVAILABLE, max(some, default=0)
        stored = StoredFile.objects.filter(pk=file.pk)
        stored.update(state=state, threat=threat, told_through=max(last, file.told_through))
        # Asked with the file's row locked, since a bulk job may be putting it on more items.
        if not untold.filter(pk__gt=last).exists():
            stored.update(scan_at=None)
        # Read again, since an item may have given the file up before it was locked.
        remaining = list(untold.filter(pk__lte=last))
        for each in remaining:
            data = {"attachment": each.pk, "name": each.name, "threat": threat or None}
            works[each.item_id].record(Kind.SCANNED, data)
        if threat and not file.told_through and remaining and (first := remaining[0]).user_id:
            notify(works[first.item_id].item, f"The virus scan found {threat} in {first.name}.", users=[first.user_id])


def _postpone(file: StoredFile, cause: str) -> None:
    catalog.hold()
    now = clock.now()
    wait = min(max((now - file.stored_at) / 10, _SHORTEST_WAIT), _LONGEST_WAIT)
    if not StoredFile.objects.filter(pk=file.pk).exclude(scan_at=None).update(scan_at=now + wait):
        return
    summary = f"Attachments are being held, because the virus scan fails: {cause}"
    payload = {"cause": cause, "held_files": StoredFile.objects.exclude(scan_at=None).count()}
    # Each file counts once an hour, however often it is tried.
    tell_administrators("ClamAV", "scan", summary, payload, id=f"scan:{file.pk}:{now:%Y%m%d%H}")
