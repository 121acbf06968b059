"""Letting suppressed alerts in after all, each exactly once."""

import logging
from collections.abc import Collection
from itertools import groupby

from django.db import transaction
from django.db.models import Exists, OuterRef, Q

from tracker import catalog
from tracker.access import Access
from tracker.actions.alertmanager import episodes
from tracker.actions.alertmanager.resolving import record_ends
from tracker.actions.ingest import Outcome, Result
from tracker.actions.ingest.released import content_of, offer_again
from tracker.actions.ingest.store import store
from tracker.common import clock, sql
from tracker.common.actor import Actor
from tracker.common.errors import Conflict, Forbidden, Invalid, NotFound, Refusal, TooLarge, Unavailable
from tracker.models import Tracker
from tracker.models.episodes import Episode
from tracker.models.rules import PendingRelease, Release, SuppressedAlert
from tracker.queries import conditions, rules, suppressed

logger = logging.getLogger(__name__)

MOST_RELEASED = 1000
# Hooks are slow, and people wait for a transaction's items.
_HOOKED_TOGETHER = 100
_BATCHES_A_SWEEP = 10


@transaction.atomic
def release(actor: Actor, alert_ids: Collection[int]) -> dict[int, Result]:
    """By id, what became of each. One that had been released already counts as a resend."""
    if not alert_ids:
        raise Invalid("Choose at least one alert.")
    if len(alert_ids) > MOST_RELEASED:
        raise TooLarge(f"At most {MOST_RELEASED:,} alerts are released by their ids.", code="too_many_alerts")
    access = Access(actor, catalog.hold())
    found = list(suppressed.alerts(access).filter(pk__in=alert_ids).order_by("tracker_id", "pk"))
    if missing := set(alert_ids) - {alert.pk for alert in found}:
        raise NotFound(f"There is no suppressed alert {min(missing)} that you may see.")
    results: dict[int, Result] = {}
    for tracker_id, own in groupby(found, lambda alert: alert.tracker_id):
        results |= _let_in(actor, _locked(access, tracker_id), list(own))
    return results


@transaction.atomic
def release_all(actor: Actor, rule_id: int) -> tuple[int, int]:
    """Release what a rule holds now. Returns how many went at once, and how many the sweep has yet to release."""
    access = Access(actor, catalog.hold())
    rule = rules.suppression(access, rule_id)
    tracker = _locked(access, rule.tracker_id)
    held = suppressed.unsafe_held_by(rule.pk)
    if (last := held.order_by("-pk").values_list("pk", flat=True).first()) is None:
        return 0, 0
    order = {"user_id": actor.user_id, "after": 0, "through": last}
    pending, _ = PendingRelease.objects.update_or_create(order, rule=rule)
    return _go_on(actor, tracker, pending), held.filter(pk__lte=last).count()


def release_pending(actor: Actor) -> None:
    """Go on with the requests to release all, as those who made them."""
    Access(actor).require_administrator()
    for rule_id, tracker_id in PendingRelease.objects.values_list("rule", "rule__tracker"):
        try:
            for _ in range(_BATCHES_A_SWEEP):
                if not _resume(actor, rule_id, tracker_id):
                    break
        except Unavailable:
            continue
        except Refusal as refusal:
            logger.warning("The release of the alerts of rule %s has stopped: %s", rule_id, refusal.detail)
            PendingRelease.objects.filter(rule=rule_id).delete()


@transaction.atomic
def _resume(actor: Actor, rule_id: int, tracker_id: int) -> int:
    known = catalog.hold()
    episodes.lock(known.trackers[tracker_id])
    if not (pending := PendingRelease.objects.filter(rule=rule_id).first()):
        return 0
    if pending.user_id:
        actor = Actor(known.people[pending.user_id].name, pending.user_id)
    return _go_on(actor, _locked(Access(actor, known), tracker_id), pending)


def _go_on(actor: Actor, tracker: Tracker, pending: PendingRelease) -> int:
    held = suppressed.unsafe_held_by(pending.rule_id).filter(pk__gt=pending.after, pk__lte=pending.through)
    batch = suppressed.leading(held.order_by("pk"), _batch_size(tracker))
    _let_in(actor, tracker, batch)
    if batch and batch[-1].pk < pending.through:
        pending.after = batch[-1].pk
        pending.save()
    else:
        pending.delete()
    return len(batch)


