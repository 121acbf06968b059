"""The SQL of an evaluation. It names only columns of the view `facts`, and takes members and bounds as a parameter."""

import json
from collections.abc import Collection
from typing import Any, NamedTuple

from limits.checks import KEY_JOINT
from limits.cubes.facts import Facts
from limits.members import fold_sql, spelling_sql
from limits.models import Measure
from limits.scope import Mode

_MARGIN = 1e-9
_BOUNDS = ("low", "high", "warn_low", "warn_high", "rate")


class Step(NamedTuple):
    """What a scope does with a level, whichever members it names."""

    level: str
    key: str
    spelling: str
    mode: Mode
    several: bool

    @property
    def splits(self) -> bool:
        return self.mode is Mode.EVERY or (self.mode is Mode.EACH and self.several)


class Shape(NamedTuple):
    """Checks of one shape share a query."""

    column: str
    measure: str
    steps: tuple[Step, ...]
    watching: bool


def aggregates(facts: Facts, name: str) -> dict[str, str]:
    """What a group of facts comes to. An average is its total over its count, and is left undivided."""
    column, measure = facts.value(name), _measure(facts, name)
    total = f"{_combining(measure)}({column})"
    parts = {"total": f"coalesce({total}, 0)" if measure.aggregate == Measure.Aggregate.COUNT else total}
    parts["count"] = f"count({column})" if measure.aggregate == Measure.Aggregate.AVERAGE else "1"
    if measure.unit_level:
        for end in "min", "max":
            parts[f"{end}_unit"] = f"{end}({facts.key(measure.unit_level)}) FILTER ({column} IS NOT NULL)"
    return parts


def grouping(facts: Facts, shapes: Collection[Shape]) -> str:
    """One pass over the facts, for all the shapes of one set of levels. Only its groups are folded."""
    steps = {step.key: step for shape in shapes for step in shape.steps}
    naming = {step.key for shape in shapes for step in shape.steps if step.splits}
    measures = {shape.column: shape.measure for shape in shapes}
    written, folded, merged = ["day"], ["*"], ["day"]
    for key, step in sorted(steps.items()):
        written.append(facts.written(step.level))
        folded += [f"{spelling_sql(written[-1])} AS {step.spelling}", f"{fold_sql(step.spelling)} AS {key}"]
        merged += [key, f"min({step.spelling}) AS {step.spelling}"] if key in naming else [key]
    for column, name in sorted(measures.items()):
        for part, sql in aggregates(facts, name).items():
            written.append(f"{sql} AS {column}_{part}")
            merged.append(f"{_merging(facts, name)[part]}({column}_{part}) AS {column}_{part}")
    legend = {key: step.level for key, step in steps.items()} | measures
    return f"""-- {json.dumps(legend, ensure_ascii=False)}
CREATE OR REPLACE TEMP TABLE grouped AS SELECT {", ".join(merged)} FROM (
  SELECT {", ".join(folded)}
  FROM (SELECT {", ".join(written)} FROM facts GROUP BY ALL))
GROUP BY ALL"""


def comparing(facts: Facts, shape: Shape) -> str:
    """A row for each check that matches some fact. A member comes as (total, count, key, spelling, key, ...)."""
    measure = _measure(facts, shape.measure)
    splitting = [step for step in shape.steps if step.splits]
    cell = f"row(total, count{''.join(f', {step.key}, {step.spelling}' for step in splitting)})"
    mixed = "coalesce(min_unit <> max_unit, false)" if measure.unit_level else "false"
    picked = f"least(room, warn_room) <= {_MARGIN} * abs(figure)"
    if shape.watching:
        key = f"concat_ws(chr({ord(KEY_JOINT)}), {', '.join(step.key for step in splitting)})" if splitting else "''"
        picked += f" OR list_contains(watched, {key})"
    listing = [f"list(DISTINCT {step.key}) FILTER (total IS NOT NULL)" for step in shape.steps if step.several]
    present = f"JOIN (SELECT n, [{', '.join(listing)}] AS present FROM pairs GROUP BY n) USING (n)" if listing else ""
    return f"""WITH {_pairs(facts, shape)},
cells AS (SELECT *, {mixed} AS mixed FROM {_summed(facts, shape)}),
figures AS (
  SELECT *, (CASE WHEN absolute THEN abs(total) ELSE total END)::DOUBLE / count * rate AS figure,
    (CASE WHEN inside THEN -1 ELSE 1 END) * least(figure - low, high - figure) AS room,
    (CASE WHEN inside THEN -1 ELSE 1 END) * least(figure - warn_low, warn_high - figure) AS warn_room
  FROM (SELECT * REPLACE (CASE WHEN NOT mixed THEN total END AS total) FROM cells))
SELECT *{"" if listing else ", NULL"} FROM (
  SELECT n, count(*), count(*) FILTER (total IS NULL), count(*) FILTER (mixed),
    arg_max({cell}, (mixed, {cell})) FILTER (total IS NULL),
    arg_min({cell}, room),
    list({cell}) FILTER ({picked})
  FROM figures GROUP BY n) {present}"""


