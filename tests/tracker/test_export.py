import csv
import io
from datetime import UTC, datetime

from django.db import connection
from python_calamine import CalamineWorkbook

from tests.support.cast import SYSTEM
from tests.support.engine import refused
from tests.support.rest import Caller, problem
from tests.support.surfaces import signed_in
from tracker.actions.configuration import changing
from tracker.common import clock
from tracker.common.tables import writing
from tracker.models import Grant
from tracker.queries import exports


def lines(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"))))


def test_a_view_keeps_its_filter_order_and_columns_and_text_stays_text(cast, settings):
    settings.TIME_ZONE = "Asia/Tokyo"
    with clock.unsafe_fixed_at(datetime(2026, 7, 1, 20, tzinfo=UTC)):
        zeros = cast.alert(sym="007", summary="=1+1", payload={"a": {"n": 10**18}})
        plain = cast.alert(sym="B", summary="Two\nlines", payload={"a": {"n": 1.5}})
    cast.close(cast.alert(sym="Closed"))
    client, query = signed_in(cast, "auditor"), "sort=sym&columns=sym,summary,payload.a.n,age&max_rows=-1"
    header = ["Item", "Sym", "Summary", "a.n", "Opened (Asia/Tokyo)"]

    assert lines(client.get(f"/items/export.csv?{query}").getvalue()) == [
        header,
        [str(zeros), "007", "'=1+1", str(10**18), "2026-07-02T05:00:00+09:00"],
        [str(plain), "B", "Two\nlines", "1.5", "2026-07-02T05:00:00+09:00"],
    ]
    book = CalamineWorkbook.from_filelike(io.BytesIO(client.get(f"/items/export.xlsx?{query}").getvalue()))
    at = datetime.fromisoformat("2026-07-02T05:00")
    assert book.get_sheet_by_index(0, load_merged_cells=False).to_python() == [
        header,
        [zeros, "007", "=1+1", str(10**18), at],
        [plain, "B", "Two\nlines", 1.5, at],
    ]


def test_csv_is_made_as_it_is_read_holds_no_transaction_and_ends_with_the_right(committed_cast, monkeypatch):
    cast = committed_cast
    monkeypatch.setattr(exports, "_ITEMS_AT_ONCE", 1)
    monkeypatch.setattr(writing, "_BLOCK_SIZE", 1)
    ids = [each.item for each in cast.send({"sym": "A"}, {"sym": "B"}, {"sym": "C"})]
    blocks = iter(signed_in(cast, "auditor").get("/items/export.csv?columns=sym,queue&sort=sym"))

    assert lines(next(blocks) + next(blocks))[1][1:] == ["A", "Open"]
    assert connection.connection.info.transaction_status.name == "IDLE"
    assert connection.connection.execute("SELECT FROM pg_cursors").fetchall() == []
    cast.close(ids[1])
    assert lines(next(blocks))[0][1:] == ["B", "Closed"]
    with changing(SYSTEM) as change:
        change.grant(cast.tracker, Grant.VIEW, [])
    with refused(403, "forbidden"):
        next(blocks)


def test_what_a_workbook_cannot_hold_is_refused_and_fits_a_csv(cast, monkeypatch):
    cast.send({"sym": "A", "payload": {"long": "x" * 40_000}}, {"sym": "B"})
    auditor = Caller("auditor")
    too_long = auditor.get("items/export/", kind="xlsx", columns="payload.long")
    assert (problem(too_long)[0], "32,767" in too_long.json()["detail"]) == (413, True)
    monkeypatch.setattr(writing, "MAX_ROWS", 2)
    assert problem(auditor.get("items/export/", kind="xlsx")) == (413, "too_large")
    assert len(lines(auditor.get("items/export/", columns="payload.long").getvalue())) == 3
    for bad in ({"kind": "pdf"}, {"columns": "hue"}, {"sort": "hue"}, {"hue": "red"}):
        assert problem(auditor.get("items/export/", **bad))[0] == 400
