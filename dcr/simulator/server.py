"""The contract of docs/vendor.md over HTTP, kept as badly as it is told to."""

import json
import random
import threading
import time
from collections import Counter
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

from dcr.simulator.researcher import Case, Conduct, faults

MAX_BODY = 4 * 1024 * 1024


class Simulator(ThreadingHTTPServer):
    """`with Simulator(Conduct(fail=0.1)) as vendor` serves at `vendor.url`. It keeps everything in memory."""

    request_queue_size = 128

    def __init__(self, conduct: Conduct | None = None, *, port: int = 0, token: str = "") -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.conduct, self.token = conduct or Conduct(), token
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.cases: dict[str, Case] = {}
        self.counts: Counter[str] = Counter()
        self.lock = threading.Lock()
        self._dice = random.Random(self.conduct.seed)

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *error: object) -> None:
        self.shutdown()
        self.server_close()

    def happens(self, mischief: str) -> bool:
        happens: bool = self._dice.random() < getattr(self.conduct, mischief)
        self.counts[mischief] += happens
        return happens

    def answer(self, path: str, body: dict[str, Any]) -> tuple[int, dict[str, Any]]:
        if self.happens("fail"):
            return self._dice.choice([500, 503, 429]), {"errors": ["Try again."]}
        self.counts[path] += 1
        return self._submit(body) if path == "requests" else self._trace(body)

    def _submit(self, request: dict[str, Any]) -> tuple[int, dict[str, Any]]:
        if errors := faults(request):
            return 200, {"success": False, "status": "ERROR", "errors": errors}
        if case := self.cases.get(request["clientRequestId"]):
            case.times_sent += 1
            return 409, {"errors": ["This clientRequestId has been received already."]}
        self.cases[request["clientRequestId"]] = Case(request, self.conduct)
        return 200, {"success": True, "status": "SUCCESS", "errors": None}

    def _trace(self, body: dict[str, Any]) -> tuple[int, dict[str, Any]]:
        if not isinstance(ids := body.get("clientRequestIds"), list):
            return 400, {"errors": ["clientRequestIds is not a list."]}
        results = []
        for case in filter(None, (self.cases.get(str(each)) for each in ids)):
            answers = [case.latest()]
            if self.happens("reorder"):
                answers = [*answers[: self._dice.randrange(2)], case.undecided()]
            results += answers * (2 if self.happens("repeat") else 1)
        if self.conduct.reorder:
            self._dice.shuffle(results)
        return 200, {"results": results}

    def report(self) -> dict[str, Any]:
        with self.lock:
            cases = {key: {"times_sent": case.times_sent, "verdict": case.verdict} for key, case in self.cases.items()}
            return {"counts": dict(self.counts), "requests": cases}


class _Handler(BaseHTTPRequestHandler):
    server: Simulator

    def do_GET(self) -> None:
        if self._admitted("report"):
            self._send(200, self.server.report())

    def do_POST(self) -> None:
        vendor, body = self.server, None
        with suppress(ValueError):
            if 0 < (length := int(self.headers.get("Content-Length", ""))) <= MAX_BODY:
                body = json.loads(self.rfile.read(length))
        if not self._admitted("requests", "trace"):
            return
        if not isinstance(body, dict):
            self._send(400, {"errors": ["The body is not a JSON object."]})
            return
        with vendor.lock:
            status, answer = vendor.answer(self.path[1:], body)
            late, lost = vendor.happens("slow"), vendor.happens("lose")
        if late:
            time.sleep(vendor.conduct.pause)
        if not lost:
            self._send(status, answer)

    def _admitted(self, *paths: str) -> bool:
        if self.server.token and self.headers.get("Authorization") != f"Bearer {self.server.token}":
            self._send(401, {"errors": ["The token is wrong."]})
        elif self.path[1:] not in paths:
            self._send(404, {"errors": ["There are POST /requests, POST /trace and GET /report."]})
        else:
            return True
        return False

    def _send(self, status: int, answer: dict[str, Any]) -> None:
        content = json.dumps(answer).encode()
        # A client that has given up, or been killed, is what this is for.
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(content)))
            if status == 429:
                self.send_header("Retry-After", "1")
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, format: str, *args: Any) -> None:
        pass
