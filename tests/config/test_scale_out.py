"""Web, worker and beat as separate processes, which share nothing but a database, a bucket and a broker."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import httpx
import psycopg
import pytest
from websockets.sync.client import connect

from tests.support import peers
from tests.support.desk import Desk
from tests.support.server import CHECKOUT, Server, wait_for

pytestmark = pytest.mark.long

EXAMPLES = CHECKOUT / "docs/examples"
# Ticks of its own, which beat sends together, so that both workers are given one while the run is due.
_END_OF_DAY_IS_DUE = """
from django.utils.timezone import now
EndOfDay.objects.update_or_create(defaults={"next_run_at": now()})
second = IntervalSchedule.objects.filter(every=1).first() or IntervalSchedule.objects.create(every=1, period="seconds")
for name in "abcd":
    PeriodicTask.objects.create(name=name, task="tracker.tasks.archive.end_of_day", interval=second)
"""


@pytest.fixture
def stack(transactional_db):
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def shared(stack):
    return {"DATABASE_URL": stack.enter_context(peers.outside_database()), "ACTION_TRACKER_SECRET_KEY": "k" * 50}


@pytest.mark.parametrize("broker", ["postgresql", "redis"])
def test_two_of_each_role_work_as_one_system(stack, shared, broker, tmp_path_factory):
    shared["S3_URL"] = stack.enter_context(peers.bucket())
    if broker == "redis":
        shared["REDIS_URL"] = stack.enter_context(peers.redis(tmp_path_factory.mktemp("redis")))
    servers = [
        stack.enter_context(closing(Server(*options, role=role, env=shared)))
        for role, *options in [("web", "--processes=1"), ("worker",), ("beat",)]
        for _ in range(2)
    ]
    # All at once, on a blank database.
    with ThreadPoolExecutor(len(servers)) as pool:
        list(pool.map(Server.start, servers))
    (one, other), workers, beats = servers[:2], servers[2:4], servers[4:]
    assert (one.output + other.output).count("user: admin") == 1
    one.run("apply", EXAMPLES / "desk-limits.yaml")
    desk, database = Desk(one), stack.enter_context(psycopg.connect(shared["DATABASE_URL"], autocommit=True))

    def rows(query):
        return database.execute(query).fetchall()

    def call(server, role, method, route, **sent):
        headers = {"Authorization": f"Bearer {desk.tokens[role]}"}
        return httpx.request(
            method, f"{server.url}/api/v1/{route}", headers=headers, timeout=30, **sent
        ).raise_for_status()

    headers = {"Authorization": f"Bearer {desk.tokens['auditor']}"}
    with connect(f"ws://127.0.0.1:{other.port}/ws/v1/items/", additional_headers=headers, proxy=None) as client:
        client.send(json.dumps({"type": "subscribe", "filter": {}, "max_rows": 0}))
        assert json.loads(client.recv(20))["items"] == []
        item = desk.alert("VOD.L")
        assert json.loads(client.recv(20))["items"][0]["id"] == item
    assert httpx.get(f"{other.url}/api/v1/items/{item}/", cookies=desk.cookies("analyst")).status_code == 200

    sent = call(one, "analyst", "POST", f"items/{item}/attachments/", files={"file": ("call.txt", b"words")}).json()
    assert call(other, "analyst", "GET", f"items/{item}/attachments/{sent['id']}/").content == b"words"

    facts = {"files": {"file": (EXAMPLES / "positions.csv").read_bytes()}, "data": {"as_of": "2026-01-05"}}
    call(one, "feed", "POST", "cubes/Risk/Positions/facts/", **facts)
    wait_for(lambda: call(other, "risk-manager", "GET", "limit-alerts/").json()["results"], "a worker to evaluate")
    assert any([*worker.home.glob("cache/facts/*")] for worker in workers)

    standby = wait_for(lambda: [beat for beat in beats if "stands by" in beat.output], "a beat to stand by")
    (leader,) = set(beats) - set(standby)
    desk.finish(item)
    leader.stop()
    wait_for(lambda: "takes over" in standby[0].output, "the other beat")
    one.python(_END_OF_DAY_IS_DUE)
    wait_for(lambda: rows("SELECT FROM tracker_archiverun WHERE state = 'done'"), "end of day")
    assert rows("SELECT state, held FROM tracker_archiverun") == [("done", 1)]
    assert bool(rows("SELECT FROM pgmq.meta")) == (broker == "postgresql")
    alerts = call(other, "risk-manager", "GET", "limit-alerts/").json()["results"]
    assert len(alerts) == len({each["level_member"] for each in alerts})

    assert [file for server in servers for name in ("files", "archive") for file in server.home.glob(f"{name}/*")] == []
    assert [server.output for server in servers if "Traceback" in server.output or "Restarting" in server.output] == []
    with ThreadPoolExecutor(len(servers)) as pool:
        assert set(pool.map(Server.stop, servers)) == {0}


def test_a_machine_that_disagrees_with_the_database_is_refused_with_the_cause(stack, shared):
    stack.enter_context(Server(role="beat", env=shared)).stop()

    def refusal(role, **changed):
        with closing(Server(env=shared | changed)) as machine:
            result = machine.run(role, *["--port=0"] * (role in ("web", "up")), check=False)
        assert (result.returncode, "Traceback" in result.stderr) == (1, False)
        return result.stderr

    assert "secret key here is not" in refusal("web", ACTION_TRACKER_SECRET_KEY="")
    assert "secret key here is not" in refusal("up", ACTION_TRACKER_SECRET_KEY="other")
    assert "files are in the home" in refusal("worker", S3_URL=stack.enter_context(peers.bucket()))

    rotated = stack.enter_context(closing(Server(role="beat", env=shared | {"ACTION_TRACKER_SECRET_KEY": "new"})))
    rotated.run("adopt_settings")
    assert rotated.start().stop() == 0
    assert "secret key here is not" in refusal("beat")

    with psycopg.connect(shared["DATABASE_URL"], autocommit=True) as database:
        newest = "(SELECT max(id) FROM django_migrations WHERE app = 'config')"
        database.execute(f"UPDATE django_migrations SET name = '9999_later' WHERE id = {newest}")
        assert "newer Action Tracker" in refusal("worker", ACTION_TRACKER_SECRET_KEY="new")
        database.execute("DELETE FROM django_migrations WHERE name = '9999_later'")
        assert "action-tracker migrate" in refusal("worker", ACTION_TRACKER_SECRET_KEY="new")