def _pairs(facts: Facts, shape: Shape) -> str:
    """Each check, beside each group that its scope takes in."""
    named = [step for step in shape.steps if step.mode is not Mode.EVERY]
    fields: dict[str, Any] = {"n": "INTEGER", "day": "DATE", "absolute": "BOOLEAN", "inside": "BOOLEAN"}
    fields |= dict.fromkeys(_BOUNDS, "DOUBLE") | ({"watched": ["VARCHAR"]} if shape.watching else {})
    fields |= {step.key: ["VARCHAR"] if step.several else "VARCHAR" for step in named}
    # Only one list is spread into rows to join on, since several would multiply.
    spread = next((step.key for step in named if step.several), None)
    matching = [
        f"list_contains(c.{step.key}, g.{step.key})"
        if step.several and step.key != spread
        else f"c.{step.key} = g.{step.key}"
        for step in named
    ]
    columns = [f"c.{name}" for name in _settings(shape)]
    columns += [f"g.{step.key}" for step in shape.steps] + [f"g.{step.spelling}" for step in shape.steps if step.splits]
    columns += [f"g.{shape.column}_{part} AS {part}" for part in aggregates(facts, shape.measure)]
    checks = f"(SELECT * REPLACE (unnest({spread}) AS {spread}) FROM checks)" if spread else "checks"
    return (
        f"checks AS (SELECT unnest(from_json($1, '{json.dumps([fields])}'), max_depth := 2)),\n"
        f"pairs AS (SELECT {', '.join(columns)}\n"
        f"  FROM {checks} c JOIN grouped g ON {' AND '.join(['c.day = g.day', *matching])})"
    )


def _summed(facts: Facts, shape: Shape) -> str:
    """The pairs, with those of the members that are checked together made one."""
    if not any(step.mode is Mode.SUM and step.several for step in shape.steps):
        return "pairs"
    how = _merging(facts, shape.measure)
    columns = _settings(shape) + [step.key for step in shape.steps if step.splits]
    columns += [f"min({step.spelling}) AS {step.spelling}" for step in shape.steps if step.splits]
    columns += [f"{how[part]}({part}) AS {part}" for part in aggregates(facts, shape.measure)]
    return f"(SELECT {', '.join(columns)} FROM pairs GROUP BY ALL)"


def _merging(facts: Facts, name: str) -> dict[str, str]:
    """How each of `aggregates` is taken over several groups."""
    measure = _measure(facts, name)
    counting = "sum" if measure.aggregate == Measure.Aggregate.AVERAGE else "max"
    return {"total": _combining(measure), "count": counting, "min_unit": "min", "max_unit": "max"}


def _settings(shape: Shape) -> list[str]:
    return ["n", "absolute", "inside", *_BOUNDS, *(["watched"] if shape.watching else [])]


def _measure(facts: Facts, name: str) -> Measure:
    measure = facts.cube.measure(name)
    assert measure
    return measure


def _combining(measure: Measure) -> str:
    return measure.aggregate if measure.aggregate in (Measure.Aggregate.MIN, Measure.Aggregate.MAX) else "sum"
