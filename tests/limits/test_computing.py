"""What a limit finds in the facts."""

from decimal import Decimal
from fractions import Fraction

import pytest

from limits.models import Measure, Rate
from tests.support.limits_cubes import load, make_cube
from tests.support.limits_definitions import make_limit
from tests.support.limits_evaluation import fault_items, found, load_desks, reasons, run, stored
from tracker.common.schedules import today

FACTS = """Desk,Book,Amount
Rates,A,60
 rates ,B,50
FX,A,95
FX,B,
,A,120
Credit,C,-300
"""
B, W = "BREACH", "WARNING"


def test_scopes_narrow_list_and_sum_whatever_the_case_and_spaces(risk):
    load(risk.cube, FACTS)
    expected = {
        "Desk=*": {"Rates": (B, 110), "FX": (W, 95), "(blank)": (B, 120)},
        "desk = RATES": {"": (B, 110)},
        "Desk=Rates|Book=A": {},
        "Desk=fx|Desk=(blank)": {"FX": (W, 95), "(blank)": (B, 120)},
        "Desk=sum(Rates, FX)": {"": (B, 205)},
        "Desk=sum(Rates, FX)|Book=*": {"A": (B, 155)},
        "Book=A|Book=C|Desk=FX|Desk=Credit": {"A|FX": (W, 95)},
        "Book=*|Desk=*": {"A|FX": (W, 95), "A|(blank)": (B, 120)},
        "": {},
    }
    for number, scope in enumerate(expected):
        make_limit(risk.cube, name=f"Limit {number}", scope=scope, warning_threshold="90")

    checks = run(risk.cube).checks

    assert {c.terms.scope: {m.name: (m.result, m.value) for m in c.alerts} for c in checks} == expected
    assert {check.terms.scope: check.fault for check in checks if check.fault} == {"Book=*|Desk=*": "NO_VALUE"}


def test_a_figure_is_compared_exactly_where_floats_cannot_tell(risk):
    big = "1234567890123456789012345678"
    load(risk.cube, f"Desk,Book,Amount\nA,x,0.1\nA,x,0.2\nB,y,{big}.0000000001\nC,y,{big}\n")
    make_limit(risk.cube, name="Small", scope="Desk=A", values=["0.3"])
    make_limit(risk.cube, name="Large", values=[big])

    assert found(risk.cube) == {"B": (B, Decimal(f"{big}.0000000001"))}
    assert stored("measure_value") == [Decimal(f"{big}.0000000001")]


def test_an_average_is_not_rounded_and_leaves_absent_cells_out(db):
    cube = make_cube(measures={"Exposure": {"column": "Amount", "aggregate": "average"}})
    load(cube, "Desk,Book,Amount\nA,x,1\nA,x,0\nA,y,0\nA,y,-\n")
    make_limit(cube, scope="Book=sum(x, y)", values=["0.3333333333"])

    assert found(cube) == {"": (B, Fraction(1, 3))}
    assert stored("measure_value") == [Decimal("0.33333333333333333333")]


def test_another_currency_takes_the_rate_of_the_date_exactly_even_inverted(db):
    cube = make_cube(measures={"Exposure": {"column": "Amount", "currency": "USD"}})
    Rate.objects.create(day=today(), base="EUR", quote="USD", rate=3)
    load_desks(cube, At="300", Over="300.0000000001")
    make_limit(cube, currency="EUR")

    assert found(cube) == {"Over": (B, Fraction("300.0000000001") / 3)}
    assert stored("currency") == ["EUR"]


@pytest.mark.parametrize("scope", ["Desk=Rates|Desk=Gone", "Desk=sum(Rates, Gone)", "Desk=Rates|Desk=Gone|Book=*"])
def test_a_listed_member_that_is_missing_is_never_green(risk, scope):
    load_desks(risk.cube, Rates=1)
    limit = make_limit(risk.cube, scope=scope)

    run(risk.cube)

    assert reasons(limit) == ["NO_MATCH"]
    assert "Desk has no figure for Gone" in fault_items()[0].summary


def test_a_member_with_no_figure_is_not_zero_and_hides_no_other_breach(risk):
    load_desks(risk.cube, Rates="-", FX=5)
    limit = make_limit(risk.cube, kpi_type="Less Than", values=["10"])

    assert found(risk.cube) == {"FX": (B, 5)}
    assert reasons(limit) == [B, "NO_VALUE"]


def test_facts_in_different_units_are_never_added(db):
    cube = make_cube(levels=["Desk", "Unit"], measures={"Exposure": {"column": "Amount", "unit_level": "Unit"}})
    load(cube, "Desk,Unit,Amount\nOil,MT,70\nOil,BBL,70\nGas,MT,70\nGas,mt,70\nGas,BBL,\nCoal,ST,1\n")
    each, summed = make_limit(cube), make_limit(cube, name="Summed", scope="Desk=sum(Gas, Coal)")

    assert found(cube) == {"Gas": (B, 140)}
    assert (reasons(each), reasons(summed)) == ([B, "FAILED"], ["FAILED"])
    assert "Oil holds facts in several units" in fault_items()[0].summary


def test_a_measure_that_the_loaded_file_lacks_fails_only_its_own_limits(risk):
    load_desks(risk.cube, Rates=150)
    Measure.objects.create(cube=risk.cube, name="Vega", column="Vega")
    sound, broken = make_limit(risk.cube), make_limit(risk.cube, name="Vega", measure="Vega")

    run(risk.cube)

    assert (reasons(sound), reasons(broken)) == ([B], ["FAILED"])


def test_members_stay_text_in_the_query(risk):
    load(risk.cube, "Desk,Book,Amount\n'); DROP VIEW facts; --,$1 \\ ?,101\n")
    make_limit(risk.cube, scope="Desk='); DROP VIEW facts; --|Book=*")

    assert found(risk.cube) == {"$1 \\ ?": (B, 101)}
