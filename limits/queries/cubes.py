"""Which cubes someone may see or feed."""

from django.db.models import QuerySet

from limits.models import Cube
from tracker.common import exactjson
from tracker.common.errors import NotFound
from tracker.public.items import Access


def all_cubes() -> QuerySet[Cube]:
    return Cube.objects.select_related("calendar").prefetch_related("measures")


def visible_cubes(access: Access) -> QuerySet[Cube]:
    return all_cubes().filter(pk__in=access.visible(Cube))


def known_cubes(access: Access) -> QuerySet[Cube]:
    """Those too that the actor may only load."""
    return all_cubes().filter(pk__in=[*filter(access.knows_of, access.catalog.audiences_of[Cube])])


def cube_named(access: Access, server: str, name: str) -> Cube:
    """A cube that the actor sees."""
    return _named(visible_cubes(access), server, name)


def known_cube(access: Access, server: str, name: str) -> Cube:
    """A cube on which the actor holds any grant. For a write, so that a feed is told 403 and not 404."""
    return _named(known_cubes(access), server, name)


def _named(cubes: QuerySet[Cube], server: str, name: str) -> Cube:
    exactjson.check_text(server + name, "The cube's name")
    if cube := cubes.filter(server=server, name=name).first():
        return cube
    raise NotFound(f"There is no cube {name[:100]!r} on {server[:100]!r} that you may use.", code="unknown_cube")
