"""Serves a WSGI application from an ASGI server, with one hop to a thread for each request.

Django's own ASGI handler hops for every middleware and signal, which costs more than storing an alert.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from tempfile import SpooledTemporaryFile
from typing import IO, Any
from wsgiref.types import WSGIApplication

from a2wsgi.wsgi import build_environ

from config import turns

Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]

_BODY_IN_MEMORY = 1024 * 1024


async def _until_the_client_leaves(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass


class Bridge:
    def __init__(self, application: WSGIApplication, *, threads: int, max_body: int, max_form: int = 0) -> None:
        """`max_form` is a larger limit for multipart forms, which carry files."""
        self._application, self._max_body, self._max_form = application, max_body, max(max_form, max_body)
        self._threads = ThreadPoolExecutor(threads, thread_name_prefix="request")
        # However many batches arrive, some threads are left for people.
        self._large = asyncio.Semaphore(threads - threads // 4)

    async def __call__(self, scope: Any, receive: Receive, send: Send) -> None:
        # The body is read first and the answer sent last, so that a slow client holds no thread.
        with SpooledTemporaryFile(_BODY_IN_MEMORY) as body:
            # WSGI spells X-Name and X_Name alike, so the second could pass for what a proxy vouched for.
            scope = scope | {"headers": [header for header in scope["headers"] if b"_" not in header[0]]}
            environ: Any = build_environ(scope, body)  # type: ignore[arg-type]
            # A body past the limit is left unread. The application refuses it by its length.
            most = (
                self._max_form if environ.get("CONTENT_TYPE", "").startswith("multipart/form-data") else self._max_body
            )
            if int(environ.get("CONTENT_LENGTH", 0)) <= most:
                if not await self._read(receive, body, most):
                    return
                environ["CONTENT_LENGTH"] = str(body.tell())
                body.seek(0)
            loop = asyncio.get_running_loop()
            size = int(environ.get("CONTENT_LENGTH", 0))
            async with self._large if turns.HEAVY_BYTES <= size <= most else nullcontext():
                with turns.watching(size):
                    unsent, download = await loop.run_in_executor(
                        self._threads, self._respond, environ, receive, send, loop
                    )
            try:
                for message in unsent:
                    await send(message)
                if download is not None:
                    await self._send_file(iter(download), receive, send)
            finally:
                if download is not None:
                    await loop.run_in_executor(self._threads, download.close)

    async def _send_file(self, chunks: Iterator[bytes], receive: Receive, send: Send) -> None:
        """Any thread can read a file's next block, so none waits for the client."""
        loop = asyncio.get_running_loop()
        departure = asyncio.create_task(_until_the_client_leaves(receive))
        try:
            while chunk := await loop.run_in_executor(self._threads, next, chunks, b""):
                if departure.done():
                    return
                await send({"type": "http.response.body", "body": chunk, "more_body": True})
            await send({"type": "http.response.body"})
        finally:
            departure.cancel()

    async def _read(self, receive: Receive, body: IO[bytes], most: int) -> bool:
        """Returns False if the client left."""
        while (message := await receive())["type"] == "http.request":
            body.write(message.get("body", b""))
            if not message.get("more_body") or body.tell() > most:
                return True
        return False

    def _respond(
        self, environ: Any, receive: Receive, send: Any, loop: asyncio.AbstractEventLoop
    ) -> tuple[list[Message], Any]:
        """Returns the messages, and the file, that remain to be sent. Another stream goes out from here."""
        unsent: list[Message] = []

        def start_response(status: str, headers: list[tuple[str, str]], exc_info: Any = None) -> Any:
            encoded = [(name.encode("latin-1"), value.strip().encode("latin-1")) for name, value in headers]
            unsent[:] = [{"type": "http.response.start", "status": int(status[:3]), "headers": encoded}]

        response = self._application(environ, start_response)
        if getattr(response, "file_to_stream", None) is not None:
            return unsent, response
        departure = None
        try:
            if not getattr(response, "streaming", False):
                whole = b"".join(response)
                return [*unsent, {"type": "http.response.body", "body": whole}], None
            # Sending to a client that has left raises nothing, so the rest would be made for nobody.
            departure = asyncio.run_coroutine_threadsafe(_until_the_client_leaves(receive), loop)
            for chunk in response:
                if departure.done():
                    return [], None
                unsent.append({"type": "http.response.body", "body": chunk, "more_body": True})
                while unsent:
                    asyncio.run_coroutine_threadsafe(send(unsent.pop(0)), loop).result()
            return [*unsent, {"type": "http.response.body"}], None
        finally:
            if departure:
                departure.cancel()
            if close := getattr(response, "close", None):
                close()
