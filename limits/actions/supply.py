"""Keeps each cube's list of dates in step with its source, and leaves word of every change for evaluation."""

from collections.abc import Mapping
from datetime import date, datetime, timedelta

from django.db import transaction
from django.db.models import Q

from limits.cubes.facts import dates_in, opened
from limits.members import fold
from limits.models import Arrival, Cube, Load, Part, Supply
from limits.models.cubes import FILE
from limits.queries.cubes import all_cubes
from tracker.common import clock, sql
from tracker.common.cubes import Dated
from tracker.common.errors import Refusal

LOOK_EVERY = timedelta(minutes=1)
USUAL_OVER_DATES = 5


def hold(cube: Cube) -> Supply:
    """Keep others from changing the cube's dates until the transaction ends."""
    return Supply.objects.select_for_update().get_or_create(cube=cube)[0]


def due_for_a_look() -> list[Cube]:
    unseen = Q(supply__looked_at=None) | Q(supply__looked_at__lte=clock.now() - LOOK_EVERY)
    return [cube for cube in all_cubes().filter(unseen).exclude(source=FILE) if cube.is_polled]


def look(cube: Cube) -> None:
    """Ask a source outside the product for its dates. If it fails, the cube is unreadable until a later look."""
    began, dates, fault = clock.now(), None, ""
    try:
        with opened(cube) as source:
            dates = dates_in(source)
    except Exception as error:
        # A plug-in may raise anything, and the cube must not go on looking well.
        fault = error.detail if isinstance(error, Refusal) else f"The source failed: {error!r}"[:300]
    record(cube, began, dates, fault)


@transaction.atomic
def record(cube: Cube, began: datetime, dates: Mapping[date, Dated] | None, fault: str = "") -> None:
    """Store what a reading that `began` then has found, unless a later one has been stored."""
    supply = hold(cube)
    if not cube.is_polled or (supply.looked_at and supply.looked_at > began):
        return
    if dates is not None:
        _store_dates(cube, dates)
    if fault != supply.fault:
        Arrival.objects.create(cube=cube, cause=Arrival.Cause.CUBE)
    supply.looked_at, supply.fault, supply.gap = began, fault, ""
    supply.save()


def take_stock(cube: Cube, cause: str = Arrival.Cause.FACTS) -> None:
    """For a source inside the product, in the transaction that changed its facts."""
    supply = hold(cube)
    with opened(cube) as source:
        dates = dates_in(source)
    if not _store_dates(cube, dates, cause) and dates:
        Arrival.objects.create(cube=cube, cause=cause)
    supply.fault, supply.gap = "", _gap(cube, max(dates)) if dates and cube.source == FILE else ""
    supply.save()


def _store_dates(cube: Cube, dates: Mapping[date, Dated], cause: str = Arrival.Cause.FACTS) -> bool:
    """Returns whether any date's facts are new, changed or gone."""
    now = clock.now()
    known = {row[0]: Dated(*row) for row in cube.dates.values_list("day", "rows", "digest", "arrived_at")}
    changed, rewritten = [*known.keys() - dates.keys()], []
    for day, found in dates.items():
        was = known.get(day)
        same = was and was[:3] == found[:3] and (found.digest or found.arrived_at in (None, was.arrived_at))
        if not same:
            changed.append(day)
        if not same or (was and found.arrived_at not in (None, was.arrived_at)):
            rewritten.append((cube.pk, day, found.rows, found.digest, found.arrived_at or now))
    if outdated := [*changed, *(row[1] for row in rewritten)]:
        sql.run("DELETE FROM limits_cubedate WHERE cube_id = %s AND day = ANY(%s)", cube.pk, outdated)
        sql.copy("limits_cubedate (cube_id, day, rows, digest, arrived_at)", rewritten)
        sql.copy("limits_arrival (cube_id, day, cause, at)", ((cube.pk, day, str(cause), now) for day in changed))
    return bool(changed)


def _slices_due(cube: Cube, latest: date) -> list[str]:
    """Those that the cube lists, or else those that its recent dates had: the first to come is not the whole date."""
    if cube.slice_names:
        return cube.slice_names
    recent = cube.dates.filter(day__lt=latest).order_by("-day").values("day")[:USUAL_OVER_DATES]
    usual = Part.objects.filter(cube=cube, day__in=recent, in_force=True).exclude(slice="")
    return sorted(dict(usual.values_list("slice", "load__slice")).values())


def _gap(cube: Cube, latest: date) -> str:
    """Why the latest date's facts are not the whole picture, if they are not."""
    in_force = Part.objects.filter(cube=cube, day=latest, in_force=True)
    held = dict(in_force.values_list("slice", "load__loaded_at"))
    if "" not in held and (missing := [name for name in _slices_due(cube, latest) if fold(name) not in held]):
        return f"The facts for {latest} still lack {', '.join(missing)}."
    withdrawn = Part.objects.filter(
        cube=cube,
        day__gte=latest,
        load__state=Load.State.WITHDRAWN,
        load__withdrawn_at__gte=max(filter(None, held.values())),
    )
    for part in withdrawn.order_by("-day"):
        replaced = in_force.filter(slice="", load__gt=part.load_id).exists()
        if part.day > latest or not (part.slice in held or replaced):
            return f"Facts for {part.day} were withdrawn, and nothing has been loaded in their place."
    return ""