def surface_firing(actor: Actor) -> None:
    """Release the Alertmanager alerts that are still firing, and that no suppression in force matches any more."""
    Access(actor).require_administrator()
    holding = Episode.objects.exclude(held_by=None).values_list("tracker", flat=True).distinct()
    for tracker_id in holding:
        for _ in range(_BATCHES_A_SWEEP):
            if not _surface(actor, tracker_id):
                break


@transaction.atomic
def _surface(actor: Actor, tracker_id: int) -> int:
    known = catalog.hold()
    tracker = known.trackers[tracker_id]
    if not tracker.active:
        return 0
    episodes.lock(tracker)
    in_force = rules.suppressing(known, tracker, clock.now())
    unsure = Episode.objects.filter(tracker=tracker).exclude(held_by=None)
    for rule in in_force:
        unsure = unsure.exclude(held_by=rule, matched_as_of=rule.modified_at)
    firing = SuppressedAlert.objects.filter(pk__in=unsure.values("suppressed")).select_related("rule")
    alerts = {alert.pk: alert for alert in suppressed.leading(firing.order_by("pk"), _batch_size(tracker))}
    # One window may begin where another ends.
    order = list(alerts)
    matched, _ = conditions.match(known, tracker, in_force, [content_of(each) for each in alerts.values()])
    for rule, places in matched.items():
        covered = [order[place] for place in places if alerts.pop(order[place], None)]
        Episode.objects.filter(suppressed__in=covered).update(held_by=rule, matched_as_of=rule.modified_at)
    over = _followed_by_another(list(alerts))
    Episode.objects.filter(suppressed__in=over).update(held_by=None)
    _let_in(actor, tracker, [alert for pk, alert in alerts.items() if pk not in over])
    return len(order)


def _followed_by_another(alert_ids: list[int]) -> set[int]:
    """Those whose episode must be over. Alertmanager sends no end for one that starts again between two deliveries."""
    later = Episode.objects.filter(
        Q(resolved_at=None) | Q(resolved_at__gte=OuterRef("suppressed__received_at")),
        tracker=OuterRef("tracker"),
        fingerprint=OuterRef("fingerprint"),
        started_at__gt=OuterRef("started_at"),
    )
    return set(Episode.objects.filter(Exists(later), suppressed__in=alert_ids).values_list("suppressed", flat=True))


def _batch_size(tracker: Tracker) -> int:
    return _HOOKED_TOGETHER if tracker.new_item_hooks else MOST_RELEASED


def _locked(access: Access, tracker_id: int) -> Tracker:
    """Releases take turns, with each other and with Alertmanager's deliveries, whose episodes they change."""
    tracker = access.catalog.trackers[tracker_id]
    access.require_write()
    if not rules.may_release(access, tracker_id):
        raise Forbidden(f"You may read the suppressed alerts of {tracker.name}, but not release them.")
    if not tracker.active:
        raise Conflict(f"{tracker.name} is inactive, and takes no new alerts.", code="tracker_inactive")
    episodes.lock(tracker)
    return tracker


def _let_in(actor: Actor, tracker: Tracker, alerts: list[SuppressedAlert]) -> dict[int, Result]:
    earlier = dict(Release.objects.filter(pk__in=[alert.pk for alert in alerts]).values_list("pk", "item"))
    offers = {alert: offer_again(actor, tracker, alert) for alert in alerts if alert.pk not in earlier}
    results = {}
    if offers:
        store(list(offers.values()))
        results, now = {alert.pk: offer.result for alert, offer in offers.items()}, clock.now()
        rows = [(alert.pk, alert.rule_id, now, actor.name, *offer.result[:2]) for alert, offer in offers.items()]
        sql.copy("tracker_release (alert_id, rule_id, at, actor, outcome, item_id)", rows)
        ended = episodes.released({pk: result.item for pk, result in results.items()})
        # An item that was open already may be firing for a later episode.
        raised = Outcome.CREATED, Outcome.REOPENED
        record_ends(actor, [end for pk, end in ended.items() if results[pk].outcome in raised])
    return results | {pk: Result(Outcome.RESENT, item_id) for pk, item_id in earlier.items()}
