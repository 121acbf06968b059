"""The status, as Prometheus reads it."""

from collections.abc import Iterable, Iterator
from datetime import datetime

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from prometheus_client import Metric
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.registry import Collector

from tracker import catalog
from tracker.access import Access, token_actor
from tracker.common.actor import Actor
from tracker.common.errors import Unauthenticated
from tracker.common.web import as_refusal, bearer_secret, refused
from tracker.models.pulses import Pulse
from tracker.queries import status
from tracker.queries.reconciliation.spans import OUTCOMES, RECEIVED
from tracker.queries.status.processes import live_lag

_Sample = tuple[*tuple[str, ...], float | datetime | None]
"""Its labels' values, and then its own. One with None is left out."""


@require_safe
@never_cache
def metrics(request: HttpRequest) -> HttpResponse:
    try:
        found = status.read(_access(request))
    except Exception as error:
        if not (refusal := as_refusal(error)):
            raise
        return refused(refusal, f"{refusal.detail}\n", "text/plain; charset=utf-8")
    return HttpResponse(generate_latest(_Figures(found)), CONTENT_TYPE_PLAIN_0_0_4)


def _access(request: HttpRequest) -> Access:
    if (secret := bearer_secret(request.headers.get("Authorization", ""))) is None:
        if not request.user.is_authenticated:
            raise Unauthenticated("Send the metrics token, or an administrator's, as `Authorization: Bearer TOKEN`.")
        return Access(Actor.of(request.user))
    if settings.METRICS_TOKEN and constant_time_compare(secret, settings.METRICS_TOKEN):
        return Access(Actor.system("metrics"))
    known = catalog.current()
    return Access(token_actor(secret, known), known)


def _family(name: str, says: str, labels: list[str], samples: Iterable[_Sample]) -> Metric:
    kind = CounterMetricFamily if name.endswith("_total") else GaugeMetricFamily
    family = kind(f"action_tracker_{name}", says, labels=labels)
    for sample in samples:
        if (value := sample[-1]) is not None:
            family.add_metric(sample[:-1], value.timestamp() if isinstance(value, datetime) else value)
    return family


class _Figures(Collector):
    def __init__(self, found: status.Status) -> None:
        self._found = found

    def collect(self) -> Iterator[Metric]:
        found = self._found
        yield _family(
            "check_ok", "Whether a check of the status page passes.", ["check"], ((c.name, c.ok) for c in found.checks)
        )
        yield from self._ingest()
        yield from self._processes()
        yield from self._backlogs()

    def _ingest(self) -> Iterator[Metric]:
        feeds = {each.tracker or "": each for each in self._found.feeds}
        yield _family(
            "alerts_received_total",
            "Alerts handed to ingest.",
            ["tracker"],
            ((name, feed.totals[RECEIVED]) for name, feed in feeds.items()),
        )
        yield _family(
            "alert_outcomes_total",
            "What became of alerts, up to the last five minutes that have been counted.",
            ["tracker", "outcome"],
            ((name, outcome, feed.totals[outcome]) for name, feed in feeds.items() for outcome in OUTCOMES),
        )
        for metric, field, says in (
            ("alerts_unbalanced", "unbalanced_24h", "Alerts received in 24 hours, less their outcomes."),
            ("last_alert_timestamp_seconds", "heard_at", "When an alert was last taken."),
            ("feed_silent", "silent", "Whether the feed has been silent for longer than the tracker allows."),
            ("open_items", "open_items", "Items that are not closed."),
        ):
            yield _family(metric, says, ["tracker"], ((name, getattr(feed, field)) for name, feed in feeds.items()))

    def _processes(self) -> Iterator[Metric]:
        living, sweeps = self._found.processes, self._found.sweeps
        roles = ((role, sum(each.role == role for each in living)) for role in Pulse.Role.values)
        yield _family("processes", "Processes that are alive. A beat counts while it ticks.", ["role"], roles)
        yield _family("live_sockets", "Open websockets.", [], [(sum(each.sockets for each in living),)])
        yield _family(
            "live_lag_seconds", "The longest that a change lately waited for live views.", [], [(live_lag(living),)]
        )
        for metric, field, says in (
            ("sweep_interval_seconds", "every_seconds", "How often a sweep should run."),
            ("sweep_last_success_timestamp_seconds", "ran_at", "When a sweep last ran to its end."),
            ("sweep_last_failure_timestamp_seconds", "failed_at", "When a sweep last failed."),
        ):
            yield _family(metric, says, ["sweep"], ((each.name, getattr(each, field)) for each in sweeps))

    def _backlogs(self) -> Iterator[Metric]:
        outbox, followers = self._found.outbox, self._found.followers
        states = ((state, getattr(outbox, state)) for state in ("waiting", "retrying", "failed"))
        yield _family("outbox_deliveries", "Mails, calls and hooks that are not done.", ["state"], states)
        yield _family(
            "outbox_delay_seconds", "How long the oldest due delivery has been due.", [], [(outbox.delay_seconds,)]
        )
        yield _family(
            "follower_backlog_changes", "Changes that a follower has yet to read.", ["follower"], followers.items()
        )
