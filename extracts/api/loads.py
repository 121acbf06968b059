"""Trading entities, and loading their books."""

from django.http import HttpRequest
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BooleanField, CharField, DateTimeField, IntegerField, Serializer, TimeField

from extracts.actions import loading
from extracts.api.lists import ENTITY, ListView, narrowed
from extracts.queries import entities, runs
from extracts.source import files
from tracker.common.errors import Invalid
from tracker.common.tables import DATE_ORDERS, DECIMAL_MARKS
from tracker.public.api import PAGING, Body, FileField, View, page_of
from tracker.public.items import Access


class TradingEntity(Serializer):
    code = CharField()
    name = CharField()
    require_title = BooleanField()
    data_due = TimeField(allow_null=True)
    extract_due = TimeField(allow_null=True)


class TradingLoad(Serializer):
    id = IntegerField()
    trading_entity = CharField(source="entity.code")
    loaded_at = DateTimeField()
    loaded_by = CharField()
    contracts = IntegerField()
    lots = IntegerField()
    movements = IntegerField()
    confirmed = BooleanField(help_text="It halved a table, and was confirmed.")
    replaced_at = DateTimeField(allow_null=True)


class TradingLoaded(Serializer):
    loads = TradingLoad(many=True, source="books", help_text="One for each entity.")
    skipped = serializers.ListField(child=CharField(), help_text="Titles, notes, sheets and columns left out.")


class TradingConfirmation(Body):
    confirm = BooleanField(default=False, help_text="Load it even if it halves a table.")


class TradingOptions(TradingConfirmation):
    decimal_mark = CharField(default=None, help_text="point or comma, where no cell settles it.")
    date_order = CharField(default=None, help_text="day-first or month-first, where no cell settles it.")


class TradingUpload(TradingOptions):
    contracts = FileField()
    lots = FileField()
    movements = FileField()


def load_upload(access: Access, request: HttpRequest) -> loading.Loaded:
    """The page's form is the same as REST's."""
    loading.require_loader(access)
    sent, fields = files.in_form(request), request.GET.dict() | request.POST.dict()
    options = TradingOptions(
        data={name: text for name, text in fields.items() if text and name != "csrfmiddlewaretoken"}
    )
    if not options.is_valid():
        name, (cause, *_) = next(iter(options.errors.items()))
        raise Invalid(f"{name[:40]}: {cause}")
    given = options.validated_data
    for name, ways in (("decimal_mark", DECIMAL_MARKS), ("date_order", DATE_ORDERS)):
        if given[name] not in (None, *ways):
            raise Invalid(f"{name} is {' or '.join(ways)}.")
    source = files.Files(sent, given["decimal_mark"], given["date_order"])
    return loading.load_files(access.actor, source, confirm=given["confirm"])


class Entities(ListView):
    @extend_schema(operation_id="list_trading_entities", parameters=PAGING, responses=page_of(TradingEntity))
    def get(self, request: Request) -> Response:
        """The entities that you may see."""
        self.query()
        return self.newest_first(entities.visible(self.access()), TradingEntity)


class Loads(ListView):
    @extend_schema(operation_id="list_trading_loads", parameters=[ENTITY, *PAGING], responses=page_of(TradingLoad))
    def get(self, request: Request) -> Response:
        """Loads, newest first."""
        return self.newest_first(narrowed(runs.loads(self.access()), self.query(["trading_entity"])), TradingLoad)

    @extend_schema(
        operation_id="load_trading", request={"multipart/form-data": TradingUpload}, responses={201: TradingLoaded}
    )
    def post(self, request: Request) -> Response:
        """Replace the book of every entity that the files name. It needs the load grant on each."""
        return Response(TradingLoaded(load_upload(self.access(), request._request)).data, 201)


class ViewLoads(View):
    @extend_schema(operation_id="load_trading_views", request=TradingConfirmation, responses={201: TradingLoaded})
    def post(self, request: Request, code: str) -> Response:
        """Read the entity's views in its database now, as each run does. It needs the load grant."""
        loaded = loading.load_views(self.actor, code, confirm=self.body(TradingConfirmation)["confirm"])
        return Response(TradingLoaded(loaded).data, 201)


routes = [
    path("trading-entities/", Entities.as_view(), name="trading-entities"),
    path("trading-entities/<str:code>/loads/", ViewLoads.as_view(), name="trading-view-loads"),
    path("trading-loads/", Loads.as_view(), name="trading-loads"),
]
