"""An HTTP server on this machine that answers as a test tells it to."""

import json
import threading
from contextlib import suppress
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

from tracker.common import exactjson


class Call(NamedTuple):
    method: str
    path: str
    query: dict
    headers: Any
    raw: bytes

    @property
    def body(self):
        return json.loads(self.raw or "null", parse_float=Decimal)


class Peer(ThreadingHTTPServer):
    """`answer(call)` gives (status, body) and perhaps headers, or None to hang up. Bytes are sent as they are."""

    def __init__(self, answer):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer, self.calls, self.url = answer, [], f"http://127.0.0.1:{self.server_port}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.005], daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        url, raw = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
        call = Call(self.command, unquote(url.path), dict(parse_qsl(url.query)), self.headers, raw)
        self.server.calls.append(call)
        if answer := self.server.answer(call):
            status, body, headers = (*answer, {})[:3]
            content = body if isinstance(body, bytes) else exactjson.encode(body)
            with suppress(ConnectionError):
                self.send_response(status)
                for name, value in {"Content-Length": len(content), **headers}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(content)

    do_GET = do_POST

    def log_message(self, *args):
        pass
