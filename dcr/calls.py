"""One JSON call to the hub or the vendor: bounded in time and size, and never redirected."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from datetime import timedelta
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Any, NamedTuple

import httpx
from django.core.exceptions import ValidationError

from dcr.failure import Failure
from tracker.common import clock, credentials, exactjson
from tracker.common.errors import Refusal
from tracker.common.tables import quote

MAX_ANSWER_BYTES = 16 * 1024 * 1024
LONGEST_WAIT = timedelta(hours=1)
RATE_LIMITED, UNNAMED_WAIT = 429, timedelta(seconds=10)
# Besides 5xx. Bad credentials are no fault of the request, which should go through once they are put right.
PASSING = (401, 403, 408, 425, RATE_LIMITED)

_trusted = cache(httpx.create_ssl_context)


class Reply(NamedTuple):
    peer: str
    status: int
    headers: httpx.Headers
    content: bytes

    def json(self, *, always_retry: bool = False) -> Any:
        """The body of a success. `always_retry` is for a call whose refusal cannot be the fault of a request."""
        if not httpx.codes.is_success(self.status):
            failure = self.failure()
            failure.retry |= always_retry
            raise failure
        try:
            body = exactjson.loads(self.content or b"null")
            exactjson.check_value(body, "It")
        except Refusal as refusal:
            raise Failure(f"{self.peer}'s answer cannot be read. {refusal.detail}") from None
        return body

    def failure(self, cause: str = "") -> Failure:
        if httpx.codes.is_redirect(self.status):
            return Failure(f"{self.peer} answered {self.status}. Redirects are not followed: correct its address.")
        said = cause or (quote(self.content[:400].decode(errors="replace")) if self.content else "")
        wait = _wait(self.headers.get("Retry-After", ""))
        return Failure(
            f"{self.peer} answered {self.status}{': ' if said else '.'}{said}",
            retry=self.status >= 500 or self.status in PASSING,
            after=UNNAMED_WAIT if wait is None and self.status == RATE_LIMITED else wait,
        )


def _wait(header: str) -> timedelta | None:
    with suppress(ValueError, TypeError, OverflowError):
        wait = timedelta(seconds=int(header)) if header.isdigit() else parsedate_to_datetime(header) - clock.now()
        return max(timedelta(), min(wait, LONGEST_WAIT))
    return None


def secret(name: str) -> str:
    try:
        found = credentials.credential(name).strip()
    except Refusal as refusal:
        raise Failure(refusal.detail) from None
    # The HTTP library would quote it in its complaint.
    if not (found.isascii() and found.isprintable()):
        raise Failure(f"The credential {name} holds characters that cannot be sent.")
    return found


def call(
    peer: str, method: str, url: str, *, seconds: int, headers: Mapping[str, str], body: Any = None, **options: Any
) -> Reply:
    """`peer` starts a sentence. `options` are those of httpx."""
    # A compressed answer could be far larger than its first chunk shows.
    headers = {"User-Agent": "action-tracker", "Accept": "application/json", "Accept-Encoding": "identity", **headers}
    if body is not None:
        headers["Content-Type"], options["content"] = "application/json", exactjson.encode(body)

    async def exchange() -> Reply:
        # httpx's own time-outs start again with each byte, so one spans it all.
        async with (
            asyncio.timeout(seconds),
            httpx.AsyncClient(timeout=None, verify=_trusted()) as client,
            client.stream(method, url, headers=headers, **options) as response,
        ):
            content = bytearray()
            async for chunk in response.aiter_raw():
                content += chunk
                if len(content) > MAX_ANSWER_BYTES:
                    raise Failure(f"{peer}'s answer is longer than {MAX_ANSWER_BYTES:,} bytes.")
            said = bytes(content) if response.is_success else _without_secrets(bytes(content), headers)
            return Reply(peer, response.status_code, response.headers, said)

    try:
        return asyncio.run(exchange())
    except TimeoutError:
        raise Failure(f"{peer} did not answer within {seconds} s.") from None
    except httpx.ProtocolError:
        # The library's message quotes the answer, which may repeat the request.
        raise Failure(f"{peer} gave no answer in HTTP.") from None
    except httpx.HTTPError as error:
        raise Failure(f"{peer} gave no answer: {str(error)[:200] or type(error).__name__}") from None


def _without_secrets(refusal: bytes, headers: Mapping[str, str]) -> bytes:
    """A refusal may quote what it refused, and people read refusals."""
    sent = headers.get("Authorization", "").partition(" ")[2]
    for each in sorted(filter(None, {sent, *credentials.every_secret()}), key=len, reverse=True):
        for spelling in (each.encode(), exactjson.encode(each)[1:-1]):
            refusal = refusal.replace(spelling, b"***")
    return refusal


def check_address(text: str) -> None:
    """A validator, for an address that paths are added to."""
    try:
        url = httpx.URL(text)
        valid = url.scheme in ("http", "https") and url.host and 0 < (url.port or 80) < 65536
    except (httpx.InvalidURL, UnicodeError):
        valid = False
    if not valid or url.userinfo or set(text) & set(" ?#"):
        raise ValidationError("Write an address like https://example.com/api, with no password and no query.")


def check_names(names: object) -> None:
    """A validator, for a table from our names to another system's."""
    if not isinstance(names, Mapping) or not all(
        isinstance(each, str) and 0 < len(each) <= 200 and each.isprintable() for each in (*names, *names.values())
    ):
        raise ValidationError("Map each of our names to theirs, both as text of at most 200 characters.")
