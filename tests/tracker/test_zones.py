"""Times show, and are typed, in the user's zone. The business's own rules keep to the business zone."""

import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from django.conf import settings
from django.test import Client
from django.utils import timezone

from tests.support.cast import SYSTEM
from tests.support.engine import found
from tests.support.surfaces import signed_in
from tracker.access import Access
from tracker.actions.accounts import create_token
from tracker.actions.notifications import dispatch
from tracker.actions.preferences import choose_zone
from tracker.actions.snoozing import snooze
from tracker.actions.tallying import catch_up
from tracker.actions.watching import watch
from tracker.common import clock
from tracker.queries import notifications

LATE_EVENING = datetime(2026, 3, 2, 20, 0, tzinfo=UTC)


@pytest.fixture(autouse=True)
def _business_in_london(settings):
    settings.TIME_ZONE = "Europe/London"


@pytest.fixture
def item(cast):
    with clock.unsafe_fixed_at(LATE_EVENING):
        return cast.alert()


def test_pages_show_and_name_the_zone_that_their_reader_chose(cast, item):
    admin, analyst = signed_in(cast, "admin"), signed_in(cast, "analyst")
    answer = admin.post("/accounts/time-zone/", {"time_zone": "Asia/Kolkata", "next": "/inbox/?show=unread"})

    assert answer.url == "/inbox/?show=unread"
    for page in (f"/?item={item}", "/desk/poll/"):
        assert "2026-03-03T01:30:00+05:30" in admin.get(page).text, page
        assert "2026-03-02T20:00:00+00:00" in analyst.get(page).text, page
    for page in ("/", "/home/", "/reports/", "/limits/", "/dcr/", "/extracts/", "/admin/"):
        assert "Asia/Kolkata" in admin.get(page, follow=True).text, page
    assert "3 Mar 2026, 01:30:00" in admin.get("/admin/tracker/item/").text
    assert 'data-zone="Europe/London"' in analyst.get("/").text


def test_the_time_that_a_sender_gave_shows_in_it_too(cast):
    for sent in ("2026-03-02T15:00:00-05:00", "9999-12-31T23:00:00Z", "0001-01-01T00:00:00Z"):
        item = cast.alert(time=sent)
    choose_zone(cast.analyst, "Asia/Kolkata")

    page = signed_in(cast, "analyst").get(f"/?item={item}").text
    assert ">3 Mar 2026, 01:30:00<" in page
    assert "dated 9999-12-31T23:00:00Z" in page


def test_typed_dates_and_downloads_are_in_it_for_a_token_too(cast, item):
    catch_up()
    client = Client(headers={"Authorization": f"Bearer {create_token(SYSTEM, 'analyst', 'Test')}"})
    chosen = client.patch("/api/v1/preferences/", {"time_zone": "Asia/Kolkata"}, "application/json").json()

    assert (chosen["time_zone_in_use"], chosen["business_time_zone"]) == ("Asia/Kolkata", "Europe/London")
    assert (found(cast.analyst, q="opened:2026-03-03"), found(cast.auditor, q="opened:2026-03-03")) == ([item], [])
    sheet = client.get("/api/v1/reports/flow/sheet/?from=2026-03-02&to=2026-03-03").getvalue().decode()
    assert "2026-03-03T00:00:00+05:30,1,0,0" in sheet
    assert timezone.get_current_timezone_name() == "Europe/London"


def test_a_time_in_a_notice_and_so_in_mail_is_in_its_readers_zone(cast, item):
    choose_zone(cast.auditor, "Asia/Kolkata")
    for watcher in (cast.auditor, cast.supervisor):
        watch(watcher, item, on=True)
    until = (clock.now() + timedelta(days=2)).replace(hour=4, minute=0)
    snooze(cast.analyst, item, until=until)
    dispatch()

    texts = [notifications.page(Access(reader), 1)[0]["text"] for reader in (cast.auditor, cast.supervisor)]
    assert texts[0].endswith("09:30 IST")
    assert texts[1].endswith(("04:00 GMT", "05:00 BST"))


def test_only_a_real_zone_is_taken_and_only_our_own_page_returned_to(cast):
    client = signed_in(cast, "analyst")
    for name in ("Mars/Olympus", "../zone.tab", "localtime", "a\0b", "x" * 5000):
        assert client.post("/accounts/time-zone/", {"time_zone": name}).status_code == 400
        assert client.patch("/api/v1/preferences/", {"time_zone": name}, "application/json").status_code == 400
    assert client.post("/accounts/time-zone/", {"next": "//elsewhere.example/"}).url == "/accounts/time-zone/"


def test_ingest_never_puts_a_zone_in_force(cast, monkeypatch):
    choose_zone(cast.feed, "Asia/Kolkata")
    client = Client(headers={"Authorization": f"Bearer {create_token(SYSTEM, 'feed', 'Test')}"})
    monkeypatch.delattr(timezone, "activate")

    assert client.post("/api/v1/alerts/", {"tracker": "LateTrade", "sym": "A"}, "application/json").status_code == 201


def test_no_action_or_model_asks_for_the_current_zone():
    """It is whoever's request happens to be running, and a cut-off or schedule must not depend on that."""
    current = re.compile(r"timezone\.(localtime|localdate|make_aware|make_naive|get_current)|__date\b|__date__")
    root = Path(__file__).parents[2]
    apps = [name for name in settings.INSTALLED_APPS if (root / name).is_dir()]
    files = [file for app in apps for part in ("actions", "models") for file in (root / app / part).rglob("*.py")]

    assert len(files) > 100
    texts = {str(file.relative_to(root)): file.read_text() for file in files}
    assert [name for name, text in texts.items() if current.search(text) and "timezone.override(" not in text] == []
