"""Evaluation against a calculation that shares no code with it: plain loops over fractions."""

import csv
import os
import random
from collections import defaultdict
from datetime import date
from fractions import Fraction
from pathlib import Path

import pytest

from limits.actions.versions import Revision, store
from limits.models import Cube, Limit, Rate
from tests.support.cast import SYSTEM
from tests.support.limits_cubes import load, make_cube
from tests.support.limits_definitions import make_limit, make_terms
from tests.support.limits_evaluation import ask_to_evaluate, days_ago, items, reasons, run, stored, sweep
from tests.support.rest import Caller, read
from tracker.configfile import apply_files

EXAMPLE = Path(__file__).parents[2] / "docs" / "examples" / "margin-limits.yaml"


def outside(name):
    path = Path(os.environ["OUTSIDE_DATA"], name)
    return path.read_bytes(), list(csv.DictReader(path.read_text().splitlines()))


def verdict(kind, bounds, value, threshold=None):
    low, high = bounds[0], bounds[-1]
    size = (high - low) / 2 if len(bounds) == 2 else abs(low)
    near = size * (100 - (threshold or 0)) / 100
    breach, warning = {
        "Greater Than": (value > high, value >= high - near),
        "Less Than": (value < low, value <= low + near),
        "Between": (low <= value <= high, low - near <= value <= high + near),
        "Not Between": (value < low or value > high, value <= low + near or value >= high - near),
    }[kind]
    return "BREACH" if breach else "WARNING" if threshold and warning else None


@pytest.mark.outside
def test_the_margin_example_on_a_real_crif_file(db):
    data, rows = outside("crif.csv")
    exposures = defaultdict(Fraction)
    for row in rows:
        if row["RiskType"] == "Risk_Equity":
            exposures[row["Qualifier"].strip()] += Fraction(row["AmountUSD"])
    judged = {name: (verdict("Greater Than", [500_000], abs(value), 90), value) for name, value in exposures.items()}
    expected = {name: each for name, each in judged.items() if each[0]}
    apply_files(SYSTEM, [EXAMPLE])
    load(Cube.objects.get(), data)

    answer = read(ask_to_evaluate("risk-manager", serverName="Margin", cubeName="Sensitivities"))

    alerts = read(Caller("risk-manager").get("limit-alerts/"))["results"]
    assert {row["level_member"]: (row["result"], Fraction(row["measure_value"])) for row in alerts} == expected
    assert answer["breaches"] + answer["warnings"] == len(items()) == len(expected) > 0


@pytest.mark.outside
def test_floors_on_forty_years_of_oil_prices(db):
    data, rows = outside("wti-daily.csv")
    prices = {date.fromisoformat(row["Date"]): Fraction(row["Price"]) for row in rows if row["Price"]}
    cube = make_cube(levels=[], measures={"Price": {"column": "Price", "aggregate": "min"}}, date_column="Date")
    floors = {"Twelve": (12, "1986-01-01"), "Zero": (0, "2020-01-01"), "Negative": (-34, "2020-01-01")}
    for name, (floor, start) in floors.items():
        terms = {"kpi_type": "Less Than", "values": [floor], "warning_threshold": "90", "start_date": start}
        make_limit(cube, name=name, measure="Price", scope="", **terms)
    load(cube, data)

    sweep()

    expected = [
        (name, day, result, price)
        for name, (floor, start) in floors.items()
        for day, price in prices.items()
        if str(day) >= start and (result := verdict("Less Than", [Fraction(floor)], price, 90))
    ]
    assert sorted(stored("name", "as_of", "result", "measure_value")) == sorted(expected)
    assert ("Zero", date(2020, 4, 20), "BREACH", Fraction("-36.98")) in expected
    assert len(items()) == 3
    assert not any("BREACH" in reasons(limit) for limit in Limit.objects.all())


LEVELS = {"Desk": ["Rates", "FX", "Crédit", ""], "Book": ["a", "b", "c", "d", "e"], "Ccy": ["USD", "EUR", "JPY"]}
AGGREGATES = {"sum": sum, "min": min, "max": max, "count": len, "average": lambda each: sum(each) / len(each)}
RATE = Fraction(3, 4)


