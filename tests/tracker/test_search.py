# ruff: noqa: RUF001
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from importlib import import_module
from zoneinfo import ZoneInfo

from tests.support.engine import configure, found, refused
from tests.support.rest import Caller, problem, read
from tracker import catalog
from tracker.access import Access
from tracker.actions.assignment import assign
from tracker.actions.comments import add_comment, delete_comment
from tracker.actions.editing import edit_payload
from tracker.actions.ingest.alert import Content
from tracker.actions.transitions import make_transition
from tracker.common import clock, sql, words
from tracker.models import Item, ItemWords, Resolution
from tracker.queries import lists, patience, scanning, search
from tracker.queries.filters import ItemFilter
from tracker.queries.search import rules


def items(cast, *alerts):
    return [each.item for each in cast.send(*({"alertkey": f"k{n}", **alert} for n, alert in enumerate(alerts)))]


def expect(cast, table):
    assert {q: found(cast.analyst, q=q) for q in table} == {q: sorted(ids)[::-1] for q, ids in table.items()}


def test_words_are_found_in_any_case_and_script(cast):
    typed_for = {
        "Société Générale": ["societe generale", "SOCIÉTÉ", "socie\u0301te\u0301"],
        "Hauptstraße": ["HAUPTSTRASSE", "hauptstraẞe"],
        "İstanbul IŞIK": ["istanbul", "ışık", "isik"],
        "Ørsted Łódź": ["orsted", "lodz"],
        "ΟΔΌΣ Αθήνας": ["οδος", "ΑΘΗΝΑΣ"],
        "Сбербанк отчёт": ["СБЕРБАНК", "отчет", "сбер"],
        "किताब देर से": ["किताब"],
        "कातिब": ["कातिब"],
        "東京証券取引所で遅延": ["証券", "取引所", "遅延", "東"],
        "券証ﾃﾞｰﾀ": ["データ"],
        "การซื้อขายล่าช้า": ["ซื้อขาย", "ล่าช้า"],
        "삼성전자의 거래": ["삼성전자"],
        "مُحَمَّد": ["محمد"],
        "ＳＯＮＹ６７５８株": ["sony6758", "Ｓｏｎｙ６７５８"],
    }
    ids = items(cast, *({"summary": text, "payload": {"name": text}} for text in typed_for))
    expect(cast, {q: [pk] for pk, typed in zip(ids, typed_for.values(), strict=True) for q in typed})
    expect(cast, {f'payload.name:"{text.upper()}"': [pk] for pk, text in zip(ids, typed_for, strict=True)})
    expect(cast, {"payload.name:societe*": ids[:1], "payload.name:*証券*": [ids[8]], "ซี้อ": []})
    expect(cast, {"payload.name==محمد": [ids[12]], "payload.name<>محمد": ids[:12] + ids[13:]})


def test_a_code_finds_itself_and_not_its_parts(cast):
    exact, apart, longer, prose = items(
        cast,
        {"sym": "VOD.L", "payload": {"order": "ORD-2291"}},
        {"sym": "VOD", "alertkey": "L", "payload": {"type": "ORD", "quantity": 2291}},
        {"sym": "VOD.LN", "alertkey": "ORD-22910"},
        {"sym": "BP.L", "summary": "Amended (ord-2291), as for vod.l; see http://wiki/late at 12:30"},
    )
    cast.close(prose)
    expect(
        cast,
        {
            "VOD.L": [exact, prose],
            "ORD-2291": [exact, prose],
            "ORD 2291": [exact, apart, prose],
            "ORD-229*": [exact, longer, prose],
            "sym:vod.l": [exact],
            "sym:VOD*": [exact, apart, longer],
            "sym:V_D": [],
            "key:ord-22910": [longer],
            f"#{apart}": [apart],
            "amen": [prose],
            '"amen"': [],
            "amen vod": [],
            '"as for"': [prose],
            '"for as"': [],
            "12:30": [prose],
            "http://wiki/late": [prose],
            "(amended": [prose],
            '"amended': [prose],
            "summary:vod.l": [prose],
            "amended\0\ud800": [prose],
        },
    )


