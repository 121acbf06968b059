"""Keeping the reconciliation's counts, so that no page has to count a day of alerts."""

import time
from datetime import date, timedelta

from django.db import transaction

from tracker.access import Access
from tracker.common import clock, sql
from tracker.common.actor import Actor
from tracker.models.ledger import SPAN, Intake, span_of
from tracker.queries.reconciliation import days, spans

_SPANS_TOGETHER = 24
# After an upgrade, the backlog must not keep a worker from its other tasks.
_SECONDS = 4


def settle() -> None:
    """Count the spans that are over. An alert that commits later brings an intake, and so another count."""
    end = time.monotonic() + _SECONDS
    while _settle_some() and time.monotonic() < end:
        pass


@transaction.atomic
def _settle_some() -> bool:
    sql.lock(sql.Lock.ALERT_COUNTS)
    spans.avoid_compiling()
    # One statement, so that the intakes and the outcomes are those of the same transactions.
    rows = sql.run(
        f"""
        WITH unsettled AS MATERIALIZED (
            SELECT DISTINCT {spans.SPAN_OF_INTAKE} AS span FROM tracker_intake WHERE at < %s ORDER BY 1 DESC LIMIT %s
        ), taken AS (
            DELETE FROM tracker_intake WHERE at >= (SELECT min(span) FROM unsettled) AND at < %s
            RETURNING {spans.SPAN_OF_INTAKE} AS span, tracker_id, audience_id, alerts
        ), outdated AS (
            DELETE FROM tracker_alertcount
            WHERE span = ANY(ARRAY(SELECT span FROM unsettled)) AND outcome <> '{spans.RECEIVED}'
            RETURNING span, tracker_id, outcome, -alerts
        ), counted AS (
            INSERT INTO tracker_alertcount (span, tracker_id, audience_id, outcome, alerts)
            SELECT span, tracker_id, audience_id, '{spans.RECEIVED}', sum(alerts)
            FROM taken WHERE alerts > 0 GROUP BY 1, 2, 3
            UNION ALL {spans.COUNTED_AFRESH}
            RETURNING span, tracker_id, outcome, alerts
        ), summed AS (
            INSERT INTO tracker_alerttotal AS total (tracker_id, outcome, alerts)
            SELECT tracker_id, outcome, sum(alerts) FROM (TABLE counted UNION ALL TABLE outdated) changes
            WHERE outcome = '{spans.RECEIVED}' OR {spans.IS_CHECKED} GROUP BY 1, 2
            ON CONFLICT (tracker_id, outcome) DO UPDATE SET alerts = total.alerts + excluded.alerts
        )
        SELECT FROM unsettled
        """,
        current := span_of(clock.now()),
        _SPANS_TOGETHER,
        current,
    )
    return len(rows) == _SPANS_TOGETHER


def count_again(actor: Actor, day: date) -> None:
    """Have a day's outcomes counted again from what is stored now. What was received stays as it was counted."""
    Access(actor).require_administrator()
    start, end = days.start_of(day), min(days.start_of(day + timedelta(days=1)), span_of(clock.now()) + SPAN)
    Intake.objects.bulk_create(
        Intake(at=start + n * SPAN, tracker_id=0, audience_id=0, alerts=0) for n in range((end - start) // SPAN)
    )
