"""What the pages read from their addresses."""

from collections.abc import Iterable

from django.http import HttpRequest

from limits.queries import history
from tracker.common.web import whole_number

SPANS = {history.RECENT: "60 dates", history.DATES: "260 dates", 1300: "1,300 dates", history.MOST_DATES: "All"}


def filters_of(request: HttpRequest, names: Iterable[str]) -> dict[str, str]:
    """`cube` may be Server/Name, so that one control can choose both."""
    given = {name: request.GET.get(name, "") for name in names}
    if "/" in given.get("cube", ""):
        given["server"], _, given["cube"] = given["cube"].partition("/")
    return given


def span_of(text: str | None) -> int | None:
    return whole_number(text, "dates", 1, history.MOST_DATES) if text else None


def kind_of(request: HttpRequest) -> str:
    return request.GET.get("kind", "xlsx")
