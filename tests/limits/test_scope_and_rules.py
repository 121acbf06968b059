from datetime import UTC, date, datetime
from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from limits import drafting
from limits.scope import Filter, Mode, parse
from limits.terms import Terms
from tests.support.limits_definitions import make_terms
from tracker.common import clock
from tracker.common.errors import Invalid

EACH, EVERY, SUM = Mode.EACH, Mode.EVERY, Mode.SUM


@pytest.mark.parametrize(
    ("scope", "filters"),
    [
        (" ", []),
        ("Desk=Rates | Book = * ", [("Desk", EACH, ("Rates",)), ("Book", EVERY)]),
        ("Desk=A|Book=X|desk=B|DESK= a", [("Desk", EACH, ("A", "B")), ("Book", EACH, ("X",))]),
        ("Desk=A|Desk=*", [("Desk", EVERY)]),
        ("Desk=SUM(A, (blank), a)|Book=*", [("Desk", SUM, ("A", "(blank)")), ("Book", EVERY)]),
        ('Desk=sum("A, Inc", "x|y", B (old))', [("Desk", SUM, ("A, Inc", "x|y", "B (old)"))]),
        (
            'Rating=AA+|Desk=a=b, c|Pipe=12" wide',
            [("Rating", EACH, ("AA+",)), ("Desk", EACH, ("a=b, c",)), ("Pipe", EACH, ('12" wide',))],
        ),
        ('Desk="*"|Book="a|""b"""', [("Desk", EACH, ("*",)), ("Book", EACH, ('a|"b"',))]),
    ],
)
def test_a_scope_has_one_filter_for_each_level(scope, filters):
    assert parse(scope) == tuple(Filter(*each) for each in filters)


@pytest.mark.parametrize(
    "scope",
    [
        "Desk",
        "=A",
        "Desk=",
        "A=1||B=2",
        "D=sum()",
        "D=sum(A,)",
        "D=sum(A,,B)",
        "D=sum(A",
        "D=sum(*)",
        "D=sum(A)|D=B",
        "D=sum(" + '"' * 201,
    ],
)
def test_a_scope_that_cannot_be_read_is_refused(scope):
    with pytest.raises(Invalid, match="scope cannot be read"):
        parse(scope)


@pytest.mark.parametrize(
    ("kpi_type", "values", "more", "verdicts"),
    [
        ("Greater Than", [100], {}, "89.9999999999:O 90:W 100:W 100.0000000001:B -500:O"),
        ("Greater Than", [-100], {}, "-110.01:O -110:W -100:W -99.99:B"),
        ("Less Than", [20], {}, "22.01:O 22:W 20:W 19.99:B -37:B"),
        ("Less Than", [-100], {}, "-89.99:O -90:W -100:W -100.01:B"),
        ("Less Than", [0], {}, "0.01:O 0:W -0.01:B"),
        ("Between", [10, 30], {}, "8.99:O 9:W 10:B 30:B 31:W 31.01:O"),
        ("Not Between", [10, 30], {}, "9.99:B 10:W 11:W 11.01:O 28.99:O 29:W 30:W 30.01:B"),
        ("Greater Than", [100], {"absolute": True}, "-101:B -90:W -89:O"),
        ("Greater Than", ["0.3"], {"warning_threshold": None}, "0.3:O 0.3000000001:B"),
        ("Less Than", [20], {"warning_threshold": None, "warning_values": 25}, "25.01:O 25:W 19:B"),
        ("Not Between", [-9, 9], {"warning_threshold": None, "warning_values": [-2, 5]}, "-2:W -1:O 4:O 5:W"),
        ("Greater Than", ["9" * 28 + ".0000000001"], {"absolute": True}, f"-{'9' * 28}.0000000002:B {'9' * 28}:W"),
    ],
)
def test_the_kpi_type_names_the_breach_and_warnings_start_short_of_it(kpi_type, values, more, verdicts):
    rule = make_terms(kpi_type=kpi_type, values=values, **{"warning_threshold": 90} | more).rule
    for figure, verdict in (each.split(":") for each in verdicts.split()):
        assert (figure, rule.judge(Decimal(figure))[0], rule.judge(Fraction(figure))[0]) == (figure, verdict, verdict)


@given(st.integers(-50, 50), st.integers(0, 20), st.fractions(-80, 80, max_denominator=3))
def test_not_between_is_the_opposite_of_between(low, width, figure):
    inside, outside = (make_terms(kpi_type=k, values=[low, low + width]).rule for k in ("Between", "Not Between"))
    assert {inside.judge(figure), outside.judge(figure)} == {"OK", "BREACH"}


def test_utilisation_is_100_at_the_bound_and_the_threshold_where_warnings_start():
    floor = make_terms(kpi_type="Less Than", values=[20]).rule
    assert [floor.utilisation(Decimal(each)) for each in (22, 20, 10)] == [90, 100, 150]
    assert make_terms(values=[0]).rule.utilisation(Decimal(1)) is None


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ({"values": [1, 2]}, "takes one value"),
        ({"kpi_type": "Between", "values": [2, 1]}, "lower first"),
        ({"values": ["NaN"]}, "must be a number"),
        ({"values": ["1,000"]}, "thousands"),
        ({"values": [True]}, "must be a number"),
        ({"values": ["1e28"]}, "28 digits"),
        ({"values": ["1e-11"]}, "10 after"),
        ({"values": [-1], "absolute": "yes"}, "cannot be negative"),
        ({"absolute": "perhaps"}, "true or false"),
        ({"warning_threshold": "0.9"}, "like 90"),
        ({"warning_threshold": 101}, "like 90"),
        ({"warning_threshold": 90, "warning_values": 80}, "not both"),
        ({"warning_values": 101}, "before the breach"),
        ({"end_date": "2019-12-31"}, "before it starts"),
        ({"start_date": "01/02/2020"}, "a date like"),
        ({"rate": "* * * * *"}, "Only an Intraday"),
        ({"polling": "intraday", "rate": "often"}, "no cron rate"),
        ({"currency": "dollars"}, "three letters"),
        ({"name": "a\0"}, "NUL"),
        ({"name": "a" * 201}, "longer than"),
        ({"name": " "}, "needs its name"),
        ({"kpi_type": "Above"}, "one of Greater Than"),
    ],
)
def test_terms_that_make_no_sense_are_refused_with_the_cause(written, cause):
    with pytest.raises(Invalid, match=cause):
        make_terms(**written)


def test_an_increase_holds_for_its_days_and_for_the_latest_facts_only_while_it_lasts():
    def at(day):
        return clock.unsafe_fixed_at(datetime(2026, 3, day, 12, tzinfo=UTC))

    with at(10):
        said = drafting.read({"values": 150, "end_date": "2026-03-12"})
        terms = drafting.increased(make_terms(end_date="2026-03-20", warning_threshold=90), said)
        assert terms.rule_on(date(2026, 3, 9), latest=True).values == (150,)
    assert [terms.rule_on(date(2026, 3, day)).warning_bounds[0] for day in (9, 10, 12, 13, 20)] == [
        90,
        135,
        135,
        90,
        90,
    ]
    with at(13):
        assert terms.rule_on(date(2026, 3, 12), latest=True).values == (100,)
    assert terms.rule_on(date(2026, 3, 21)) is terms.rule_on(date(2019, 12, 31)) is None
    assert Terms.from_data(terms.as_data()) == terms
