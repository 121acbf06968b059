"""Cubes and exchange rates, in files, in the admin and over REST."""

from datetime import date, timedelta
from fractions import Fraction

import pytest
import yaml

from limits.models import Arrival, Cube, Measure, Rate
from limits.queries.rates import conversions
from tests.support.cast import SYSTEM
from tests.support.configuring import Filled, address, refusal, saved
from tests.support.limits_cubes import load
from tests.support.rest import Caller, problem, read
from tests.support.surfaces import signed_in
from tracker.common.errors import Invalid
from tracker.configfile import apply_files
from tracker.configfile.exporting import export

DAY = date(2026, 3, 2)
EVERY_KEY = """
groups: [risk]
calendars: [{name: London}]
cubes:
  - server: Margin
    name: Sensitivities
    description: By day
    levels: [Desk, "007", Unit]
    slices: [London, New York]
    measures:
      Exposure: {column: Amount, currency: EUR}
      Stock: {column: Tonnes, aggregate: average, unit_level: unit}
      Trades: {aggregate: count, unit: trades}
    decimal_mark: comma
    date_order: day-first
    due: 8:30
    lag: 0
    time_zone: Europe/London
    calendar: London
    grants: {view: [risk], work: [risk], approve: [risk], load: [risk]}
  - {server: Far, name: Sensitivities, source: postgresql, database: "postgresql://reader@db.example.com/risk",
     table: risk.facts, credential: RISK_DB, date_column: day, measures: {Delta: {column: delta}}}
rates:
  - {date: 2026-03-02, from: EUR, to: USD, rate: 1.10000000000000000001}
  - {date: 2026-03-02, from: EUR, to: USD, rate: 1.20, server: Margin, cube: Sensitivities}
"""


@pytest.fixture
def apply(db, tmp_path):
    def run(text):
        (path := tmp_path / "cubes.yaml").write_text(text)
        return apply_files(SYSTEM, [path])

    return run


def test_every_key_is_stored_exported_and_applied_again_without_change(apply):
    assert apply(EVERY_KEY)
    exported = export(SYSTEM)
    assert apply(EVERY_KEY) == apply(exported) == []
    Cube.objects.all().delete()
    Rate.objects.all().delete()
    apply(exported)
    assert (export(SYSTEM), apply(EVERY_KEY)) == (exported, [])
    assert yaml.safe_load(exported)["cubes"][1]["levels"] == ["Desk", "007", "Unit"]


def test_a_file_changes_only_what_it_mentions_and_has_the_cube_evaluated_again(risk, apply):
    load(risk.cube, "Desk,Book,Amount\nA,X,1\n")
    before = risk.cube.definition
    Arrival.objects.all().delete()
    apply("cubes: [{server: Risk, name: Positions, measures: {Top: {column: Amount, aggregate: max}}}]")
    cube = Cube.objects.get(pk=risk.cube.pk)
    assert (cube.level_names, cube.measures.count(), cube.arrivals.get().cause) == (["Desk", "Book"], 2, "cube")
    assert cube.definition != before


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("source: atoti", "The sources are .*file, postgresql"),
        ("levels: [Desk, desk]", "twice"),
        ("levels: [a=b]", "holds"),
        ("levels: Desk", "a list"),
        ("measures: {}", "needs a measure"),
        ("measures: {M: {aggregate: sum}}", "Only a count"),
        ("measures: {M: {colum: a}}", "nearest valid key is 'column'"),
        ("measures: {M: {column: a}, m: {column: b}}", "Duplicate measure"),
        ("measures: {M: {column: a, currency: usd}}", "three capital letters"),
        ("measures: {M: {column: a, unit_level: Unit}}", "no level"),
        ("lag: 9999", "at most"),
        ("source: postgresql, database: 'postgresql://a:secret@b/c', table: t, date_column: d", "Leave the password"),
    ],
)
def test_a_fault_in_a_cube_is_named_with_its_line(apply, keys, message):
    with pytest.raises(Invalid, match=f"line 2: .*{message}"):
        apply(f"cubes:\n  - {{server: S, name: N, {keys}}}")
    assert not Cube.objects.exists()


