"""Taking in the webhook deliveries of Alertmanager and Grafana."""

from collections.abc import Callable
from datetime import datetime
from typing import NoReturn

from django.db import transaction

from tracker import catalog
from tracker.actions.alertmanager import episodes, notices
from tracker.actions.alertmanager.firing import fire
from tracker.actions.alertmanager.notices import Notice
from tracker.actions.alertmanager.resolving import resolve
from tracker.actions.ingest import Outcome, Result, intake, reject_unreadable
from tracker.actions.ingest.admission import tracker_or_refusal
from tracker.actions.ingest.offer import Offer
from tracker.actions.ingest.store import store
from tracker.catalog import Catalog
from tracker.common import clock
from tracker.common.actor import Actor
from tracker.common.errors import Refusal, Unauthenticated
from tracker.models import Tracker

_Step = Callable[[Actor, Tracker, list[Notice], datetime], tuple[list[Result], list[episodes.Known]]]


def receive(actor: Actor, name: str, body: bytes) -> list[Result]:
    """The results of a delivery's alerts, in order. A bad one costs no others, and whatever is refused is kept."""
    try:
        _tracker(actor, name, catalog.current())
        alerts = notices.split(body)
    except Refusal as refusal:
        refuse(actor, name, body, refusal)
    return _receive(actor, name, alerts)


def refuse(actor: Actor, name: str, body: bytes, refusal: Refusal) -> NoReturn:
    """Keep a whole delivery as one rejected alert."""
    raise reject_unreadable(actor, body, refusal, name[:100]).refusal or refusal


def _tracker(actor: Actor, name: str, known: Catalog) -> Tracker:
    verdict = tracker_or_refusal(actor, name, known)
    if isinstance(verdict, Refusal):
        raise verdict
    assert verdict
    return verdict


def _receive(actor: Actor, name: str, alerts: list[bytes]) -> list[Result]:
    by_status: dict[str, dict[int, Notice]] = {"firing": {}, "resolved": {}}
    bad = {}
    for place, raw in enumerate(alerts):
        try:
            notice = notices.read(raw)
        except Refusal as fault:
            bad[place] = Offer(actor, raw, fault=fault.with_traceback(None), sent_to=name)
        else:
            by_status[notice.status][place] = notice
    # Each step locks its items in order, which one transaction could not do for both. Both are safe to repeat.
    results = _run(fire, actor, name, by_status["firing"]) | _run(resolve, actor, name, by_status["resolved"])
    if bad:
        store(list(bad.values()))
        results |= {place: offer.result for place, offer in bad.items()}
    return [results[place] for place in range(len(alerts))]


def _run(step: _Step, actor: Actor, name: str, placed: dict[int, Notice]) -> dict[int, Result]:
    if not placed:
        return {}
    distinct = {notice.episode: notice for notice in placed.values()}
    with transaction.atomic():
        tracker = _tracker(actor, name, catalog.hold())
        now = clock.now()
        # Closing an item can reach others through links and hooks, so only firing runs side by side.
        lock = episodes.locking(tracker, shared=step is fire)
        intake.count({(now, tracker.pk, tracker.pk): len(placed)}, along_with=lock)
        firsts, changed = step(actor, tracker, list(distinct.values()), now)
        answers = dict(zip(distinct, firsts, strict=True))
        results, refused, refused_again = {}, set(), []
        for place, notice in placed.items():
            results[place] = result = answers[notice.episode]
            if isinstance(result.refusal, Unauthenticated):
                # The token has expired meanwhile. Such a rejection is not kept, so the count must not be either.
                raise result.refusal
            if not result.refusal:
                answers[notice.episode] = Result(Outcome.RESENT, result.item)
            elif notice.episode in refused:
                refused_again.append(Offer(actor, notice.as_alert(tracker), fault=result.refusal, sent_to=name))
            else:
                refused.add(notice.episode)
        if refused_again:
            store([offer.counted(now) for offer in refused_again])
        episodes.save(tracker, changed, zip(placed.values(), results.values(), strict=True), actor.name, now)
    return results
