"""`cubes`."""

from collections import defaultdict
from datetime import time

from limits.actions.cubes import finish_cube, measures_named
from limits.members import fold
from limits.models import Cube, CubeRight, Measure
from limits.queries.cubes import all_cubes
from tracker.public.config import Entry, Grants, Key, Node, Run, Section, Shape, plain, values
from tracker.public.items import catalog

MEASURE = Shape("measure", plain(Measure, "column", "aggregate", "currency", "unit", "unit_level"))
# Its keys are the measures' own names.
MEASURES = Shape("set of measures", defaultdict(lambda: Key(MEASURE.read)))
GRANTS = Grants({right.name.lower(): right.value for right in CubeRight})

_LISTS = ("levels", "slices")
_OF_THE_FACTS = (*Cube.OF_THE_FACTS, "measures")


def _names(node: Node) -> tuple[str, ...]:
    if not isinstance(node.value, list):
        raise values.wrong(node, "a list of names, like [Desk, Book], or [] for none")
    return tuple(" ".join(values.name(each).splitlines()) for each in node.value)


def _measures(node: Node) -> Entry:
    if not isinstance(node.value, dict):
        raise values.wrong(node, "a mapping, like {Exposure: {column: Amount, aggregate: sum}}")
    folded: dict[str, str] = {}
    for name, member in node.value.items():
        if folded.setdefault(fold(values.name(Node(member.place, "A measure's name", name))), name) != name:
            raise member.place.error(f"Duplicate measure {name!r}.")
    read = {name: MEASURE.read(member) for name, member in node.value.items()}
    return Entry(MEASURES, read, node.place, {name: member.place for name, member in node.value.items()})


def _due(node: Node) -> time | None:
    return values.time_of_day(node) if node.value else None


CUBE = Shape(
    "cube",
    {
        **plain(Cube, "server", "name", "description", "source"),
        **{name: Key(_names, (), name) for name in _LISTS},
        "measures": Key(_measures, {}),
        **plain(Cube, "date_column", "decimal_mark", "date_order", "database", "table", "credential"),
        "due": Key(_due, None, "due", plain=True),
        **plain(Cube, "lag", "time_zone"),
        "calendar": Key(values.optional_name, None, "calendar"),
        "grants": GRANTS.key,
    },
    ("name", "server"),
)


def _apply(run: Run, entries: list[Entry]) -> None:
    cubes: dict[tuple, Cube] = {(cube.name, cube.server): cube for cube in Cube.objects.all()}
    for entry in entries:
        if "server" not in entry.values:
            raise entry.place.error("This cube needs a server.")
        cube, given = cubes.get(entry.identity) or Cube(), entry.values
        if cube.provider_id and (key := next((key for key in _OF_THE_FACTS if key in given), None)):
            raise entry.places[key].error(f"The cube {cube} is built in, so it takes no {key}.")
        for key in given.keys() & _LISTS:
            setattr(cube, key, "\n".join(given[key]))
        if "calendar" in given:
            cube.calendar = given["calendar"].look_up("calendar", run.calendars) if given["calendar"] else None
        run.change.save(run.fill(cube, entry))
        declared = given["measures"].values if "measures" in given else {}
        run.change.save(*map(run.fill, measures_named(cube, declared), declared.values()))
        GRANTS.apply(run, cube, entry)
        finish_cube(run.change, cube)


def _stored() -> list[Entry]:
    known, entries = catalog.current(), []
    for cube in all_cubes():
        others = {
            "levels": tuple(cube.level_names),
            "slices": tuple(cube.slice_names),
            "measures": Entry(MEASURES, {each.name: MEASURE.describe(each) for each in cube.measures.all()}),
            "calendar": cube.calendar.name if cube.calendar else None,
            "grants": GRANTS.stored(cube.pk, known),
        }
        entries.append(entry := CUBE.describe(cube, others))
        for key in _OF_THE_FACTS if cube.provider_id else ():
            del entry.values[key]
    return entries


SECTIONS = [Section("cubes", CUBE.read_list, _apply, _stored)]