def test_a_provided_cube_takes_grants_but_no_shape(risk, apply):
    Cube.objects.filter(pk=risk.cube.pk).update(provider=risk.other)
    assert apply("cubes: [{server: Risk, name: Positions, grants: {work: [nobody]}}]")
    assert apply(export(SYSTEM)) == []
    with pytest.raises(Invalid, match="built in"):
        apply("cubes: [{server: Risk, name: Positions, levels: [Desk]}]")
    client = signed_in(risk, "root")
    assert saved(client.post(address(risk.cube), Filled(client.get(address(risk.cube))).data | {"levels": "Other"}))
    assert Cube.objects.get(pk=risk.cube.pk).level_names == ["Desk", "Book"]


def test_an_administrator_makes_a_cube_on_one_page(risk):
    client = signed_in(risk, "root")
    form = Filled(client.get(address(Cube))).data | {"server": "S", "name": "N", "levels": "Desk\r\nBook"}
    assert "needs a measure" in refusal(client.post(address(Cube), form))
    group = risk.user("nobody").groups.get()
    measure = {"measures-0-name": "Delta", "measures-0-column": "d"}
    assert saved(client.post(address(Cube), form | measure | {"grant_view": [group.pk], "due": "08:30"}))
    (shown,) = read(Caller("nobody").get("cubes/"))["results"]
    assert (shown["levels"], shown["measures"][0]["name"], shown["due"]) == (["Desk", "Book"], "Delta", "08:30:00")
    page = address(Cube.objects.get(name="N"))
    assert saved(client.post(page, Filled(client.get(page)).data | {"measures-0-aggregate": "max"}))
    assert Measure.objects.get(name="Delta").aggregate == "max"
    assert saved(client.post(address(Cube.objects.get(name="N"), "delete"), {"post": "yes"}))
    assert not Cube.objects.filter(name="N").exists()


def rate(value, day=DAY, pair=("EUR", "USD")):
    return {"date": str(day), "from": pair[0], "to": pair[1], "rate": value}


def test_a_rate_serves_both_ways_for_a_few_days_and_a_cubes_own_comes_first(risk):
    assert read(Caller("root").post("rates/", {"rates": [rate("3")]})) == {"changed": 1}
    read(Caller("outsider").post("cubes/Risk/Other/rates/", {"rates": [rate(1.1)]}))
    days = [DAY + timedelta(n) for n in (-1, 0, 4, 5)]
    assert conversions(risk.cube, "USD", "EUR", days) == dict.fromkeys(days[1:3], (Fraction(1, 3), DAY))
    assert conversions(risk.other, "EUR", "USD", [DAY])[DAY].factor == Fraction(11, 10)
    assert [each["rate"] for each in read(Caller("viewer").get("rates/", to="USD"))["results"]] == ["3"]
    assert read(Caller("nobody").get("rates/"))["results"] == []


def test_bad_rates_are_refused_together(risk):
    root = Caller("root")
    for bad in (
        *map(rate, ("0", "-1", "NaN", "1e40", "1e999999", "0." + "1" * 21, [], True)),
        rate("1", pair=("EUR", "EUR")),
        rate("1", pair=("eur", "\0")),
        rate("1", "2999-01-01"),
        rate("2", pair=("GBP", "USD")),
    ):
        assert problem(root.post("rates/", {"rates": [rate("1", pair=("GBP", "USD")), bad]}))[0] == 400, bad
    assert problem(root.post("rates/", {"rates": [rate("1")] * 10_001})) == (413, "too_many_rates")
    assert not Rate.objects.exists()


def test_setting_changing_or_deleting_a_rate_has_its_dates_evaluated_again(risk):
    Measure.objects.update(currency="EUR")
    load(risk.cube, "Desk,Book,Amount\nA,X,1\n", DAY + timedelta(1))
    client, rates = signed_in(risk, "root"), Arrival.objects.filter(cause="rate", day=DAY + timedelta(1))
    assert saved(client.post(address(Rate), {"day": DAY, "base": "EUR", "quote": "USD", "rate": "1.1"}))
    assert read(Caller("root").post("rates/", {"rates": [rate("1.10")]})) == {"changed": 0}
    assert rates.count() == 1
    assert "exists" in refusal(client.post(address(Rate), {"day": DAY, "base": "EUR", "quote": "USD", "rate": "2"}))
    page = address(Rate.objects.get())
    assert saved(client.post(page, Filled(client.get(page)).data | {"rate": "1.2"}))
    assert Rate.objects.get().rate == Fraction(6, 5)
    assert saved(client.post(address(Rate.objects.get(), "delete"), {"post": "yes"}))
    assert rates.count() == 3
