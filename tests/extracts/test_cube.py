from datetime import timedelta
from decimal import Decimal

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from extracts.models import TradingEntity
from limits.actions.polling import report_lateness
from limits.cubes.facts import reading
from limits.models import Cube
from limits.queries.board import unit_of
from limits.queries.contributors import contributors
from limits.queries.cubes import all_cubes, visible_cubes
from tests.support.cast import SYSTEM
from tests.support.extracts_books import contract, extract, load, lot, movement
from tests.support.limits_definitions import make_limit
from tests.support.limits_evaluation import fault_items, found, items, reasons, stored, sweep
from tests.support.surfaces import signed_in
from tracker.access import Access
from tracker.common import clock
from tracker.common.errors import Unavailable
from tracker.common.schedules import today
from tracker.configfile import apply_files

ENTITIES = """
trading_entities:
  - {code: BR, grants: {view: [auditors], run: [analysts]}}
  - {code: RG}
cubes:
  - {server: Race, name: BR, grants: {work: [supervisors]}}
"""


@pytest.fixture
def race(cast, tmp_path):
    (path := tmp_path / "race.yaml").write_text(ENTITIES)
    apply_files(SYSTEM, [path])
    assert apply_files(SYSTEM, [path]) == []
    return all_cubes().get(server="Race", name="BR")


def position_limit(cube, **written):
    return make_limit(cube, **{"measure": "SignedQuantity", "scope": "Commodity=*", "values": ["500"]} | written)


def sums(facts, measure):
    facts.select([today()])
    query = f"SELECT {facts.spelling('Extract')}, sum({facts.value(measure)}) FROM facts GROUP BY ALL"
    return dict(facts.duck.execute(query).fetchall())


def test_a_position_limit_is_evaluated_when_a_run_ends(race):
    limit = position_limit(race)
    load([contract(), contract("S1", "499.9", side="sale"), contract(entity="RG")], [lot()])
    sweep()
    assert not items()
    extract(day=today()), sweep()
    assert stored("result", "level_member", "measure_value") == [("BREACH", "Sugar", Decimal("500.1"))]
    assert len(items()) == 1
    load([contract(), contract("S1", 900, side="sale")], [lot()])
    extract(day=today()), sweep()
    assert reasons(limit) == ["OK"]


def test_a_snapshot_made_ahead_of_its_date_does_not_hide_a_breach(race):
    limit = position_limit(race)
    load([contract(closed_on=today() + timedelta(days=1))])
    extract(day=today()), sweep()
    breached = reasons(limit)
    extract(day=today() + timedelta(days=1)), sweep()
    assert reasons(limit) == breached != ["OK"]


def test_a_new_run_on_old_trading_data_is_stale_and_not_within_limit(race):
    limit = position_limit(race, values=["5000"])
    load([contract()])
    with clock.unsafe_fixed_at(clock.now() + timedelta(days=7)):
        extract(day=today()), sweep()
        assert reasons(limit) == ["STALE"]
        report_lateness()
        assert "data loaded on" in fault_items()[0].summary
        load([contract()]), extract(day=today()), sweep()
        assert reasons(limit) == ["OK"]


def test_different_units_are_never_added_together(race):
    load([contract(quantity=600), contract("S1", 550, side="sale", unit="BBL")])
    extract(day=today())
    mixed = position_limit(race)
    position_limit(race, name="By unit", scope="Commodity=*|Unit=*")
    sweep()
    assert reasons(mixed) == ["FAILED"]
    assert any("several units" in item.summary for item in fault_items())
    assert found(race, "By unit") == {"Sugar|MT": ("BREACH", 600)}


def test_a_figure_has_the_unit_that_its_scope_fixes(race):
    scopes = "unit=MT|Commodity=*", "Unit=MT|Unit=BBL", "Unit=*", "Commodity=Sugar"
    assert [unit_of(race, position_limit(race, name=each, scope=each)) for each in scopes] == ["MT", "", "", ""]


def test_each_measure_has_its_sign_and_a_reading_outlasts_a_rerun(race):
    load([contract(), contract("S1", 2000, side="sale")], [lot()], [movement(quantity=50), movement("S1", 300)])
    extract(day=today())
    with reading(race) as facts:
        load([contract(quantity=1)], confirm=True), extract(day=today())
        assert {each.name: sums(facts, each.name) for each in race.measures.all()} == {
            "Quantity": {"Inventory": 100, "Physicals": 2900},
            "PricedQuantity": {"Inventory": 50, "Physicals": 300},
            "UnpricedQuantity": {"Inventory": 50, "Physicals": 2600},
            "SignedQuantity": {"Inventory": 100, "Physicals": -1100},
            "SignedPricedQuantity": {"Inventory": 50, "Physicals": -300},
            "SignedUnpricedQuantity": {"Inventory": 50, "Physicals": -800},
        }


def test_an_empty_snapshot_is_a_date_without_a_breach(race):
    position_limit(race)
    load([contract(ownership="third-party")])
    assert extract(day=today()).status == "Done"
    sweep()
    assert ([each.rows for each in race.dates.all()], items()) == ([0], [])


def test_those_who_see_the_entity_see_its_cube_and_only_its_own_grants_work_it(cast, race):
    seen = [[*visible_cubes(Access(each))] for each in (cast.auditor, cast.analyst, cast.stranger)]
    assert seen == [[race], [race], []]
    assert [Access(each).works(race.pk) for each in (cast.analyst, cast.supervisor)] == [False, True]


def test_no_other_cube_can_read_an_entity(race):
    race.server = "Mine"
    with pytest.raises(Unavailable, match="only the cubes of trading entities"), reading(race):
        pass


def test_the_admin_makes_the_cube_with_its_entity_and_deletes_it_unless_limits_watch_it(cast, race):
    admin = signed_in(cast, "admin")
    form = {"code": "ny"} | {f"{name}_view": name for name in ("contracts", "lots", "movements")}
    admin.post(reverse("admin:extracts_tradingentity_add"), form)
    assert [cube.name for cube in Cube.objects.all()] == ["BR", "NY", "RG"]
    position_limit(race)
    for entity in TradingEntity.objects.all():
        admin.post(reverse("admin:extracts_tradingentity_delete", args=[entity.pk]), {"post": "yes"})
    assert [cube.name for cube in Cube.objects.all()] == [each.code for each in TradingEntity.objects.all()] == ["BR"]


def test_a_second_drill_down_reads_no_rows_until_a_rerun(race):
    terms = position_limit(race).terms

    def drill():
        with CaptureQueriesContext(connection) as queries:
            (part,) = contributors(race, terms, level="Counterparty").contributors
        return part.member[:8], part.value, any("extracts_physicalrow" in each["sql"] for each in queries)

    load([contract(quantity="700.25", counterparty='Søn, "A"\nB')]), extract(day=today())
    assert [drill(), drill()] == [('Søn, "A"', Decimal("700.25"), read) for read in (True, False)]
    load([contract(quantity="800")]), extract(day=today())
    assert drill()[1:] == (800, True)
