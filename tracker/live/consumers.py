"""The two websockets: who may open one, and how requests and frames pass over it."""

import asyncio
from contextlib import suppress
from typing import Any

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncWebsocketConsumer
from django.conf import settings

from tracker import catalog
from tracker.access import token_actor
from tracker.common import exactjson
from tracker.common.actor import Actor
from tracker.common.errors import Forbidden, Invalid, Refusal, Unauthenticated
from tracker.common.web import bearer_secret
from tracker.live.hub import hub
from tracker.live.reading import View
from tracker.live.subscription import Subscription
from tracker.live.viewer import SignIn, Viewer
from tracker.live.window import Window

# How the server answers a write to a socket that the client has left, or that is closed.
_GONE = (OSError, RuntimeError)


class _Socket(AsyncWebsocketConsumer):
    _viewer: Viewer
    _sending: asyncio.Task[None] | None = None

    def view_for(self, request: dict[str, Any]) -> View:
        raise NotImplementedError

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            if hasattr(self, "_viewer"):
                hub.leave(self._viewer)

    async def connect(self) -> None:
        try:
            self._viewer = await _identify(self.scope)
        except Refusal:
            await self.close()
        else:
            await self.accept()
            hub.join(self._viewer, self._deliver)

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        try:
            request = exactjson.loads(text_data or bytes_data or "")
            if not isinstance(request, dict) or request.get("type") != "subscribe":
                raise Invalid('The only request is an object whose type is "subscribe".')
            self._viewer.requested.append(self.view_for(request))
        except Refusal as refusal:
            await self._send_all([_error(refusal)])

    def _deliver(self, result: list[str] | Refusal) -> None:
        self._viewer.is_busy = True
        if isinstance(result, Refusal):
            hub.leave(self._viewer)
            if self._sending:
                self._sending.cancel()
        self._sending = asyncio.create_task(self._pass_on(result))

    async def _pass_on(self, result: list[str] | Refusal) -> None:
        if isinstance(result, Refusal):
            with suppress(*_GONE):
                await self.close(4000 + result.status, result.detail[:100])
        else:
            await self._send_all(result)
            self._viewer.is_busy = False

    async def _send_all(self, frames: list[str]) -> None:
        with suppress(*_GONE):
            for frame in frames:
                await self.send(frame)


class ItemsSocket(_Socket):
    def view_for(self, request: dict[str, Any]) -> View:
        return Subscription(request)


class DeskSocket(_Socket):
    def view_for(self, request: dict[str, Any]) -> View:
        if not isinstance(query := request.get("query"), dict):
            raise Invalid("The query is an object.")
        return Window(query)


def _error(refusal: Refusal) -> str:
    return exactjson.dumps({"type": "error", "code": refusal.code, "detail": refusal.detail})


async def _identify(scope: dict[str, Any]) -> Viewer:
    headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
    if (secret := bearer_secret(headers.get("authorization", ""))) is not None:
        return Viewer(token_actor(secret, await database_sync_to_async(catalog.current)()))
    user = scope["user"]
    if not user.is_authenticated:
        raise Unauthenticated("Sign in first.")
    # A browser sends the cookie on behalf of any site's page.
    scheme, host = "https" if scope["scheme"] == "wss" else "http", headers.get("host")
    if headers.get("origin") not in (f"{scheme}://{host}", *settings.CSRF_TRUSTED_ORIGINS):
        raise Forbidden("This page belongs to another site.")
    return Viewer(Actor.of(user), SignIn(scope["session"].session_key, user.password))
