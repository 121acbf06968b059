"""The `limits` section."""

from dataclasses import MISSING, dataclass, fields
from datetime import date
from functools import partial
from typing import Any

from limits import drafting
from limits.actions.declaring import Declared, declare
from limits.models import Cube
from limits.queries.checks import terms_of
from limits.queries.cubes import all_cubes
from limits.terms import Terms, as_data
from tracker.common.errors import Refusal
from tracker.public.config import Entry, Key, Node, Run, Section, Shape, values


def _plain(node: Node) -> Any:
    if isinstance(node.value, dict):
        raise values.wrong(node, "a single value")
    if isinstance(node.value, list):
        if not node.key.endswith("values"):
            raise values.wrong(node, "a single value")
        return [values.text(each) for each in node.value]
    return node.value


def _read(name: str, node: Node) -> Any:
    written = _plain(node)
    try:
        return drafting.READERS[name](name, written)
    except Refusal as refusal:
        raise node.place.error(refusal.detail) from None


_DEFAULTS = {each.name: each.default for each in fields(Terms) if each.default is not MISSING}

LIMIT = Shape(
    "limit",
    {
        **{name: Key(values.name) for name in ("name", "server", "cube")},
        **{name: Key(partial(_read, name), _DEFAULTS.get(name)) for name in drafting.READERS},
    },
    ("name", "server", "cube", "polling", "start_date"),
)


@dataclass
class _Stored(Entry):
    """Known by its row, so that new dates read as a change and not as another limit."""

    pk: int = 0

    @property
    def identity(self) -> tuple[str | None, ...]:
        return self.values["name"], str(self.pk)


def _stored() -> list[Entry]:
    return [
        _Stored(LIMIT, _describe(terms, cube), pk=pk)
        for cube in Cube.objects.order_by("pk")
        for pk, terms in terms_of(cube).items()
    ]


def _describe(terms: Terms, cube: Cube) -> dict[str, Any]:
    described: dict[str, Any] = {"name": terms.name, "server": cube.server, "cube": cube.name}
    for name in drafting.READERS:
        value = getattr(terms, name)
        if type(value) is tuple:
            # To the engine, a list is one of entries.
            value = tuple(map(as_data, value))
        elif value and type(value) not in (str, date):
            value = as_data(value)
        described[name] = value
    return described


def _apply(run: Run, entries: list[Entry]) -> None:
    cubes = {(cube.server, cube.name): cube for cube in all_cubes()}
    declared = []
    for entry in entries:
        said = dict(entry.values)
        server, name = said.pop("server", None), said.pop("cube", None)
        if not (server and name):
            raise entry.place.error("This limit needs a server and a cube.")
        if (server, name) not in cubes:
            similar = values.nearest(f"{server}/{name}", map(str, cubes.values()), cutoff=0.6)
            advice = f"Did you mean {similar!r}?" if similar else "Declare it under cubes."
            raise entry.place_of("cube").error(f"Unknown cube {name!r} on {server!r}. {advice}")
        declared.append(Declared(cubes[server, name], said, partial(_locate, entry)))
    run.remarks += declare(run.change, declared)


def _locate(entry: Entry, refusal: Refusal) -> Refusal:
    place = entry.place_of(refusal.field) if isinstance(refusal, drafting.BadTerm) else entry.place
    return place.error(f"Limit {entry.name!r}: {refusal.detail}")


SECTIONS = [Section("limits", LIMIT.read_list, _apply, _stored, takes_repeats=True)]
