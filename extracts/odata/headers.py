"""What a request's headers say: who is calling, and how they want the answer."""

import re
from typing import NamedTuple

from django.http import HttpRequest
from django.http.request import MediaType

from extracts.odata.errors import NotAcceptable, Unsupported
from tracker.common.actor import Actor
from tracker.common.errors import Unauthenticated
from tracker.common.web import token_secret
from tracker.public.api import token_actor
from tracker.public.items import Access, catalog

JSON, XML, TEXT = "application/json", "application/xml", "text/plain"

_PAGE_SIZE = re.compile(r'(?:^|,)\s*((?:odata\.)?maxpagesize)\s*=\s*"?([1-9][0-9]{0,18})"?\s*(?:[,;]|$)', re.IGNORECASE)


class Preference(NamedTuple):
    name: str
    """As the caller spelt it."""
    size: int


class Form(NamedTuple):
    """How JSON is to be written."""

    with_context: bool
    numbers_as_text: bool

    @property
    def content_type(self) -> str:
        metadata, quoted = "minimal" if self.with_context else "none", str(self.numbers_as_text).lower()
        return f"{JSON};odata.metadata={metadata};odata.streaming=true;IEEE754Compatible={quoted};charset=utf-8"


def caller(request: HttpRequest) -> Access:
    if authorization := request.headers.get("Authorization"):
        known = catalog.current()
        return Access(token_actor(token_secret(authorization), known), known)
    if request.user.is_authenticated:
        return Access(Actor.of(request.user))
    raise Unauthenticated("Send an API token: as the password of Basic authentication, or as a Bearer token.")


def check_version(request: HttpRequest) -> None:
    if not re.match(r"\s*([4-9]|[1-9][0-9]+)\.[0-9]", request.headers.get("OData-MaxVersion", "4.0")):
        raise Unsupported("This service speaks OData 4.0, which OData-MaxVersion rules out.")
    if not re.match(r"\s*4\.01?\s*(;|$)", request.headers.get("OData-Version", "4.0")):
        raise Unsupported("OData-Version is 4.0 or 4.01.")


def preferred_page_size(request: HttpRequest) -> Preference | None:
    """A preference is only a wish, so by the rules of HTTP a bad one is no error."""
    found = _PAGE_SIZE.search(request.headers.get("Prefer", ""))
    return Preference(found[1].lower(), int(found[2])) if found else None


def negotiate(request: HttpRequest, asked: str | None, offered: str) -> Form:
    """Refuses a caller who does not take the offered type. `asked` is $format, which overrides Accept."""
    listed = request.headers.get("Accept") or "*/*"
    if asked is not None:
        listed = {"json": JSON, "xml": XML}.get(asked.lower(), asked)
    ranges = (offered, offered.partition("/")[0] + "/*", "*/*")
    try:
        kinds = [MediaType(each) for each in listed.lower().split(",")]
    except (ValueError, LookupError):
        kinds = []
    for kind in sorted(kinds, key=lambda kind: -kind.quality):
        parameters = {name.removeprefix("odata."): str(value) for name, value in kind.params.items()}
        takes = kind.quality and f"{kind.main_type}/{kind.sub_type}" in ranges
        if takes and parameters.get("metadata", "minimal") in ("minimal", "none"):
            return Form(parameters.get("metadata") != "none", parameters.get("ieee754compatible") == "true")
    detail = ", with odata.metadata=minimal or none" if offered == JSON else ""
    raise NotAcceptable(f"This is served only as {offered}{detail}.")