def test_late_words_are_found_and_a_deleted_comment_is_not(cast):
    orders = [f"ORD-{n}" for n in range(20_000)]
    long, endless = items(cast, {"payload": {"orders": orders}}, {"payload": {"a": "ab " * 110_000, "z": "last"}})
    for n in range(4):
        add_comment(cast.analyst, long, " ".join(f"w{n}x{each}" for each in range(4000)))
    kept, gone = (add_comment(cast.analyst, long, text) for text in ("Phoned the broker", "The broker lied"))
    expect(cast, {"ORD-19999": [long], "w3x3999": [long], 'comment:"broker lied"': [long], "comment:ord": []})
    expect(cast, {"payload.z:last": [endless], "last": [], "comment:*": [long]})
    delete_comment(cast.admin, long, gone.seq)
    expect(cast, {"lied": [], '"the broker"': [kept.item_id], "ORD-19999": [long]})


def test_the_index_takes_an_item_that_is_full_of_everything(cast):
    wide = "\ufdfa"
    (pk,) = items(cast, {"alertkey": wide * 4096, "summary": wide * 10_000, "payload": {"a": wide * 300_000}})
    for n in range(3):
        add_comment(cast.analyst, pk, f"{n} " + wide * (5000 if n == 0 else 49_000))
        edit_payload(cast.analyst, pk, {"b": f"{n} " + wide * (1400 if n == 0 else 49_000)})
    delete_comment(cast.admin, pk, add_comment(cast.analyst, pk, "more").seq)
    expect(cast, {"vod.l": [pk]})


def test_a_reissue_is_found_by_its_latest_data_however_many_came_before(cast):
    configure(cast.tracker, use_reissue_data=True)
    for n in range(12):
        pk = cast.alert(summary=f"Try {n}", payload={"orders": [f"ORD-{n}-{each}" for each in range(90)]})
    expect(cast, {"ORD-0-5": [pk], "ORD-11-89": [pk], 'summary:"try 11"': [pk], 'summary:"try 0"': []})
    assert len(ItemWords.objects.get(pk=pk).earlier) < 2 * words.EARLIER_BYTES


def test_payload_conditions(cast):
    big, text, nested, bare = everything = items(
        cast,
        {"payload": {"n": 9007199254740993, "px": Decimal("0.30"), "lot": Decimal("1.2E+4"), "ok": True}},
        {"payload": {"n": "12.50", "px": "dear", "code": "007", "trade date": "2026-02-01", "a.b": "dot"}},
        {"payload": {"a": {"b": 5}, "legs": [{"ref": "X-1"}, {"ref": "X-2"}], "n": None, "rate": "5%"}},
        {},
    )
    expect(
        cast,
        {
            "payload.n:9007199254740993": [big],
            "payload.n:9007199254740992": [],
            "payload.n > 9007199254740992": [big],
            "payload.px=0.3": [big],
            "payload.px<0.30000000000000000001": [big],
            "payload.lot:12000": [big],
            "payload.n:12.5": [text],
            "payload.code:7": [],
            "payload.code:007": [text],
            "payload.ok:true": [big],
            'payload."trade date">=2026-01-31': [text],
            'payload."a.b":dot': [text],
            "payload.a.b>=5": [nested],
            "payload.legs.ref:x-2": [nested],
            "payload.legs.0.ref:x-2": [],
            "payload.legs.1.ref:x-2": [nested],
            "payload.rate:5%": [nested],
            "payload.rate:%": [],
            "payload.n:*": [big, text],
            "not payload.n>100": [text, nested, bare],
            "payload.px!=dear": [big, nested, bare],
            "payload.n>1 or not payload.n>1": everything,
        },
    )
    edit_payload(cast.analyst, big, {"n": None, "px": 7})
    expect(cast, {"payload.n:*": [text], "payload.px:7": [big], "payload.px:0.3": []})