def random_scope(dice):
    """For each level: its members, or None for all, and whether they are checked apart."""
    scope, written = {}, []
    for level in dice.sample([*LEVELS], dice.randint(0, 3)):
        members = [each or "(blank)" for each in dice.sample(LEVELS[level], dice.randint(1, 3))]
        way = dice.choice(["every", "each", "sum"])
        apart = way == "every" or (way == "each" and len(members) > 1)
        scope[level] = None if way == "every" else {each.lower() for each in members}, apart
        listed = {"every": ["*"], "each": members, "sum": [f"sum({', '.join(members)})"]}[way]
        written += [f"{level}={each.upper()}" for each in listed]
    return scope, "|".join(written)


def figures(facts, scope, aggregate):
    groups = defaultdict(list)
    for members, amount in facts:
        keys = {level: members[level].strip().lower() or "(blank)" for level in scope}
        if all(listed is None or keys[level] in listed for level, (listed, _) in scope.items()):
            group = groups["|".join(keys[level] for level, (_, apart) in scope.items() if apart)]
            group += [] if amount is None else [Fraction(amount)]
    return {
        name: Fraction(AGGREGATES[aggregate](each)) for name, each in groups.items() if each or aggregate == "count"
    }


@pytest.mark.parametrize("seed", range(3))
def test_random_cubes_and_limits(db, seed):
    dice = random.Random(seed)
    money = {"currency": "USD"}
    cube = make_cube(
        levels=LEVELS,
        measures={
            name: {"column": "Amount", "aggregate": name} | ({} if name == "count" else money) for name in AGGREGATES
        },
    )
    Rate.objects.create(day=days_ago(0), base="USD", quote="EUR", rate="0.75")
    spell = [str, str.upper, str.lower, " {} ".format]
    facts = [
        (
            {level: dice.choice(spell)(dice.choice(members)) for level, members in LEVELS.items()},
            None if dice.random() < 0.15 else f"{dice.randint(-50, 50) / 10:.1f}",
        )
        for _ in range(120)
    ]
    load(cube, "Desk,Book,Ccy,Amount\n" + "".join(f"{','.join(m.values())},{a or ''}\n" for m, a in facts))

    expected, revisions, scopes = {}, [], [random_scope(dice) for _ in range(12)]
    for number in range(200):
        (scope, written), aggregate, absolute = dice.choice(scopes), dice.choice([*AGGREGATES]), dice.random() < 0.3
        rate = RATE if aggregate != "count" and dice.random() < 0.3 else 1
        values = {name: value * rate for name, value in figures(facts, scope, aggregate).items()}
        compared = {name: abs(value) if absolute else value for name, value in values.items()}
        kind, threshold = dice.choice(["Greater Than", "Less Than", "Between", "Not Between"]), dice.choice([None, 80])
        # Bounds are drawn from the figures, so that many fall exactly on a bound or on a warning.
        drawn = [dice.choice([*compared.values()] or [1]) * dice.choice([1, 1, Fraction(5, 4)]) for _ in range(2)]
        texts = sorted((f"{float(each):.6f}" for each in drawn[: 1 + ("Between" in kind)]), key=Fraction)
        for name, value in compared.items():
            if result := verdict(kind, [*map(Fraction, texts)], value, threshold):
                expected[f"L{number}", name] = result, values[name]
        terms = {"kpi_type": kind, "values": texts, "absolute": absolute, "warning_threshold": threshold}
        terms |= {"name": f"L{number}", "measure": aggregate, "scope": written, "currency": "" if rate == 1 else "EUR"}
        revisions.append(Revision(Limit(cube=cube), make_terms(**terms), "create"))
    store(SYSTEM, revisions)

    checks = run(cube).checks

    assert {(c.terms.name, m.name.lower()): (m.result, m.value) for c in checks for m in c.alerts} == expected
    kept = {(name, member.lower()): result for name, member, result in stored("name", "level_member", "result")}
    assert kept == {place: result for place, (result, _) in expected.items()}
    assert {"BREACH", "WARNING"} == set(kept.values())
