"""JSON in and out, with numbers kept exact."""

from codecs import BOM_UTF8
from typing import Any

from rest_framework.negotiation import BaseContentNegotiation
from rest_framework.parsers import BaseParser
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request

from tracker.common import exactjson


def body_of(request: Request) -> bytes:
    return request.body.removeprefix(BOM_UTF8)


class ExactParser(BaseParser):
    media_type = "application/json"

    def parse(self, stream: Any, media_type: str | None = None, parser_context: Any = None) -> Any:
        body = exactjson.loads(body_of(parser_context["request"]))
        # The body's own braces do not count towards a payload's depth.
        exactjson.check_value(body, "The body", depth=-1)
        return body


class ExactRenderer(BaseRenderer):
    media_type = "application/json"
    format = "json"
    charset = None

    def render(self, data: Any, accepted_media_type: str | None = None, renderer_context: Any = None) -> bytes:
        return b"" if data is None else exactjson.encode(data)


class AlwaysJSON(BaseContentNegotiation):
    """Whatever the headers say: `curl -d` calls JSON a form, and no alert should be lost over that."""

    def select_parser(self, request: Request, parsers: Any) -> Any:
        return parsers[0]

    def select_renderer(self, request: Request, renderers: Any, format_suffix: str | None = None) -> Any:
        return renderers[0], renderers[0].media_type
