"""Real local servers for mail and webhooks to reach, and a way to let time pass for the outbox."""

import email
import email.policy
import json
import socket
import threading
from contextlib import contextmanager
from datetime import timedelta
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from aiosmtpd.controller import Controller

from tracker.common import clock


def later(**span):
    return clock.unsafe_fixed_at(clock.now() + timedelta(**span))


class Endpoint(ThreadingHTTPServer):
    """Answers `status`. It never finishes its headers on /slow, nor its body on /endless."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Answer)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.status, self.calls, self.closing = 200, [], threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *exception):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def bodies(self, path="/hook"):
        return [json.loads(body, parse_float=Decimal) for called, _, body in self.calls if called == path]


class _Answer(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.calls.append((self.path, dict(self.headers), body))
        self.send_response(self.server.status)
        self.send_header("Location", f"{self.server.url}/elsewhere")
        if self.path == "/slow":
            self.flush_headers()
        else:
            self.end_headers()
        try:
            while self.path in ("/slow", "/endless") and not self.server.closing.wait(0.05):
                self.wfile.write(b"x")
        except OSError:
            pass

    def log_message(self, *arguments):
        pass


class Postbox:
    def __init__(self, port):
        self.port, self.answer, self.mails = port, "250 OK", []

    async def handle_DATA(self, server, session, envelope):
        if self.answer.startswith("250"):
            mail = email.message_from_bytes(envelope.content, policy=email.policy.default)
            mail.recipients = envelope.rcpt_tos
            self.mails.append(mail)
        return self.answer


@contextmanager
def mail_server():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        postbox = Postbox(probe.getsockname()[1])
    controller = Controller(postbox, hostname="127.0.0.1", port=postbox.port, ready_timeout=30)
    controller.start()
    try:
        yield postbox
    finally:
        controller.stop()
