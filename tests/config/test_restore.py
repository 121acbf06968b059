"""Whole installations, backed up and restored through the commands."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import partial

import httpx
import psycopg
import pytest

from tests.support import peers
from tests.support.desk import Desk
from tests.support.server import CHECKOUT, Server, wait_for

# The second keeps them together in the run's order, so that they share one backup.
pytestmark = [pytest.mark.long, pytest.mark.django_db(transaction=True)]

EXAMPLES = CHECKOUT / "docs/examples"


def call(server, desk, role, method, route, **sent):
    headers = {"Authorization": f"Bearer {desk.tokens[role]}"}
    return httpx.request(method, f"{server.url}/api/v1/{route}", headers=headers, timeout=30, **sent).raise_for_status()


def load_facts(server, desk, day):
    file = (EXAMPLES / "positions.csv").read_bytes()
    call(server, desk, "feed", "POST", "cubes/Risk/Positions/facts/", files={"file": file}, data={"as_of": day})


@pytest.fixture(scope="module")
def taken(tmp_path_factory):
    """A backup that was taken while alerts and files arrived, and the desk that it was taken of."""
    file, enough = tmp_path_factory.mktemp("backup") / "desk.tar", threading.Event()
    with Server() as server, ThreadPoolExecutor() as pool:
        server.run("apply", EXAMPLES / "desk-limits.yaml")
        desk = Desk(server)

        def work():
            item = desk.alert("VOD.L")
            sent = call(
                server, desk, "analyst", "POST", f"items/{item}/attachments/", files={"file": ("call.txt", b"words")}
            )
            desk.finish(item)
            return f"items/{item}/attachments/{sent.json()['id']}/"

        def keep_working():
            while not enough.wait(0.05):
                work()

        desk.download, desk.session = work(), desk.cookies("analyst")
        load_facts(server, desk, "2026-01-05")
        server.run("end_of_day")
        server.run("seals")
        desk.page = call(server, desk, "auditor", "GET", "changes/").json()
        load = pool.submit(keep_working)
        try:
            server.run("backup", file)
        finally:
            enough.set()
        load.result()
    return file, desk


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def outside(transactional_db, stack):
    with peers.outside_database() as url, closing(Server(env={"DATABASE_URL": url})) as server:
        yield server


def refusal(server, *command):
    result = server.run(*command, check=False)
    assert (result.returncode, "Traceback" in result.stderr) == (1, False), result.stderr
    return result.stderr


def assert_whole(server, desk):
    server.run("verify")
    server.start()
    assert call(server, desk, "analyst", "GET", desk.download).content == b"words"
    assert httpx.get(f"{server.url}/api/v1/items/", cookies=desk.session).status_code == 200
    new = call(server, desk, "feed", "POST", "alerts/", json={"tracker": "LateTrade", "sym": "NEW"}).json()["item"]

    def since():
        page = call(
            server, desk, "auditor", "GET", "changes/", params={"cursor": desk.page["cursor"], "page_size": 1000}
        )
        return page.json()["results"]

    wait_for(lambda: new in [each["item"] for each in since()], "the feed to go on")
    assert not [each for each in since() if each in desk.page["results"]]
    body = {"serverName": "Risk", "cubeName": "Positions"}
    assert call(
        server, desk, "risk-manager", "POST", "../../limits/rest/v1/limitEvaluation/evaluate", json=body
    ).json()["breaches"]
    # Only beat, the queue and a worker together evaluate facts unasked.
    load_facts(server, desk, "2026-01-06")
    alerts = partial(call, server, desk, "risk-manager", "GET", "limit-alerts/?as_of=2026-01-06")
    wait_for(lambda: alerts().json()["results"], "a worker to evaluate")


def test_a_home_that_was_only_migrated_takes_a_backup_once(taken, stack):
    file, desk = taken
    server = stack.enter_context(closing(Server()))
    assert "nothing to back up" in refusal(server, "backup", server.folder / "blank.tar")
    unused_key = server.python("from django.conf import settings; print(settings.SECRET_KEY)")
    assert "Restoring files: done" in server.run("restore", file).stderr
    assert (server.home / "secret-key.replaced-1").read_text() == unused_key
    assert len([*server.home.glob("archive/*/*/*.parquet")]) == 3
    assert "already holds data: users" in refusal(server, "restore", file)
    assert_whole(server, desk)


def test_it_moves_to_an_outside_database_and_a_bucket_and_back(taken, outside, stack):
    file, desk = taken
    outside.env["S3_URL"] = stack.enter_context(peers.bucket())
    outside.run("restore", file)
    assert_whole(outside, desk)
    assert [*outside.home.glob("files/*"), *outside.home.glob("archive/*")] == []

    outside.run("backup", again := outside.folder / "again.tar")
    back = stack.enter_context(closing(Server()))
    back.run("restore", again)
    back.run("verify")
    assert len([*back.home.glob("archive/*/*/*.parquet")]) == 3


def test_a_restore_that_fails_or_is_killed_leaves_nothing_to_use_and_the_next_succeeds(taken, outside):
    file, _ = taken
    with psycopg.connect(outside.env["DATABASE_URL"], autocommit=True) as database:
        database.execute("CREATE TABLE payroll ()")
        assert "public.payroll" in refusal(outside, "restore", file)
        database.execute("DROP TABLE payroll")

        outside.env["ACTION_TRACKER_SECRET_KEY"] = "another"
        assert "not the backup's key" in refusal(outside, "restore", file)
        del outside.env["ACTION_TRACKER_SECRET_KEY"]

        outside.home.mkdir(exist_ok=True)
        (outside.home / "archive").write_text("A file, where a folder should be.")
        assert "Nothing was restored" in refusal(outside, "restore", file)
        assert database.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'").fetchall() == []
        assert [each for each in outside.home.glob("files/**/*") if each.is_file()] == []
        (outside.home / "archive").unlink()

    command = [sys.executable, CHECKOUT / "manage.py", "restore", file]
    with subprocess.Popen(command, env=outside.env, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if line.startswith("Restoring files: done"))
        process.kill()
    for command in ["up", "--port=0"], ["verify"]:
        assert "has not finished" in refusal(outside, *command)
    outside.run("restore", file)
    outside.run("verify")


def test_an_older_backup_is_migrated(stack):
    old, new = (stack.enter_context(closing(Server())) for _ in range(2))
    old.run("migrate", "tracker", "0002")
    old.run("dbshell", "--", "-c", "INSERT INTO auth_group (name) VALUES ('analysts')")
    old.run("backup", file := old.folder / "old.tar")
    assert "[ ] 0003" in old.run("showmigrations", "tracker").stdout
    new.run("restore", file)
    assert "[ ]" not in new.run("showmigrations").stdout
    assert new.python("print(Group.objects.get())") == "analysts"
