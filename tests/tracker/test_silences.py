from datetime import UTC, datetime, timedelta

import pytest

from tests.support.cast import SYSTEM
from tests.support.engine import configure, kinds
from tests.support.evidence import findings
from tests.support.rules import hours_later
from tests.support.surfaces import signed_in
from tracker.actions.silences import watch_feeds
from tracker.actions.transitions import make_transition
from tracker.common import clock
from tracker.common.errors import Invalid
from tracker.configfile import apply_files, export
from tracker.models import Calendar, Item, Tracker

HOUR = timedelta(hours=1)


def silences():
    """Whether each item is open, after a sweep."""
    watch_feeds(SYSTEM)
    return {item.pk: item.closed_at is None for item in Item.objects.filter(alertkey="silent").order_by("pk")}


def test_each_silence_raises_one_item_which_closes_when_alerts_return(cast):
    configure(cast.tracker, max_silence=2 * HOUR)
    cast.alert(id="a")
    with hours_later(1):
        assert silences() == {}
        cast.send({"severity": "odd"})
    with hours_later(2.5):
        (first,) = silences()
        assert silences() == {first: True}
        assert b"Late trades is silent" in signed_in(cast, "analyst").get("/reconciliation/").content
        cast.alert(id="a")
        assert silences() == {first: False}
    assert kinds(first) == ["created", "noted", "transitioned"]
    with hours_later(5):
        _, second = silences()
        make_transition(cast.admin, second, "Close")
        assert silences() == {first: False, second: False}
    assert findings() == []


def test_a_feed_that_never_began_is_silent_until_it_is_no_longer_watched(cast):
    configure(cast.tracker, max_silence=HOUR)
    assert silences() == {}
    with hours_later(2):
        assert [*silences().values()] == [True]
        configure(cast.tracker, active=False)
        assert [*silences().values()] == [False]


def test_only_business_hours_count_as_silence(cast):
    calendar = Calendar.objects.create(name="Desk", time_zone="UTC", opens="09:00", closes="17:00")
    configure(cast.tracker, max_silence=2 * HOUR, silence_calendar=calendar)
    with clock.unsafe_fixed_at(datetime(2026, 3, 6, 16, tzinfo=UTC)):
        cast.alert()
    for minute, raised in (((9, 59), 0), ((10, 1), 1)):
        with clock.unsafe_fixed_at(datetime(2026, 3, 9, *minute, tzinfo=UTC)):
            assert len(silences()) == raised


def test_a_silence_that_means_nothing_is_refused(cast):
    calendar = Calendar.objects.create(name="Desk")
    for name, values, saying in (
        ("LateTrade", {"max_silence": timedelta(0)}, "more than zero"),
        ("LateTrade", {"silence_calendar": calendar}, "applies only"),
        ("System", {"max_silence": HOUR}, "no feed"),
    ):
        with pytest.raises(Invalid, match=saying):
            configure(Tracker.objects.get(name=name), **values)


def test_a_file_sets_the_silence_and_an_export_holds_it(cast, tmp_path):
    Calendar.objects.create(name="London")
    (file := tmp_path / "feed.yaml").write_text(
        "trackers: [{name: LateTrade, max_silence: 30m, silence_calendar: London}]"
    )
    apply_files(SYSTEM, [file])
    tracker = Tracker.objects.get(name="LateTrade")
    assert (tracker.max_silence, tracker.silence_calendar.name) == (HOUR / 2, "London")
    assert "max_silence: 30m" in export(SYSTEM)
