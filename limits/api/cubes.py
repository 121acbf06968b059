"""Cubes, their loads, and exchange rates."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from limits.actions import loads, rates
from limits.api import cube_shapes as shapes
from limits.cubes.sent import Hints
from limits.models import Cube, Load, Rate
from limits.queries.cubes import cube_named, known_cube, visible_cubes
from limits.queries.freshness import with_freshness
from limits.queries.loads import dates_of, load_numbered, loads_of
from limits.queries.rates import visible_rates
from tracker.common import exactjson, tables
from tracker.common.errors import Invalid
from tracker.common.transfers import uploaded
from tracker.public.api import PAGING, View, page_of
from tracker.public.items import Access


def load_upload(access: Access, cube: Cube, request: HttpRequest) -> Load:
    """Load the file of a multipart form, from a program or from the cube's page."""
    loads.require_loading(access, cube)
    file = uploaded(request, tables.MAX_BYTES)
    given = request.GET.dict() | request.POST.dict() | {"csrfmiddlewaretoken": ""}
    form = shapes.FactsUpload(data={name: value for name, value in given.items() if value} | {"file": file})
    if not form.is_valid():
        raise Invalid(" ".join(f"{name}: {errors[0]}" for name, errors in form.errors.items()))
    options = {name: value for name, value in form.validated_data.items() if name != "file"}
    hints = Hints(*(options.pop(name, None) for name in Hints._fields))
    return loads.load_facts(access.actor, cube, file.read(), file_name=file.name or "", hints=hints, **options)


class _Lists(View):
    def listed(self, shape: Any, rows: QuerySet, key: str = "pk") -> Response:
        found, cursor = self.newest(rows, key)
        return self.page(shape(found, many=True).data, cursor)


class Cubes(_Lists):
    @extend_schema(operation_id="list_cubes", parameters=PAGING, responses=page_of(shapes.CubeSummary))
    def get(self, request: Request) -> Response:
        """The cubes that you may see, each with how fresh its facts are."""
        self.query()
        cubes, cursor = self.newest(visible_cubes(self.access()))
        return self.page([shapes.CubeSummary(each).data for each in with_freshness(cubes)], cursor)


class OneCube(View):
    @extend_schema(operation_id="get_cube", responses=shapes.CubeSummary)
    def get(self, request: Request, server: str, name: str) -> Response:
        """Its levels and measures, and how fresh its facts are."""
        return Response(shapes.CubeSummary(with_freshness([cube_named(self.access(), server, name)])[0]).data)


class Dates(_Lists):
    @extend_schema(operation_id="list_cube_dates", parameters=PAGING, responses=page_of(shapes.CubeDate))
    def get(self, request: Request, server: str, name: str) -> Response:
        """The dates that have facts, latest first."""
        self.query()
        return self.listed(shapes.CubeDate, dates_of(cube_named(self.access(), server, name)), "number")


class _OfLoad(View):
    def cube(self) -> Cube:
        return known_cube(self.access(), self.kwargs["server"], self.kwargs["name"])

    def answer(self, cube: Cube, load_id: int, status: int = 200) -> Response:
        return Response(shapes.CubeLoad(load_numbered(self.access(), cube, load_id)).data, status)


class Facts(_OfLoad):
    @extend_schema(
        operation_id="load_facts", request={"multipart/form-data": shapes.FactsUpload}, responses={201: shapes.CubeLoad}
    )
    def post(self, request: Request, **named: str) -> Response:
        """Replace a date's facts, all or nothing. A file under half the size of what it replaces is a 409."""
        cube = self.cube()
        return self.answer(cube, load_upload(self.access(), cube, request._request).pk, 201)


class Loads(_OfLoad, _Lists):
    @extend_schema(operation_id="list_loads", parameters=PAGING, responses=page_of(shapes.CubeLoad))
    def get(self, request: Request, **named: str) -> Response:
        """The cube's loads, newest first. With only the load grant, your own."""
        self.query()
        return self.listed(shapes.CubeLoad, loads_of(self.access(), self.cube()))


class OneLoad(_OfLoad):
    @extend_schema(operation_id="get_load", responses=shapes.CubeLoad)
    def get(self, request: Request, id: int, **named: str) -> Response:
        """One load."""
        return self.answer(self.cube(), id)


class Confirm(_OfLoad):
    @extend_schema(operation_id="confirm_load", request=None, responses=shapes.CubeLoad)
    def post(self, request: Request, id: int, **named: str) -> Response:
        """Put a waiting load in force."""
        return self.answer(loads.confirm_load(self.actor, self.cube(), id).cube, id)


class Withdraw(_OfLoad):
    @extend_schema(operation_id="withdraw_load", request=shapes.LoadWithdrawal, responses=shapes.CubeLoad)
    def post(self, request: Request, id: int, **named: str) -> Response:
        """Take a load's facts away, and bring back what they replaced."""
        cube = self.cube()
        loads.withdraw_load(self.actor, cube, id, self.body(shapes.LoadWithdrawal)["reason"])
        return self.answer(cube, id)


def _push(view: View, cube: Cube | None) -> Response:
    sent = [Rate(**each) for each in view.body(shapes.SentRates)["rates"]]
    return Response({"changed": rates.push_rates(view.actor, cube, sent)})


class Rates(_Lists):
    @extend_schema(
        operation_id="list_rates",
        parameters=[*PAGING, OpenApiParameter("from"), OpenApiParameter("to")],
        responses=page_of(shapes.ExchangeRate),
    )
    def get(self, request: Request) -> Response:
        """The exchange rates that serve the cubes you may see."""
        fields = {"from": "base", "to": "quote"}
        asked = {fields[name]: value for name, value in self.query(fields).items()}
        exactjson.check_text("".join(asked.values()), "A filter")
        return self.listed(shapes.ExchangeRate, visible_rates(self.access()).filter(**asked))

    @extend_schema(operation_id="set_shared_rates", request=shapes.SentRates, responses=shapes.RatesStored)
    def post(self, request: Request) -> Response:
        """Set rates for all cubes, all or nothing. For administrators."""
        return _push(self, None)


class CubeRates(_OfLoad):
    @extend_schema(operation_id="set_cube_rates", request=shapes.SentRates, responses=shapes.RatesStored)
    def post(self, request: Request, **named: str) -> Response:
        """Set rates for this cube alone, all or nothing. It needs the load grant."""
        return _push(self, self.cube())


_CUBE = "cubes/<str:server>/<str:name>/"

urlpatterns = [
    path("cubes/", Cubes.as_view(), name="cubes"),
    path(_CUBE, OneCube.as_view(), name="cube"),
    path(f"{_CUBE}dates/", Dates.as_view(), name="cube-dates"),
    path(f"{_CUBE}facts/", Facts.as_view(), name="cube-facts"),
    path(f"{_CUBE}loads/", Loads.as_view(), name="cube-loads"),
    path(f"{_CUBE}loads/<int:id>/", OneLoad.as_view(), name="cube-load"),
    path(f"{_CUBE}loads/<int:id>/confirm/", Confirm.as_view(), name="cube-load-confirm"),
    path(f"{_CUBE}loads/<int:id>/withdraw/", Withdraw.as_view(), name="cube-load-withdraw"),
    path(f"{_CUBE}rates/", CubeRates.as_view(), name="cube-rates"),
    path("rates/", Rates.as_view(), name="rates"),
]
