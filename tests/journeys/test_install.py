import os
import re
import shutil
import tempfile
from pathlib import Path

import httpx
import pytest

from tests.support.installation import install, ordinary_user
from tests.support.server import CHECKOUT, Server

pytestmark = pytest.mark.long


@pytest.fixture
def elsewhere():
    # Not tmp_path, which lies in a folder that only its owner enters.
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        os.chmod(name, 0o755)
        yield Path(name).resolve()


def test_an_ordinary_user_installs_the_wheel_starts_it_signs_in_and_reads_an_alert_back(elsewhere):
    program, env = install(elsewhere)
    user = ordinary_user()
    own = elsewhere / "own"
    # A package of the same name in the working directory must not be taken for ours.
    (own / "config").mkdir(parents=True)
    (own / "config/__init__.py").write_text("raise RuntimeError")
    shutil.copy(CHECKOUT / "docs/examples/late-trade.yaml", own)
    os.chown(own, user.get("user", -1), -1)
    env |= {"HOME": str(own), "ACTION_TRACKER_HOME": "", "XDG_DATA_HOME": "", "PYTHONPATH": ""}

    with (
        Server(program=[program], env=env, cwd=own, **user) as server,
        httpx.Client(base_url=server.url, follow_redirects=True) as browser,
    ):
        assert 0 not in {process.uids().effective for process in server.processes()}
        assert f"Its home is {own}/" in server.output

        page = browser.get("/accounts/login/")
        stylesheet = re.search(r'href="(/static/[^"]+\.css[^"]*)"', page.text)[1]
        assert browser.get(stylesheet).status_code == 200
        form = {"username": "admin", "password": server.admin_password}
        desk = browser.post("/accounts/login/", data={**form, "csrfmiddlewaretoken": browser.cookies["csrftoken"]})
        assert (desk.status_code, bool(desk.history)) == (200, True)

        server.run("apply", "late-trade.yaml")
        token = server.run("token", "admin").stdout
        assert re.fullmatch(r"\S+\n", token)
        answer = httpx.post(
            f"{server.url}/api/v1/alerts/",
            json={"tracker": "LateTrade", "sym": "VOD.L", "summary": "Reported 14 minutes late"},
            headers={"Authorization": f"Bearer {token.strip()}"},
        )
        assert answer.status_code == 201

        item = browser.get(f"/api/v1/items/{answer.json()['item']}/").json()
        assert item["summary"] == "Reported 14 minutes late"
        assert "Traceback" not in server.output
