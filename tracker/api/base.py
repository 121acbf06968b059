"""What every view starts from: the caller, a checked body, and paging."""

from collections.abc import Callable, Collection
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.utils import timezone
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param
from rest_framework.views import APIView

from tracker import catalog
from tracker.access import Access
from tracker.common.actor import Actor
from tracker.common.errors import Invalid
from tracker.common.web import whole_number
from tracker.queries.lists import MAX_ID

PAGE_SIZE = 50
MAX_PAGE_SIZE = 1000
PAGING = ("page_size", "cursor")


class Body(serializers.Serializer):
    """A request's body. A misspelt field is an error, and a null is the same as leaving the field out."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict):
            data = {name: value for name, value in data.items() if value is not None}
            if unknown := data.keys() - self.fields.keys():
                raise Invalid(f"There is no field {min(unknown)[:40]!r}. There are: {', '.join(self.fields)}.")
        return super().to_internal_value(data)


@extend_schema_field(OpenApiTypes.BINARY)
class FileField(serializers.FileField):
    """A file of a multipart form, which the schema would otherwise show as an address."""


class View(APIView):
    _is_in_own_zone = False

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        """A token's user has their zone here as on pages. Authentication has just read the catalog."""
        super().initial(request, *args, **kwargs)
        if not getattr(self, "checks_token_itself", False) and self.actor.token:
            self._is_in_own_zone = True
            timezone.activate(catalog.unsafe_last_seen().zone_of(self.actor.user_id))

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        try:
            return super().dispatch(request, *args, **kwargs)
        finally:
            if self._is_in_own_zone:
                timezone.deactivate()

    @property
    def actor(self) -> Actor:
        assert isinstance(self.request.auth, Actor)
        return self.request.auth

    def access(self) -> Access:
        return Access(self.actor)

    def body(self, shape: type[Body]) -> dict[str, Any]:
        # DRF would take it for {}, which unassigns an item.
        if not self.request.body:
            raise Invalid("The body is empty. Send a JSON object.", code="malformed_json")
        parsed = shape(data=self.request.data)
        parsed.is_valid(raise_exception=True)
        return dict(parsed.validated_data)

    def query(self, known: Collection[str] = ()) -> dict[str, str]:
        """The query's parameters, apart from those for paging."""
        for name, values in self.request.query_params.lists():
            if name not in known and name not in PAGING:
                listed = ", ".join([*known, *PAGING])
                raise Invalid(f"There is no filter {name[:40]!r}. There are: {listed}.", code="unknown_filter")
            if len(values) > 1:
                raise Invalid(f"{name} is given more than once.", code="invalid_filter")
        return {name: str(value) for name, value in self.request.query_params.items() if name in known}

    def page_size(self) -> int:
        asked = whole_number(self.request.query_params.get("page_size", PAGE_SIZE), "page_size", 1, MAX_ID)
        return min(asked, MAX_PAGE_SIZE)

    def paging(self) -> tuple[int, int | None]:
        """The page's size, and the cursor that it starts beyond."""
        given = self.request.query_params
        return self.page_size(), whole_number(given["cursor"], "cursor", 0, MAX_ID) if "cursor" in given else None

    def page(self, rows: list[Any], cursor: int | str | None = None) -> Response:
        link = None if cursor is None else replace_query_param(self.request.build_absolute_uri(), "cursor", cursor)
        return Response({"results": rows, "next": link})

    def newest(self, rows: QuerySet, key: str = "pk") -> tuple[list[Any], int | None]:
        """The page of these rows that was asked for, in falling order of `key`, and the cursor to the next."""
        size, before = self.paging()
        beyond = rows if before is None else rows.filter(**{f"{key}__lt": before})
        found = list(beyond.order_by(f"-{key}")[: size + 1])
        return found[:size], getattr(found[size - 1], key) if len(found) > size else None

    def page_by(self, key: str, fetch: Callable[[int, int | None], list[dict[str, Any]]]) -> Response:
        """A page of the rows that `fetch(limit, before)` gives, in falling order of `key`."""
        self.query()
        size, before = self.paging()
        rows = fetch(size + 1, before)
        return self.page(rows[:size], rows[size - 1][key] if len(rows) > size else None)
