"""A suppression that holds some alerts, a maintenance window to come, and a snoozed item."""

from datetime import timedelta
from random import Random

from django.contrib.auth.models import User

from tracker.actions.ingest import ingest
from tracker.actions.rules import save_suppression
from tracker.actions.snoozing import snooze
from tracker.common import clock, exactjson
from tracker.common.actor import Actor
from tracker.demo import alerts


def fill() -> None:
    supervisor, analyst, feed = (
        Actor.of(User.objects.get(username=name)) for name in ("supervisor", "analyst", "feed")
    )
    now, dice = clock.now(), Random(1)
    save_suppression(
        supervisor,
        None,
        tracker="StalePrice",
        name="Backup source in Europe",
        condition="key:backup and not sym:*.L and severity<=low",
        reason="The backup source is being moved, and pauses often. The primary one is unaffected.",
        ends_at=now + timedelta(days=7),
    )
    start = (now + timedelta(days=2)).replace(minute=0, second=0, microsecond=0)
    save_suppression(
        supervisor,
        None,
        tracker="LateTrade",
        kind="maintenance",
        name="Xetra gateway upgrade",
        condition="payload.venue:XETR",
        reason="Test trades are replayed through the new gateway.",
        starts_at=start,
        ends_at=start + timedelta(hours=4),
    )
    made = (alerts.any_alert(dice) for _ in range(150))
    pauses = [each for each in made if each["alertkey"] == "backup" and each["severity"] != "medium"]
    sent = [alerts.late_trade_of(dice, alerts.DESKS[0]), *(each for each in pauses if not each["sym"].endswith(".L"))]
    first, *_ = ingest(feed, list(map(exactjson.encode, sent)))
    assert first.item
    snooze(analyst, first.item, until=now + timedelta(hours=3), until_alert=True)