def test_fields_and_flags(cast):
    new, closed, grouped = items(cast, {"severity": "low"}, {"severity": "critical"}, {})
    cast.alert(alertkey="k0", severity="low")
    configure(Resolution.objects.get(name="Resolved"), false_alarm=True)
    cast.close(closed)
    assign(cast.supervisor, grouped, user="supervisor")
    Item.objects.filter(pk=new).update(tags=["fx"], overdue=True)
    expect(
        cast,
        {
            "severity>=medium": [closed, grouped],
            "SEVERITY: Low": [new],
            'tracker:"late trades" queue:open': [new, grouped],
            "is:closed": [closed],
            "state:open and not is:overdue": [grouped],
            "is:mine": [closed],
            "assignee:nobody": [new],
            "not assignee:super*": [new, closed],
            "resolution:resolved is:false-alarm": [closed],
            "not is:false-alarm": [new, grouped],
            "tag:FX alerts>1": [new],
            f"id>{new} (queue:absent or closed:today)": [closed],
            "not closed<now": [new, grouped],
        },
    )
    assert found(cast.analyst, tag="fx") == [new]


def test_dates_are_days_of_the_askers_zone(cast, monkeypatch):
    with clock.unsafe_fixed_at(moment := datetime(2026, 3, 29, 22, 30, tzinfo=UTC)):
        pk = cast.alert()
    access = Access(cast.analyst)
    monkeypatch.setattr(Access, "zone", ZoneInfo("Europe/Berlin"))
    true = ["opened:2026-03-30", "opened>2026-03-29", "opened:2026-03-30T00:30", "opened>=2026-03-29T22:30:00Z"]
    false = ["opened<=2026-03-29", "opened>2026-03-30T00:30+02:00", "opened:yesterday", "entered>-1h", "opened<-3h"]
    true += ["opened:today", "opened:-3h", "entered<-90m"]
    with clock.unsafe_fixed_at(moment + timedelta(hours=2)):
        assert [q for q in true + false if lists.page_ids(access, ItemFilter(q=q), 9) == [pk]] == true


def test_what_does_not_parse_gets_a_hint_and_a_rule_gets_a_refusal():
    for text, saying in {
        "sevrity:high": "There is no field sevrity; did you mean severity?",
        "quantity>5": "did you mean payload.quantity?",
        "severity:hihg": "did you mean high?",
        "opened>soon": "soon is not a time",
        "opened>0001-01-01": "years",
        "alerts>many": "whole number",
        "sym>A": "not >",
        "sym:": "needs a value",
        "sym:(A or B)": "write (sym:A or sym:B)",
        "late -is:mine": "write not is:mine",
        "status:Escalated": "did you mean queue?",
        "payload.quantity>10,000": "plain number",
        "payload.quantity<=5k": "plain number",
        "(late": "bracket is not closed",
        'sym:"VOD': "quote is not closed",
        "late AND": "Nothing follows AND",
        "or late": "missing before or",
        "(" * 11 + "a" + ")" * 11: "10 deep",
        "a " * 201: "at most 200",
        "a" * 5000: "4,096 characters",
    }.items():
        (hint,) = ItemFilter.parse({"q": text}).hints
        assert saying in hint
        with refused(400, "invalid_condition", hint):
            rules.check(text)
    assert [search.read(text).hints for text in ("12:30", "http://x", "Error: disk full")] == [[], [], []]
    for text in ("", "!!!", "http://x", "is:mine", "comment:x"):
        with refused(400, "invalid_condition"):
            rules.check(text)


def test_a_rule_takes_every_word_as_finished(cast):
    alert = cast.tracker.pk, Content("VOD.L", "", None, "Lately", {})
    texts = ["late", "late*", "tracker:absent", "not tracker:absent"]
    assert rules.matches(texts, [alert], catalog.current()) == [[1, 3]]


def test_an_approval_awaits_only_those_who_may_give_it(cast):
    by_analyst, by_supervisor, _ = items(cast, {}, {}, {})
    for actor, pk in (cast.analyst, by_analyst), (cast.supervisor, by_supervisor):
        for name in ("Investigate", "Escalate"):
            make_transition(actor, pk, name)
    assert found(cast.supervisor, approval="me") == found(cast.supervisor, q="is:awaiting-me") == [by_analyst]
    assert found(cast.admin, approval="me") == [by_supervisor, by_analyst]
    assert found(cast.analyst, approval="me") == found(cast.auditor, approval="me") == []
    edit_payload(cast.supervisor, by_analyst, {"note": 1})
    assert found(cast.supervisor, approval="me") == []


