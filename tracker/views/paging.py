"""Which rows of a long list a page's address asks for. The templates are components/paging and components/onward."""

from collections.abc import Iterable
from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest

from tracker.common.web import whole_number
from tracker.queries.lists import MAX_ID

PAGE_SIZE = 50


def filters_of(request: HttpRequest, names: Iterable[str]) -> dict[str, str]:
    """A form sends its empty fields too, and they filter nothing."""
    return {name: value for name in names if (value := request.GET.get(name, "").strip())}


def numbered_page(request: HttpRequest, rows: Any, size: int = PAGE_SIZE) -> Page:
    return Paginator(rows, size).get_page(request.GET.get("page"))


def cursor_of(request: HttpRequest) -> int | None:
    return whole_number(text, "cursor", 0, MAX_ID) if (text := request.GET.get("cursor")) else None


def page_by_id(request: HttpRequest, rows: QuerySet[Any], *, oldest_first: bool = False) -> dict[str, Any]:
    """A page of `rows`, and the cursor that goes `onward` from it, if there are more."""
    if (cursor := cursor_of(request)) is not None:
        rows = rows.filter(pk__gt=cursor) if oldest_first else rows.filter(pk__lt=cursor)
    found = list(rows.order_by("pk" if oldest_first else "-pk")[: PAGE_SIZE + 1])
    return {"rows": found[:PAGE_SIZE], "onward": found[PAGE_SIZE - 1].pk if len(found) > PAGE_SIZE else None}
