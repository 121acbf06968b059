"""`rates`."""

import re
from datetime import date
from decimal import Decimal

from limits.actions.rates import check_rate, store_rates
from limits.models import Cube, Rate
from tracker.common import decimals
from tracker.public.config import Entry, Key, Misconfigured, Node, Run, Section, Shape, plain, values


def _day(node: Node) -> str:
    try:
        return date.fromisoformat(values.text(node)).isoformat()
    except ValueError:
        raise values.wrong(node, "a date, like 2027-01-29") from None


def _rate(node: Node) -> Decimal:
    if not re.fullmatch(r"[0-9]*\.?[0-9]+([eE][-+]?[0-9][0-9]?)?", text := values.text(node)):
        raise values.wrong(node, "a number above zero, like 1.0825")
    return _trimmed(Decimal(text))


def _trimmed(number: Decimal) -> Decimal:
    return Decimal(decimals.plain(number))


RATE = Shape(
    "rate",
    {
        "date": Key(_day),
        **plain(Rate, **{"from": "base", "to": "quote"}),
        "rate": Key(_rate, None, "rate", plain=True, load=_trimmed),
        "server": Key(values.name),
        "cube": Key(values.name),
    },
    ("date", "from", "to", "server", "cube"),
)


def _apply(run: Run, entries: list[Entry]) -> None:
    cubes: dict[tuple, Cube | None] = {(None, None): None} | {(c.server, c.name): c for c in Cube.objects.all()}
    rates = []
    for entry in entries:
        if missing := [key for key in ("from", "to", "rate") if key not in entry.values]:
            raise entry.place.error(f"This rate needs a {missing[0]}.")
        if entry.identity[3:] not in cubes:
            raise entry.place.error("Unknown cube. Give both server and cube, or neither for a rate that all share.")
        rates.append(rate := Rate(day=date.fromisoformat(entry.name), cube=cubes[entry.identity[3:]]))
        entry.fill(rate)
        try:
            check_rate(rate)
        except Misconfigured as fault:
            raise entry.place.error(fault.detail) from None
    store_rates(run.change.actor, rates)


def _stored() -> list[Entry]:
    return [
        RATE.describe(
            rate,
            {"date": str(rate.day), "server": rate.cube and rate.cube.server, "cube": rate.cube and rate.cube.name},
        )
        for rate in Rate.objects.prefetch_related("cube").order_by("day", "base", "quote", "cube_id")
    ]


SECTIONS = [Section("rates", RATE.read_list, _apply, _stored)]
