"""Configuring a cube: what admin, files and providers have in common."""

from collections.abc import Iterable

from django.db import transaction

from limits.actions import supply
from limits.models import Arrival, Cube, Measure
from limits.queries.cubes import all_cubes
from tracker.common.cubes import Provided
from tracker.public.config import Change, Misconfigured
from tracker.public.items import catalog


def finish_cube(change: Change, row: Cube) -> None:
    """Call it once a cube and its measures have been written. It checks them together."""
    cube = all_cubes().get(pk=row.pk)
    measures = cube.measures.all()
    if not measures:
        raise Misconfigured(f"The cube {cube} needs a measure.", row)
    for measure in measures:
        if measure.unit_level and not cube.level(measure.unit_level):
            raise Misconfigured(f"The unit_level of {measure} is no level of {cube}.", measure, row, field="unit_level")
    if cube.is_polled:
        Arrival.objects.create(cube=cube, cause=Arrival.Cause.CUBE)
    else:
        supply.take_stock(cube, Arrival.Cause.CUBE)


def measures_named(cube: Cube, names: Iterable[str]) -> list[Measure]:
    """Each as it is stored, or else new."""
    return [cube.measure(name) or Measure(cube=cube, name=name) for name in names]


class Provision:
    """The `Host` for cubes that other apps provide."""

    def provide(self, change: Change, provided: Provided) -> None:
        named = {"server": provided.server, "name": provided.name}
        cube = Cube.objects.filter(**named).first() or Cube(**named, provider_id=provided.seen_with)
        if cube.provider_id != provided.seen_with:
            raise Misconfigured(f"There is already a cube {cube}, and this needs its name.", cube)
        was = cube.pk and cube.definition
        cube.source, cube.levels = provided.source, "\n".join(provided.levels)
        change.save(cube)
        measures = measures_named(cube, provided.measures)
        for measure, figure in zip(measures, provided.measures.values(), strict=True):
            measure.column, measure.aggregate, measure.unit, measure.unit_level = figure
        change.save(*measures)
        change.delete(*cube.measures.exclude(pk__in=[each.pk for each in measures]))
        if cube.definition != was:
            finish_cube(change, cube)

    @transaction.atomic
    def announce(self, server: str, name: str) -> None:
        catalog.hold()
        for cube in all_cubes().filter(server=server, name=name).exclude(provider=None):
            supply.take_stock(cube)
