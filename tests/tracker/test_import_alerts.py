import io
import json
from datetime import date, datetime
from decimal import Decimal

import pytest
from django.core.management import CommandError, call_command

from tests.tracker.test_tables_workbook import workbook
from tracker.common import exactjson, sql
from tracker.common.errors import Refusal
from tracker.importing import run
from tracker.importing.source import Entry, Source
from tracker.models import Alert, Item, RejectedAlert

pytestmark = pytest.mark.usefixtures("cast")

TRADES = """\
id,Sym,Alert Key,Time,Severity,Summary,Trade,Price,Settles
1,VOD.L,k1,2026-01-05 09:30,High,Très late,00123,"1,234.50",2026-01-07
2,VOD.L,k1,2026-07-15 10:00,,Again,00124,0.1,2026-07-17
3,BP.L,,,low,,00125,,
"""


@pytest.fixture
def import_alerts(tmp_path, settings):
    """Returns what the command printed, as (standard output, standard error, whether it succeeded)."""
    settings.TIME_ZONE = "Europe/Paris"

    def command(content, *options, name="alerts.csv", tracker="LateTrade"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        out, err, succeeded = io.StringIO(), io.StringIO(), True
        try:
            call_command("import_alerts", path, *options, tracker=tracker, stdout=out, stderr=err)
        except CommandError:
            succeeded = False
        return out.getvalue().strip(), err.getvalue(), succeeded

    return command


def counts(created=0, reissued=0, resent=0, rejected=0):
    return f"{created} created, {reissued} reissued, 0 reopened, {resent} resent, {rejected} rejected"


def stored():
    bodies = Alert.objects.filter(tracker__name="LateTrade").order_by("id").values_list("body", flat=True)
    return [exactjson.loads(body) for body in bodies]


def test_columns_become_fields_and_a_typed_payload(import_alerts):
    assert import_alerts(TRADES) == (counts(created=2, reissued=1), "", True)
    first, second, third = stored()
    assert first | {"id": None} == {
        "id": None,
        "sym": "VOD.L",
        "alertkey": "k1",
        "time": "2026-01-05T09:30:00+01:00",
        "severity": "high",
        "summary": "Très late",
        "payload": {"id": 1, "Trade": "00123", "Price": Decimal("1234.5"), "Settles": "2026-01-07"},
    }
    assert (second["time"], second["severity"]) == ("2026-07-15T10:00:00+02:00", "medium")
    assert third["payload"] == {"id": 3, "Trade": "00125"}


def test_the_same_table_adds_nothing_however_it_is_saved(import_alerts):
    import_alerts(TRADES)
    continental = (
        "Late trades\r\n\r\nID;SYM;ALERT KEY;TIME;SEVERITY;SUMMARY;TRADE;PRICE;SETTLES\r\n"
        "1;VOD.L;k1;05.01.2026 09:30;High;Très late;00123;1.234,5;07.01.2026\r\n"
        "2;VOD.L;k1;15.07.2026 10:00;;Again;00124;0,10;17.07.2026\r\n"
        "3;BP.L;;;low;;00125;;\r\n"
    )
    january, july = datetime.fromisoformat("2026-01-05T09:30"), datetime.fromisoformat("2026-07-15T10:00")
    sheet = {
        "A1": TRADES.splitlines()[0].split(","),
        "A2": [1, "VOD.L", "k1", january, "High", "Très late", "00123", 1234.5, date(2026, 1, 7)],
        "A3": [2, "VOD.L", "k1", july, None, "Again", "00124", 0.1, date(2026, 7, 17)],
        "A4": [3, "BP.L", None, None, "low", None, "00125"],
    }
    skipped = 'Skipped: Row 1, above the header: "Late trades"\n'
    assert import_alerts(continental.encode("cp1252")) == (counts(resent=3), skipped, True)
    assert import_alerts(workbook(Trades=sheet), name="alerts.xlsx") == (counts(resent=3), "", True)


@pytest.mark.parametrize(("header", "row"), [("id,sym\n", "%d,%s\n"), ("", '{"id": %d, "sym": "%s"}\n')])
def test_an_id_is_the_senders_only_when_mapped(import_alerts, header, row):
    def file(*syms):
        return header + "".join(row % pair for pair in enumerate(syms, 1))

    import_alerts(file("A"))
    assert import_alerts(file("B"))[0] == counts(created=1)
    import_alerts(file("C"), "--map", "id=ID")
    assert import_alerts(file("C", "D"), "--map", "id=ID")[0] == counts(created=1, resent=1)
    assert [alert["payload"] for alert in stored()] == [{"id": 1}, {"id": 1}, {}, {}]


def test_identical_rows_are_separate_alerts(import_alerts):
    assert import_alerts("sym\nA\nA\n")[0] == counts(created=1, reissued=1)


def test_a_mapped_column_displaces_the_one_named_like_the_field(import_alerts):
    import_alerts("actionTracker,sym,Ticker,v\nLateTrade,x,007,1.10\n", "--map=sym=ticker", "--text=V", tracker=None)
    assert [(alert["sym"], alert["payload"]) for alert in stored()] == [("007", {"sym": "x", "v": "1.10"})]


def test_bad_rows_are_named_and_kept_and_cost_no_others(import_alerts):
    out, err, succeeded = import_alerts("sym,time,severity\nA,soon,low\nB,,x,y\nC,,dire\n,,low\nE,,low\n")
    assert (out, succeeded) == (counts(created=1, rejected=4), False)
    causes = [
        'Row 2 rejected: The time "soon"',
        "Row 3 rejected: It has 4",
        "Row 4 rejected: severity",
        "Row 5 rejected: An alert needs a sym",
    ]
    assert [line[: len(cause)] for line, cause in zip(err.splitlines(), causes, strict=True)] == causes
    assert RejectedAlert.objects.count() == 4
    assert [alert["sym"] for alert in stored()] == ["E"]


def test_one_column_can_be_the_time_and_a_text_field(import_alerts):
    import_alerts("sym,day\nA,31/01/2026\n", "--map=time=day", "--map=alertkey=day")
    assert [(alert["alertkey"], alert["time"]) for alert in stored()] == [("31/01/2026", "2026-01-31T00:00:00+01:00")]


def test_a_time_of_day_can_be_left_to_the_payload(import_alerts):
    import_alerts("sym,Time\nA,09:30\n", "--text=time")
    assert [(alert["time"], alert["payload"]) for alert in stored()] == [(None, {"Time": "09:30"})]


@pytest.mark.parametrize("batch_size", [1, 3, 100])
def test_a_dry_run_counts_across_batches_and_stores_nothing(import_alerts, cast, monkeypatch, batch_size):
    monkeypatch.setattr(run, "BATCH_SIZE", batch_size)
    cast.tracker.persist_reissues = True
    cast.tracker.save()
    cast.close(cast.alert(sym="Closed", id="0"))
    before = list(Item.objects.values()), Alert.objects.count()
    text = "sym,ref\nA,1\nA,2\nB,1\n,3\nB,3\nClosed,4\nC,0\nClosed,5\nA,1\nA,6,7\nC,8\nA,9\n"
    expected = "3 created, 3 reissued, 1 reopened, 3 resent, 2 rejected"

    out, causes, succeeded = import_alerts(text, "--map=id=ref", "--dry-run")
    assert (out, succeeded) == (f"Dry run, nothing stored: {expected}", False)
    assert (list(Item.objects.values()), Alert.objects.count()) == before
    assert not RejectedAlert.objects.exists()
    assert import_alerts(text, "--map=id=ref") == (expected, causes, False)


def test_a_dry_run_holds_no_lock_between_batches(cast, monkeypatch):
    def advisory_locks():
        return sql.run("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()")

    monkeypatch.setattr(run, "BATCH_SIZE", 1)
    before = advisory_locks()
    source = Source(2, [Entry("Row", b'{"tracker": "LateTrade", "sym": "A"}')] * 2)
    seen = [(outcome.name, advisory_locks()) for outcome in run.raise_alerts(cast.feed, source, dry_run=True)]
    assert seen == [("created", before), ("reissued", before)]


def test_a_terminal_shows_progress(import_alerts, monkeypatch):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr("sys.stderr", terminal)
    import_alerts(TRADES)
    assert "0/3 [" in terminal.getvalue()


def test_an_inactive_tracker_refuses_the_file(import_alerts, cast):
    cast.tracker.active = False
    cast.tracker.save()
    with pytest.raises(Refusal, match="LateTrade is inactive"):
        import_alerts(TRADES)
    assert not RejectedAlert.objects.exists()


@pytest.mark.parametrize(
    ("options", "cause"),
    [(["--map=id=rf"], 'no key "rf". The keys are "sym", "ref"'), (["--map=id=ref", "--map=id=sym"], "twice")],
)
def test_a_wrong_mapping_is_refused(import_alerts, options, cause):
    with pytest.raises(Refusal, match=cause):
        import_alerts('{"sym": "A", "ref": 1}', *options)


@pytest.mark.parametrize(
    ("text", "tracker", "cause"),
    [
        ("sym,qty\nA,1.500\n", "LateTrade", "Use --decimal point or --decimal comma"),
        ("sym,time\nA,01/02/2026\n", "LateTrade", "Use --dates day-first"),
        ("ticker\nA\n", "LateTrade", '--map sym=COLUMN. The columns are "ticker"'),
        ('{"alerts": [{"sym": "A"}]}', "LateTrade", '--map sym=KEY. The keys are "alerts"'),
        ("sym,time\nA,09:30\n", "LateTrade", 'holds no dates: it begins with "09:30"'),
        ("sym\nA\n", None, "Give --tracker NAME"),
        ("sym\nA\n", "LateTrades", "LateTrades"),
    ],
)
def test_a_refused_file_stores_nothing(import_alerts, text, tracker, cause):
    with pytest.raises(Refusal, match=cause):
        import_alerts(text, tracker=tracker)
    assert not Item.objects.exists()


def test_options_settle_what_the_cells_do_not(import_alerts):
    import_alerts("sym,time,qty\nA,01/02/2026,1.500\n", "--dates=month-first", "--decimal=comma")
    assert [(alert["time"], alert["payload"]) for alert in stored()] == [("2026-01-02T00:00:00+01:00", {"qty": 1500})]


def test_json_keeps_exact_numbers_and_gathers_other_keys(import_alerts):
    text = '{"sym": "A", "time": "2026-01-05T09:30", "payload": {"px": 0.10}, "desk": "X"}'
    assert import_alerts(text, name="one.json")[0] == counts(created=1)
    (alert,) = stored()
    assert alert["time"] == "2026-01-05T09:30:00+01:00"
    assert exactjson.dumps(alert["payload"]) == '{"px":0.10,"desk":"X"}'


def test_the_same_objects_add_nothing_as_a_list_or_as_lines(import_alerts):
    alerts = [{"sym": "A", "summary": "é"}, {"sym": "B"}]
    assert import_alerts(json.dumps(alerts, indent=2), name="list.json")[0] == counts(created=2)
    lines = "\r\n\r\n".join(json.dumps(alert, ensure_ascii=False) for alert in alerts)
    assert import_alerts(lines.encode("utf-16"), name="lines.txt")[0] == counts(resent=2)


@pytest.mark.parametrize(
    "bad",
    [
        b'{"sym": "X", "px": NaN}',
        b'{"sym": "\xe9"}',
        b"[7]",
        b'{"sym": "X", "px": 1, "payload": {"px": 2}}',
        b'{"sym": "X", "deep": ' + b"[" * 900 + b"]" * 900 + b"}",
    ],
    ids=["NaN", "not UTF-8", "no object", "two values", "too deep"],
)
def test_one_bad_object_costs_no_others(import_alerts, bad):
    out, err, _ = import_alerts(bad + b'\n{"sym": "A"}\n', name="alerts.jsonl")
    assert (out, err[:16]) == (counts(created=1, rejected=1), "Line 1 rejected:")
    out, err, _ = import_alerts(b"[" + bad + b', {"sym": "B"}]', name="alerts.json")
    assert (out, err[:17]) == (counts(created=1, rejected=1), "Alert 1 rejected:")
    assert [bytes(raw) for raw in RejectedAlert.objects.values_list("raw", flat=True)] == [bad, bad]