def test_a_search_reaches_past_the_newest_items_from_either_end(cast, monkeypatch):
    monkeypatch.setattr(scanning, "NEAREST", 2)
    ids = items(cast, *({"summary": "odd" if n % 2 else "even"} for n in range(9)))[::2]
    for oldest_first in (True, False):
        first, beyond = lists.page(Access(cast.analyst), ItemFilter(q="even"), 3, oldest_first=oldest_first)
        rest, _ = lists.page(Access(cast.analyst), ItemFilter(q="even"), 3, beyond=beyond, oldest_first=oldest_first)
        assert [item.pk for item in first + rest] == sorted(ids, reverse=not oldest_first)


def test_a_slow_search_is_stopped_with_advice(cast, monkeypatch, slow_flag):
    cast.alert()
    analyst = Caller("analyst")
    monkeypatch.setattr(patience, "SECONDS", 0.05)
    answer = analyst.get("items/", q="is:slow")
    assert (problem(answer), "Narrow it" in answer.json()["detail"]) == ((422, "too_slow"), True)
    monkeypatch.setattr(patience, "SECONDS", 5)
    assert len(read(analyst.get("items/", q="vod"))["results"]) == 1
    assert sql.run("SHOW statement_timeout") == [("0",)]


def test_an_upgrade_indexes_the_items_that_were_there(cast):
    pk, other = items(cast, {"summary": "Zürich 証券", "payload": {"order": "ORD-2291"}}, {"sym": "BP.L"})
    add_comment(cast.analyst, pk, "Phoned the broker")
    edit_payload(cast.analyst, pk, {"desk": "Delta one"})
    sql.run(
        "UPDATE tracker_itemwords SET names = '', summary = '', payload = '', comments = '', added = '', "
        "words = CASE WHEN item_id = %s THEN 'zürich replaced'::tsvector ELSE '' END",
        pk,
    )
    import_module("tracker.migrations.0004_search").write_lines(None, None)
    expect(cast, {"zurich 証券 ORD-2291 comment:broker replaced": [pk], '"delta one"': [pk], "BP.L": [other]})


def test_the_desk_and_rest_take_any_text(cast, client):
    closed, analyst = cast.close(cast.alert(summary="Done with")).pk, Caller("analyst")
    client.force_login(cast.user("analyst"))
    for q in ('"', "AND", "a\0b", "(" * 3000, "x" * 9000):
        assert (client.get("/", {"q": q}).status_code, read(analyst.get("items/", q=q))["results"]) == (200, [])
    assert "did you mean severity?" in client.get("/", {"q": "sevrity:high"}).text
    assert "Done with" in client.get("/", {"q": f"#{closed}"}).text


def test_a_number_is_compared_wherever_its_name_also_stands(cast):
    passing = [
        {"n": 50},
        {"n": "50.5", "m": 1},
        {"other": {"n": 1}, "n": 50},
        {"m": "n", "1": 1, "n": 50},
        {"n": [1, 50]},
        {"n": Decimal("1E+3")},
        {"n": 50, "long": "9" * 20_000},
    ]
    failing = [{"n": 5}, {"n": "50,000"}, {"n": "050"}, {"other": {"n": 50}}, {"n": "1." + "9" * 20_000}, {"n": -50}]
    ids = items(cast, *({"payload": payload} for payload in passing + failing))
    assert sorted(found(cast.analyst, q="payload.n>10")) == ids[: len(passing)]
    assert sorted(found(cast.analyst, q="not payload.n>10")) == ids[len(passing) :]
    assert found(cast.analyst, q="payload.other.n>10") == [ids[len(passing) + 3]]
    edit_payload(cast.analyst, ids[-1], {"n": 50})
    assert ids[-1] in found(cast.analyst, q="payload.n:50")
