"""What the pages read from their addresses."""

from collections.abc import Iterable

from django.http import HttpRequest

from limits.queries import history
from tracker.common.web import whole_number
from tracker.public.pages import filters_of

SPANS = {history.RECENT: "60 dates", history.DATES: "260 dates", 1300: "1,300 dates", history.MOST_DATES: "All"}


def cube_filters(request: HttpRequest, names: Iterable[str]) -> dict[str, str]:
    """`cube` may be Server/Name, so that one control can choose both."""
    given = filters_of(request, names)
    if "/" in given.get("cube", ""):
        given["server"], _, given["cube"] = given["cube"].partition("/")
    return given


def span_of(text: str | None) -> int | None:
    return whole_number(text, "dates", 1, history.MOST_DATES) if text else None


def kind_of(request: HttpRequest) -> str:
    return request.GET.get("kind", "xlsx")
