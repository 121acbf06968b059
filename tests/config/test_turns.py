import asyncio
import sys

import pytest

from config import turns


def test_turns_are_short_from_the_first_heavy_request_until_the_last_ends(monkeypatch):
    monkeypatch.setattr(turns, "HEAVY_AFTER_SECONDS", 0.2)
    seen = []

    async def look(after=0.001):
        await asyncio.sleep(after)
        seen.append(sys.getswitchinterval())

    async def requests():
        with turns.watching(100):
            await look()
            with turns.watching(turns.HEAVY_BYTES):
                await look()
            await look()
            with turns.watching(turns.HEAVY_BYTES):
                await asyncio.sleep(0.25)
            await look()
        with turns.watching(100):
            pass
        await look(0.25)

    asyncio.run(requests())
    usual, short = turns.USUAL_SECONDS, turns.SHORT_SECONDS
    assert seen == pytest.approx([usual, short, usual, short, usual], rel=0.01)
