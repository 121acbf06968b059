"""Calls to a tenant, with a token that is kept until it expires."""

import base64
import threading
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any, TypeVar

import msgspec

from dcr import calls
from dcr.failure import Failure
from dcr.hubs.protocol import HubSettings
from tracker.common import clock
from tracker.common.tables import quote

T = TypeVar("T")
RENEW_EARLY = timedelta(minutes=1)

# Reltio limits how often a token may be asked for, so a process shares one.
_tokens: dict[tuple[str, str], tuple[str, datetime]] = {}
_renewing = threading.Lock()


class _Token(msgspec.Struct):
    access_token: str
    expires_in: int = 3600


class _Error(msgspec.Struct, rename="camel"):
    error_message: str
    error_code: int | None = None


def shaped(body: Any, shape: type[T]) -> T:
    try:
        return msgspec.convert(body, shape, strict=False)
    except msgspec.ValidationError as error:
        raise Failure(f"Reltio's answer is not of the expected shape: {str(error)[:200]}.") from None


class Session:
    def __init__(self, settings: HubSettings) -> None:
        self._settings = settings

    def get(self, path: str, **query: str) -> Any:
        """None for what is not there."""
        reply = self._call("GET", path, None, query)
        return None if reply.status == 404 else _read(reply)

    def post(self, path: str, body: Any = None, **query: str) -> Any:
        answer = _read(self._call("POST", path, body, query))
        # A call that takes several objects answers 200, and says inside which of them failed.
        for each in answer if isinstance(answer, list) else [answer]:
            if isinstance(each, dict) and each.get("errors"):
                raise Failure(f"Reltio did not take it: {str(each['errors'])[:400]}", retry=False)
        return answer

    def _call(self, method: str, path: str, body: Any, query: dict[str, str]) -> calls.Reply:
        def send(token: str) -> calls.Reply:
            url, headers = f"{self._settings.url.rstrip('/')}/{path}", {"Authorization": f"Bearer {token}"}
            return calls.call(
                "Reltio", method, url, seconds=self._settings.timeout, headers=headers, body=body, params=query
            )

        reply = send(token := self._token())
        return send(self._token(revoked=token)) if reply.status == 401 else reply

    def _token(self, revoked: str = "") -> str:
        settings = self._settings
        basic = base64.b64encode(f"{settings.client_id}:{calls.secret(settings.credential)}".encode()).decode()
        with _renewing:
            token, until = _tokens.get((settings.token_url, basic), (revoked, clock.now()))
            if token == revoked or until <= clock.now():
                token, until = _tokens[settings.token_url, basic] = self._sign_in(basic)
            return token

    def _sign_in(self, basic: str) -> tuple[str, datetime]:
        reply = calls.call(
            "Reltio's sign-in",
            "POST",
            self._settings.token_url,
            seconds=self._settings.timeout,
            headers={"Authorization": f"Basic {basic}"},
            data={"grant_type": "client_credentials"},
        )
        token = shaped(reply.json(always_retry=True), _Token)
        return token.access_token, clock.now() + timedelta(seconds=min(token.expires_in, 86400)) - RENEW_EARLY


def _read(reply: calls.Reply) -> Any:
    if reply.status >= 400:
        with suppress(msgspec.MsgspecError):
            error = msgspec.json.decode(reply.content, type=_Error)
            raise reply.failure(f"{quote(error.error_message)} (error {error.error_code})")
    return reply.json()
