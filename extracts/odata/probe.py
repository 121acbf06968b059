"""Reading the service as a client would, through its routes and as the same caller, but inside this process."""

from collections.abc import Iterator
from urllib.parse import unquote

import msgspec
from django.http import HttpRequest, HttpResponse
from django.urls import resolve, reverse

from extracts.odata.schema import FEEDS
from extracts.queries.status import Finding, State


def read_service(asking: HttpRequest) -> Iterator[Finding]:
    if (described := _get(asking, reverse("odata:metadata"))).status_code == 200:
        yield Finding(State.OK, "$metadata is served.")
    else:
        yield _refused("$metadata", described)
    for feed in FEEDS:
        answer = _get(asking, reverse("odata:resource", args=[feed.entity_set]), "$top=1&$count=true")
        if answer.status_code != 200:
            yield _refused(feed.entity_set, answer)
            continue
        body = msgspec.json.decode(answer.content)
        count = body["@odata.count"]
        if count and not body["value"]:
            yield Finding(State.FAILING, f"{feed.entity_set} should have rows, and gave none.")
        else:
            yield Finding(State.OK, f"{feed.entity_set} was read just now. Rows for you: {count:,}.")


def _get(asking: HttpRequest, path: str, query: str = "") -> HttpResponse:
    request = HttpRequest()
    request.method, request.path, request.user = "GET", unquote(path), asking.user
    request.META = {"HTTP_HOST": asking.get_host(), "QUERY_STRING": query}
    request.META["HTTP_AUTHORIZATION"] = asking.headers.get("Authorization", "")
    route = resolve(request.path)
    response: HttpResponse = route.func(request, **route.kwargs)
    return response


def _refused(name: str, answer: HttpResponse) -> Finding:
    message = msgspec.json.decode(answer.content)["error"]["message"]
    return Finding(State.FAILING, f"{name} answered {answer.status_code}. {message}")
