"""Posts alerts over plain streams. An HTTP library would take half the cores from the server."""

import asyncio
import re
import time
from collections.abc import Iterable

import uvloop

from tests.support.desk import Desk


class Sender:
    def __init__(self, desk: Desk) -> None:
        self._port = desk.server.port
        self._head = (
            "POST /api/v1/alerts/ HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
            f"Authorization: Bearer {desk.tokens['feed']}\r\nContent-Length: %d\r\n\r\n"
        ).encode()

    async def __aenter__(self) -> "Sender":
        self._reader, self._writer = await asyncio.open_connection("127.0.0.1", self._port)
        return self

    async def __aexit__(self, *exception: object) -> None:
        self._writer.close()

    async def post(self, body: bytes) -> int:
        """Returns how many alerts were acknowledged as stored."""
        self._writer.write(self._head % len(body) + body)
        head = await self._reader.readuntil(b"\r\n\r\n")
        length = re.search(rb"(?i)content-length: (\d+)", head)
        assert length, head
        answer = await self._reader.readexactly(int(length[1]))
        if head[9:12] not in (b"200", b"201") or b'"rejected"' in answer:
            raise SystemExit(f"An alert was refused: {answer[:300]!r}")
        return answer.count(b'"created"') + answer.count(b'"reissued"')


def post_all(desk: Desk, bodies: Iterable[bytes], connections: int) -> tuple[int, float]:
    """Returns the alerts acknowledged, and the seconds that it took."""
    waiting = iter(bodies)

    async def client() -> int:
        async with Sender(desk) as sender:
            return sum([await sender.post(body) for body in waiting])

    async def clients() -> int:
        return sum(await asyncio.gather(*(client() for _ in range(connections))))

    started = time.perf_counter()
    return uvloop.run(clients()), time.perf_counter() - started
