"""What a page's address asks for."""

from collections.abc import Collection

from django.http import HttpRequest

from tracker.common.web import whole_number
from tracker.public.api import MAX_ID

PAGE_SIZE = 50


def cursor_of(request: HttpRequest) -> int | None:
    return whole_number(request.GET["cursor"], "cursor", 0, MAX_ID) if "cursor" in request.GET else None


def filters_of(request: HttpRequest, names: Collection[str]) -> dict[str, str]:
    """A form sends its empty fields too, and they filter nothing."""
    return {name: value for name in names if (value := request.GET.get(name, "").strip())}
