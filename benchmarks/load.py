"""Posts over plain streams. An HTTP library would take half the cores from the server."""

import asyncio
import re
import time
from collections.abc import Callable, Iterable
from typing import NamedTuple

import uvloop

from tests.support.desk import Desk


def _stored(answer: bytes) -> int:
    if b'"rejected"' in answer:
        raise SystemExit(f"Something was rejected: {answer[:300]!r}")
    return sum(map(answer.count, (b'"created"', b'"reissued"', b'"stored"')))


class Target(NamedTuple):
    port: int
    route: str
    authorization: str
    root: str = "/api/v1/"
    acknowledged: Callable[[bytes], int] = _stored
    """How many alerts or events an answer says were stored."""

    @classmethod
    def alerts_of(cls, desk: Desk) -> "Target":
        return cls(desk.server.port, "alerts/", f"Bearer {desk.tokens['feed']}")


class Sender:
    def __init__(self, target: Target) -> None:
        self._target = target
        self._head = (
            f"POST {target.root}{target.route} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
            f"Authorization: {target.authorization}\r\nContent-Length: %d\r\n\r\n"
        ).encode()

    async def __aenter__(self) -> "Sender":
        self._reader, self._writer = await asyncio.open_connection("127.0.0.1", self._target.port)
        return self

    async def __aexit__(self, *exception: object) -> None:
        self._writer.close()

    async def post(self, body: bytes) -> int:
        """Returns how many alerts or events were acknowledged as stored."""
        self._writer.write(self._head % len(body) + body)
        head = await self._reader.readuntil(b"\r\n\r\n")
        length = re.search(rb"(?i)content-length: (\d+)", head)
        assert length, head
        answer = await self._reader.readexactly(int(length[1]))
        if head[9:12] not in (b"200", b"201", b"202"):
            raise SystemExit(f"Something was refused: {answer[:300]!r}")
        if b"connection: close" in head.lower():
            await self.__aexit__()
            await self.__aenter__()
        return self._target.acknowledged(answer)


def post_all(desk: Desk, bodies: Iterable[bytes], connections: int) -> tuple[int, float]:
    return post_to(Target.alerts_of(desk), bodies, connections)


def post_to(target: Target, bodies: Iterable[bytes], connections: int) -> tuple[int, float]:
    """Returns how many were acknowledged, and the seconds that it took."""
    waiting = iter(bodies)

    async def client() -> int:
        async with Sender(target) as sender:
            return sum([await sender.post(body) for body in waiting])

    async def clients() -> int:
        return sum(await asyncio.gather(*(client() for _ in range(connections))))

    started = time.perf_counter()
    return uvloop.run(clients()), time.perf_counter() - started
