from datetime import time, timedelta

import pytest

from extracts.actions import watching
from extracts.models import Heartbeat, InventoryRow, Schedule
from extracts.odata.reading import Reader
from tests.support.extracts_books import ask, contract, extract, load, lot
from tests.support.extracts_snapshots import DAY, make_entity
from tests.support.rest import Caller, read
from tests.support.surfaces import signed_in
from tracker.common import clock


def checks(username="auditor"):
    return read(Caller(username).get("extract-status/"))["checks"]


def not_ok(username="auditor"):
    return {each["name"]: each["findings"][0]["text"] for each in checks(username) if each["state"] != "ok"}


def beat():
    for part in Heartbeat.Part:
        watching.beat(part)


@pytest.fixture
def well(br):
    Schedule.objects.create(name="A", cron="0 6 * * *", next_run_at=clock.now() + timedelta(days=30)).entities.add(br)
    load([contract()], [lot()]), extract(), beat()
    return br


def test_all_six_steps_are_ok_when_all_is_well_with_the_entities_that_one_sees(cast, well):
    make_entity("RG", view=()), extract("RG")
    names = ["Schedule", "Listener", "Last trigger", "Requests", "Database", "OData"]
    assert [(each["name"], each["state"]) for each in checks()] == [(name, "ok") for name in names]
    assert signed_in(cast, "auditor").get("/extracts/status/").content.count(b">OK<") == 6
    assert read(Caller("analyst").get("extract-status/"))["state"] == "failing"


def test_nothing_is_ok_merely_because_it_has_never_happened(br):
    assert not_ok() == {
        "Schedule": "The scheduler has never run.",
        "Listener": "The listener has never run.",
        "Last trigger": "It has never been triggered.",
        "Requests": "No request has been made.",
        "Database": "It has no trading data yet.",
    }


def test_a_stopped_worker_and_a_stuck_request_show_without_the_worker(well):
    ask()
    with clock.unsafe_fixed_at(clock.now() + timedelta(minutes=16)):
        assert not_ok() == {
            "Schedule": "The scheduler has gone silent.",
            "Listener": "The listener has gone silent.",
            "Requests": f"The run for {DAY} is stuck at Start.",
        }


def test_an_overdue_schedule_fails_though_the_scheduler_runs(well):
    Schedule.objects.update(next_run_at=clock.now() - timedelta(minutes=2))
    assert not_ok()["Schedule"].startswith("A run is overdue")


def test_a_schedule_that_is_switched_off_fails_but_an_entity_need_not_have_one(well):
    Schedule.objects.update(active=False, next_run_at=None)
    assert not_ok() == {"Schedule": "Its schedules are all switched off."}
    Schedule.objects.all().delete()
    assert not_ok() == {}


def test_a_failed_run_shows_until_it_is_mended_though_another_date_succeeds(br):
    extract(), load([contract()]), extract(day=DAY - timedelta(days=1))
    assert "No trading data has ever been loaded" in not_ok()["Requests"]
    extract()
    assert "Requests" not in not_ok()


def test_late_data_shows_at_once(well):
    well.data_due = time(0)
    well.save()
    next_wednesday = clock.now() + timedelta(days=9 - clock.now().weekday())
    with clock.unsafe_fixed_at(next_wednesday):
        assert not_ok()["Database"].startswith("Today's data was due by 00:00 (")


def test_lost_rows_show_in_the_database_and_in_odata(well):
    InventoryRow.objects.all().delete()
    assert not_ok() == {
        "Database": f"The snapshot for {DAY} has lost rows.",
        "OData": "Inventory should have rows, and gave none.",
    }


def test_a_fault_in_the_service_is_an_odata_error_which_the_status_finds(cast, well, monkeypatch):
    monkeypatch.setattr(Reader, "rows", lambda *args, **kwargs: 1 / 0)
    answer = signed_in(cast, "auditor").get("/odata/Inventory")
    assert (answer.status_code, answer.json()["error"]["code"], answer["OData-Version"]) == (500, "server_error", "4.0")
    assert not_ok()["OData"].startswith("Inventory answered 500")
