"""What drf-spectacular cannot work out by itself."""

from typing import Any

from drf_spectacular.authentication import SessionScheme
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiParameter

from tracker.api import answers, problems
from tracker.api.base import MAX_PAGE_SIZE, PAGE_SIZE
from tracker.queries.filters import CHOICES, ItemFilter

PAGING = [
    OpenApiParameter("page_size", int, default=PAGE_SIZE, description=f"At most {MAX_PAGE_SIZE:,}."),
    OpenApiParameter("cursor", str, description="As in the link to the next page."),
]
ITEM_FILTERS = [OpenApiParameter(name, str, enum=CHOICES.get(name)) for name in ItemFilter.names()]


class Schema(AutoSchema):
    def get_operation(self, *args: Any, **kwargs: Any) -> Any:
        if operation := super().get_operation(*args, **kwargs):
            refusal = self.resolve_serializer(answers.Problem(), "response").ref
            operation["responses"]["default"] = {
                "description": "A refusal.",
                "content": {problems.MEDIA_TYPE: {"schema": refusal}},
            }
        return operation


class BearerScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = "tracker.api.authentication.Bearer"
    name = "token"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


class CookieScheme(SessionScheme):  # type: ignore[no-untyped-call]
    target_class = "tracker.api.authentication.Session"
