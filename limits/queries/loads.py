from django.db.models import Exists, Func, IntegerField, OuterRef, QuerySet

from limits.models import Cube, CubeDate, CubeRight, Load, Part
from tracker.common.errors import NotFound
from tracker.public.items import Access


def loads_of(access: Access, cube: Cube) -> QuerySet[Load]:
    """Newest first. Notes may quote a file, so whoever may load but not see the cube gets only their own."""
    loads = cube.loads.annotate(in_force=Exists(Part.objects.filter(load=OuterRef("pk"), in_force=True)))
    if not access.sees(cube.pk):
        loads = loads.filter(sent_by=access.actor.name) if access.holds(CubeRight.LOAD, cube.pk) else loads.none()
    return loads.order_by("-pk")


def load_numbered(access: Access, cube: Cube, load_id: int) -> Load:
    if load := loads_of(access, cube).filter(pk=load_id).first():
        return load
    raise NotFound(f"{cube} has no load {load_id} that you may see.", code="unknown_load")


def dates_of(cube: Cube) -> QuerySet[CubeDate]:
    """Latest first. `number` counts the days, for a cursor."""
    number = Func("day", template="(%(expressions)s - DATE '0001-01-01')", output_field=IntegerField())
    return cube.dates.annotate(number=number).order_by("-day")
