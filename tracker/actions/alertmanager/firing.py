"""Which firing alerts are news."""

from datetime import datetime, timedelta

from tracker.actions.alertmanager import episodes
from tracker.actions.alertmanager.episodes import Known
from tracker.actions.alertmanager.notices import Notice
from tracker.actions.ingest import Outcome, Result
from tracker.actions.ingest.offer import Offer
from tracker.actions.ingest.store import store
from tracker.common import clock
from tracker.common.actor import Actor
from tracker.models import Tracker

# Alertmanager resolves an alert by itself when it loses Prometheus, and afterwards fires it again from the same
# start. Only time tells that from a delivery that was overtaken, which a sender stops retrying within minutes.
OVERTAKEN_WITHIN = timedelta(minutes=15)


def fire(actor: Actor, tracker: Tracker, notices: list[Notice], at: datetime) -> tuple[list[Result], list[Known]]:
    """The notices are of different episodes, and were counted `at`. Returns their results, and episodes to save."""
    results: dict[int, Result] = {}
    news: dict[int, Notice] = {}
    changed = []
    for place, (notice, (last, newer)) in enumerate(zip(notices, episodes.around(tracker, notices), strict=True)):
        own = last if last and last.started_at == notice.startsAt else None
        if own and (_just_ended(own) or (own.resolved_at and newer)):
            results[place] = Result(Outcome.RESENT, own.item)
        elif own and own.held_by:
            # Only its release lets it in, even once the rule is over, or it would come in twice.
            results[place] = Result(Outcome.RESENT)
        elif own and own.item_is_open:
            results[place] = Result(Outcome.RESENT, own.item)
            if own.resolved_at:
                changed.append(own._replace(resolved_at=None))
        elif newer and (_just_ended(newer) or newer.item_is_open):
            results[place] = Result(Outcome.RESENT, newer.item)
        else:
            news[place] = notice
    if offers := [Offer(actor, notice.as_alert(tracker), sent_to=tracker.name).counted(at) for notice in news.values()]:
        store(offers)
    for (place, notice), offer in zip(news.items(), offers, strict=True):
        results[place] = result = offer.result
        if offer.suppression and result.outcome == Outcome.SUPPRESSED:
            changed.append(Known(*notice.episode, None, None, offer.alert_id, offer.suppression.pk))
        elif not result.refusal:
            changed.append(Known(*notice.episode, result.item, None))
    return [results[place] for place in range(len(notices))], changed


def _just_ended(episode: Known) -> bool:
    return episode.resolved_at is not None and clock.now() - episode.resolved_at < OVERTAKEN_WITHIN
