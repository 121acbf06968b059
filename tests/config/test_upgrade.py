"""Today's code on what the first release (19a5db5) stored.

released.tar.xz is a plain pg_dump of that release's demo, with its attachments, after work in all four apps: edits,
forms, deleted comments and files, links, locks, a renamed queue and an end of day. It is never made again.
"""

import subprocess
import tarfile
from contextlib import closing
from pathlib import Path

import httpx
import pytest

from config.backup.tools import Tool
from tests.support import peers
from tests.support.server import Server, wait_for

pytestmark = pytest.mark.long

TOKEN = "at_b7cc8b0ea8ee0a43fa7f0473bfdb2150d55789b4e773e967"
PASSWORD = "vn747-fnjr7-f84dy-su5em"
FOUND = {
    "quokka straße 東京": [209],
    "wombat bilby": [209],
    "comment:kookaburra": [209],
    "platypus emu": [210],
    "cassowary": [],
    "FCA 2026-12-21": [10],
}
HELD = {"limits/": 12, "limit-proposals/": 3, "dcrs/": 28, "extract-snapshots/": 8}


@pytest.fixture
def server(transactional_db):
    with peers.outside_database() as url, closing(Server(env={"DATABASE_URL": url})) as server:
        with tarfile.open(Path(__file__).with_name("released.tar.xz")) as released:
            released.extractall(server.home, filter="data")
        psql = [Tool.fitting("psql", 15).path, url, "-Xq1", "--set=ON_ERROR_STOP=1"]
        subprocess.run([*psql, "--file", server.home / "database.sql"], check=True, stdout=subprocess.DEVNULL)
        yield server


def test_what_the_first_release_stored_opens_whole(server):
    server.start()
    with httpx.Client(base_url=server.url, timeout=30) as client:

        def get(route, **params):
            headers = {"Authorization": f"Bearer {TOKEN}"}
            return client.get(f"/api/v1/{route}", params=params, headers=headers).raise_for_status()

        def ids(route, **params):
            return [each.get("id") for each in get(route, page_size=1000, **params).json()["results"]]

        assert set(ids("items/")) >= set(range(1, 218))
        assert {route: len(ids(route)) for route in HELD} == HELD
        assert {q: ids("items/", q=q) for q in FOUND} == FOUND
        (file,) = ids("items/209/attachments/")
        assert get(f"items/209/attachments/{file}/").content == b"shared"

        period = {"from": "2026-12-01", "to": "2027-01-31", "tracker": "LateTrade"}
        opened = len(ids("items/", tracker="LateTrade"))
        wait_for(lambda: get("reports/", **period).json()["totals"]["opened"]["count"] == opened, "the reports")

        client.get("/accounts/login/")
        form = {"username": "analyst", "password": PASSWORD, "csrfmiddlewaretoken": client.cookies["csrftoken"]}
        assert client.post("/accounts/login/", data=form).status_code == 302
        pack = client.get("/items/213/evidence/").text
        assert ("kookaburra" in pack, "notice error" in pack, "No seal" in pack) == (True, False, False)
    assert "the queue 'Raised' by its former name 'Escalated'" in server.run("verify").stdout
    assert "Traceback" not in server.output
