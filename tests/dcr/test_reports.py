"""Counts by stage and age, turnaround and reasons by country, and the export."""

import csv
import io
from datetime import UTC, datetime, timedelta

import pytest

from dcr.queries import reports
from tests.support.dcr_pages import client_of, words
from tracker.common import clock
from tracker.common.tables import read_table

START = datetime(2026, 3, 2, 12, tzinfo=UTC)
DAY = 86_400


@pytest.fixture
def get(office):
    client = client_of("reader")
    return lambda route: client.get(f"/api/v1/dcrs/{route}")


def on(day):
    return clock.unsafe_fixed_at(START + timedelta(day))


def test_open_requests_are_counted_once_each_by_stage_and_age(office, get):
    for age in (0, 0.99, 1, 3, 6.99, 7, 14, 400):
        with on(-age):
            last = office.ask()
    office.move("steward", last, "Propose rejection")
    office.answer(office.ask(), "VAS_FOUND")
    with on(0):
        sent, proposed = get("stages/").json()["results"]
    assert (sent["stage"], sent["open"]) == ("submitted", 7)
    assert sent["ages"] == {"0d": 2, "1d": 1, "3d": 2, "7d": 1, "14d": 1}
    assert (proposed["queue"], proposed["open"], proposed["ages"]["14d"]) == ("Rejection proposed", 1, 1)


def test_turnaround_and_reasons_are_by_country_and_leave_withdrawals_out(office, get):
    answers = [("CA", 1, "VAS_FOUND"), ("CA", 2, "VAS_NOT_FOUND"), ("CA", 12, "VAS_FOUND"), ("US", 4, "VAS_NOT_FOUND")]
    for country, days, status in answers:
        with on(0):
            pk = office.ask(country=country)
        with on(days):
            office.answer(pk, status)
    with on(0):
        withdrawn, refused, _ = office.ask(), office.ask(country="US"), office.ask(country="DE")
    with on(6):
        office.by_hand(withdrawn, "withdrawal")
        office.by_hand(refused, "rejection")

    report = get("report/").json()
    canada, germany, states = report["results"]
    assert canada == {
        "country": "CA",
        "approved": 2,
        "rejected": 1,
        "withdrawn": 1,
        "open": 0,
        "oldest_open_at": None,
        "median_seconds": 2 * DAY,
        "p90_seconds": 10 * DAY,
        "reasons": {"VAS_NOT_FOUND": 1},
    }
    assert (germany["open"], germany["median_seconds"]) == (1, None)
    assert (states["median_seconds"], states["rejected"]) == (5 * DAY, 2)
    assert report["total"]["median_seconds"] == 4 * DAY
    assert list(report["total"]["reasons"].items()) == [("VAS_NOT_FOUND", 2), ("Rejected by stewards", 1)]
    assert "CA 2 1 33% 1 2.0 days 10.0 days" in words(client_of("reader").get("/dcr/report/"))

    within = get("report/?closed_from=2026-03-04&closed_to=2026-03-06").json()["total"]
    assert (within["approved"], within["rejected"], within["open"]) == (0, 2, 1)
    assert get("report/?closed_from=03/04/2026").json()["code"] == "invalid_filter"


def test_the_export_has_a_row_for_each_change_that_matches_and_keeps_text_as_text(office, get, doctor, monkeypatch):
    pk = office.ask(doctor, LastName="=1+1", PostalCode="02115")
    office.ask(country="US")
    rows = list(csv.DictReader(io.StringIO(get("export/csv/?country=CA").getvalue().decode("utf-8-sig"))))
    assert [[row[name] for name in ("request", "stage", "attribute", "old", "new")] for row in rows] == [
        [str(pk), "submitted", "LastName", "Silva", "'=1+1"],
        [str(pk), "submitted", "PostalCode", "", "02115"],
    ]
    sheet = read_table(get("export/xlsx/").getvalue())
    assert sheet.column("new").texts() == ["Roy", "=1+1", "02115"]
    assert get("export/pdf/").status_code == 400
    monkeypatch.setitem(reports.MOST_EXPORTED, "xlsx", 1)
    assert get("export/xlsx/").status_code == 413
