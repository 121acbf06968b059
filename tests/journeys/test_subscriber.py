"""The manual's follower, and end of day in the real worker."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager

import httpx
import pytest

from tests.support.archive import stored
from tests.support.server import CHECKOUT, wait_for

pytestmark = pytest.mark.long


@contextmanager
def follower(desk, folder):
    """Yields a function that reads what it has printed."""
    code = re.search(r"```python\n(.*?)```", (CHECKOUT / "docs/subscribing.md").read_text(), re.DOTALL)[1]
    env = os.environ | {"DESK": desk.url, "TOKEN": desk.tokens["auditor"]}
    with (folder / "printed").open("w") as printed:
        process = subprocess.Popen([sys.executable, "-c", code], cwd=folder, env=env, stdout=printed)
    try:
        yield (folder / "printed").read_text
    finally:
        process.kill()
        process.wait()


def test_the_manuals_follower_resumes_where_it_stopped(desk, sym, tmp_path):
    item = desk.alert(sym)
    headers = {"Authorization": f"Bearer {desk.tokens['auditor']}"}
    end = httpx.get(f"{desk.url}/api/v1/changes/?cursor=now", headers=headers).json()["cursor"]
    with follower(desk, tmp_path) as printed:
        wait_for(lambda: (tmp_path / "cursor").exists() and (tmp_path / "cursor").read_text() == end, "its cursor")
        assert f"{item} feed raised it in Open\n" in printed()
    desk.move("analyst", item, "Investigate")
    with follower(desk, tmp_path) as printed:
        wait_for(lambda: f"{item} analyst moved it from Open to Investigating" in printed(), "the move")
        assert "raised it" not in printed()


def test_the_worker_makes_a_run_that_is_due(desk, sym):
    desk.finish(item := desk.alert(sym))
    desk.server.python(
        "from tracker.tasks.archive import end_of_day\n"
        "EndOfDay.objects.update_or_create(defaults={'next_run_at': '2026-01-01 00:00Z'})\n"
        "end_of_day.delay()"
    )
    wait_for(lambda: (item, sym) in stored(desk.server.home / "archive", "items", "id, sym"), "the archive")
