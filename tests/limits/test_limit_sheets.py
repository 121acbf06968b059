import io
from datetime import timedelta
from decimal import Decimal

import pytest
import xlsxwriter

from limits import sheets
from limits.actions.uploading import upload_limits
from limits.models import Proposal
from limits.queries.limits import download
from tests.support.limits_definitions import approve, make_limit
from tracker.common.errors import Invalid, TooLarge
from tracker.common.schedules import today
from tracker.public.items import Access

HEADER = "action,server,cube,name,measure,scope,kpi_type,value,upper_value,start_date,end_date,polling\n"


def upload(risk, rows, header=HEADER, **options):
    return upload_limits(risk.manager, (header + rows).encode(), **options)


def test_one_sheet_creates_changes_retires_and_raises_and_each_row_needs_approval(risk):
    for name in "Changed", "Retired", "Raised", "Same":
        make_limit(risk.cube, name=name, end_date="2090-01-01")
    rows = f""",Risk,Positions,New,Exposure,,Not Between,(5),"1,000.5",2026-01-01,,EOD
        ,Risk,Positions,Changed,,,,200,,,-,
        retire,Risk,Positions,Retired,,,,,,,,
        Increase,Risk,Positions,Raised,Exposure,Desk=*,Greater Than,300,,2020-01-01,{today() + timedelta(days=2)},EOD
        ,Risk,Positions,Same,,,,100,,,,"""
    done = upload(risk, rows)
    assert ([each.kind for each in done.proposals], done.unchanged) == (["create", "change", "retire", "increase"], [6])
    assert upload(risk, rows).proposals == []
    new, changed, retired, raised = (approve(risk.approver, each).terms for each in done.proposals)
    assert new.values == (-5, Decimal("1000.5"))
    assert (changed.values, changed.scope, changed.end_date) == ((200,), "Desk=*", None)
    assert retired.retired
    assert raised.increases[0].start_date == today()
    assert (raised.values, raised.rule_on(today()).values) == ((100,), (300,))


def test_a_sheet_may_have_a_title_semicolons_decimal_commas_and_other_headings(risk):
    header = "Limits for 2026\n\nServer Name;Cube Name;Name;Measure;KPI Type;Limit Value;Warning Threshold;Limit Ccy;"
    header += "Start Date;Polling Frequency;Owner\n"
    rows = "Risk;Positions;Öl;Exposure;less than;1.234,50;92,5 %;eur;31.01.2026;on demand;Ann\n"
    done = upload(risk, rows, header)
    after = done.proposals[0].after
    assert [after[name] for name in ("name", "values", "warning_threshold", "currency", "start_date")] == [
        *("Öl", ["1234.5"], "92.5", "EUR", "2026-01-31")
    ]
    assert "Limits for 2026" in done.skipped[0]
    assert '"Owner"' in done.skipped[1]


def test_bad_rows_are_all_named_and_nothing_is_proposed(risk):
    make_limit(risk.cube, name="Old")
    rows = """,Risk,Positions,Good,Exposure,,Greater Than,1,,2026-01-01,,EOD
        ,Risk,Positions,Good,Exposure,,Greater Than,2,,2026-02-01,,EOD
        ,Risk,Positions,Odd,VaR,,Greater Than,1,,2026-01-01,,EOD
        ,Risk,Other,Hidden,Exposure,,Greater Than,1,,2026-01-01,,EOD
        retire,Risk,Positions,Absent,,,,,,,,
        ,Risk,Positions,Old,,,,5,,,,
        ,Risk,Positions,Old,,,,6,,,,
        delete,Risk,Positions,Old,,,,,,,,"""
    with pytest.raises(Invalid) as refused:
        upload(risk, rows)
    causes = {3: "overlap", 4: "no measure", 5: "no cube", 6: "no limit", 8: "same limit", 9: "action is"}
    for fault, (row, cause) in zip(refused.value.faults, causes.items(), strict=True):
        assert fault.startswith(f"Row {row}:")
        assert cause in fault
    assert not Proposal.objects.exists()


def test_a_misspelt_column_an_ambiguous_number_and_too_many_rows_are_refused(risk, monkeypatch):
    make_limit(risk.cube, name="Old")
    with pytest.raises(Invalid, match='"scop" is no column'):
        upload(risk, "Risk,Positions,Old,Desk=A", "server,cube,name,scop\n")
    row = ",Risk,Positions,Old,,,,1.234,,,,\n"
    with pytest.raises(Invalid, match="ambiguous"):
        upload(risk, row)
    assert upload(risk, row, decimal_mark="comma").proposals[0].after["values"] == ["1234"]
    monkeypatch.setattr(sheets, "MAX_ROWS", 1)
    with pytest.raises(TooLarge):
        upload(risk, row * 2)


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_a_download_uploads_as_no_change(risk, kind):
    make_limit(risk.cube, name="=Sum", limit_id="007", absolute=True, warning_threshold="92.5", description="a\nb")
    band = {"kpi_type": "Between", "values": ["-1", "12345678901234567890.01"], "warning_values": ["-2", "1e20"]}
    make_limit(risk.cube, scope="", polling="Intraday", rate="*/5 * * * * *", end_date="2040-02-03", **band)
    done = upload_limits(risk.manager, b"".join(download(Access(risk.manager), kind, {}).streaming_content))
    assert (done.proposals, done.unchanged) == ([], [2, 3])


def test_a_threshold_may_be_a_workbooks_percentage(risk):
    make_limit(risk.cube)
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Server", "Cube", "Name", "Warning threshold"])
        sheet.write_row(1, 0, ["Risk", "Positions", "Desk limit", 0.875], book.add_format({"num_format": "0.0%"}))

    assert upload_limits(risk.manager, file.getvalue()).proposals[0].after["warning_threshold"] == "87.5"
