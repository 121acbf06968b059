from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest

from tracker.common.web import whole_number

PAGE_SIZE = 50


def cursor_in(request: HttpRequest) -> int:
    """0 on a first page."""
    return whole_number(request.GET.get("cursor", 0), "cursor", 0, 2**31 - 1)


def newest_first(request: HttpRequest, rows: QuerySet[Any]) -> dict[str, Any]:
    """A page of `rows`, and the cursor that goes `onward` from it, if there are more."""
    cursor = cursor_in(request)
    found = list((rows.filter(pk__lt=cursor) if cursor else rows)[: PAGE_SIZE + 1])
    return {"rows": found[:PAGE_SIZE], "onward": found[PAGE_SIZE - 1].pk if len(found) > PAGE_SIZE else None}
