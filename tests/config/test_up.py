"""One real desk, taken through everything that can happen to it. Each test leaves it running."""

import socket
import stat
import sys
from contextlib import ExitStack, closing, suppress
from statistics import median
from urllib.parse import quote

import httpx
import psutil
import psycopg
import pytest

from config.embedded.home import Home
from config.embedded.postgres import DATABASE, PORT, USER, Cluster
from tests.support.server import CHECKOUT, Server, is_alive, kill, wait_for

pytestmark = pytest.mark.long


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    # Below a folder that only its owner enters, with a space in its name, and too deep for a socket.
    home = tmp_path_factory.mktemp("closed") / "risk desk" / ("deep" * 25)
    with Server(home=home) as server:
        server.first_output = server.output
        yield server


def query(desk, sql):
    host = str(Cluster(Home(desk.home)).socket_folder)
    with psycopg.connect(host=host, port=PORT, user=USER, dbname=DATABASE) as connection:
        return connection.execute(sql).fetchall()


def children(desk, role):
    found = []
    for process in desk.processes()[1:]:
        with suppress(psutil.Error):
            if process.name() == role:
                found.append(process)
    return found


def is_healthy(desk):
    with suppress(httpx.TransportError):
        return httpx.get(f"{desk.url}/healthz", timeout=30).status_code == 200


def assert_plain(result, message):
    assert (result.returncode, result.stdout) == (1, "")
    assert message in result.stderr
    assert len(result.stderr.splitlines()) == 1


def test_the_first_start_makes_only_an_administrator_with_a_generated_password(desk):
    assert query(desk, "SELECT username, is_superuser FROM auth_user") == [("admin", True)]
    assert len(desk.admin_password) >= 16
    assert f"ready at {desk.url}/\n" in desk.first_output
    assert "Traceback" not in desk.first_output
    assert "Warning" not in desk.first_output


def test_an_idle_desk_sends_the_database_nothing_that_fails(desk):
    sent = "SELECT FROM pg_sequences WHERE schemaname = 'pgmq' AND last_value > 6"
    wait_for(lambda: query(desk, sent), "a few sweeps")
    assert "ERROR" not in (desk.home / "postgres.log").read_text()


def test_it_listens_on_loopback_and_nowhere_else(desk):
    listening = {
        tuple(connection.laddr)
        for process in [*children(desk, "web"), Cluster(Home(desk.home)).postmaster(), desk.processes()[0]]
        for connection in process.net_connections("tcp")
        if connection.status == psutil.CONN_LISTEN
    }
    assert listening == {("127.0.0.1", desk.port)}


def test_a_strange_host_name_is_refused_without_a_debugging_page(desk):
    response = httpx.get(f"{desk.url}/admin/login/", headers={"Host": "elsewhere.example"})
    assert response.status_code == 400
    assert "ALLOWED_HOSTS" not in response.text


def test_secrets_and_the_socket_are_private(desk):
    assert desk.python("from django.core import signing; print(bool(signing.dumps(1)))") == "True"
    cluster = Cluster(Home(desk.home))
    assert stat.S_IMODE((desk.home / "secret-key").stat().st_mode) == 0o600
    assert stat.S_IMODE(cluster.socket_folder.stat().st_mode) == 0o700
    assert stat.S_IMODE(desk.home.parents[1].stat().st_mode) == 0o700


def test_a_second_up_on_the_same_home_says_so(desk):
    assert_plain(desk.run("up", "--port", "0", check=False), f"already running on {desk.home}")
    assert is_healthy(desk)


def test_a_port_taken_by_another_desk_gets_a_plain_message(desk):
    with closing(Server()) as other:
        result = other.run("up", "--port", str(desk.port), check=False)
    assert_plain(result, f"Port {desk.port} is already in use")


def test_a_burst_of_connections_is_spread_over_the_web_processes(desk):
    web = children(desk, "web")

    def shares():
        return [
            sum(each.laddr.port == desk.port and bool(each.raddr) for each in process.net_connections("tcp"))
            for process in web
        ]

    with ExitStack() as stack:
        for _ in range(200):
            stack.enter_context(socket.create_connection(("127.0.0.1", desk.port)))
        wait_for(lambda: sum(shares()) >= 200, "every connection to be accepted")
        # Only Linux deals connections out.
        assert min(shares()) > 100 / len(web) or sys.platform != "linux"


def test_answers_do_not_wait_for_a_delayed_acknowledgement(desk):
    with httpx.Client() as client:
        seconds = [client.get(f"{desk.url}/healthz").elapsed.total_seconds() for _ in range(30)]
    assert median(seconds) < 0.03


def test_every_child_that_dies_is_restarted_and_scheduled_work_goes_on(desk):
    roles = ("web", "worker", "beat")
    before = {role: children(desk, role) for role in roles}
    postmaster = Cluster(Home(desk.home)).postmaster()
    assert all(before.values())

    kill([postmaster, *(process for role in roles for process in before[role])])
    wait_for(lambda: not is_alive(postmaster), "PostgreSQL to die")

    wait_for(lambda: is_healthy(desk), "the desk to answer again")
    for role in roles:
        assert len(set(children(desk, role)) - set(before[role])) == len(before[role])
    # The scheduler sends a task, and the worker takes it off the queue.
    desk.python(
        "every = IntervalSchedule.objects.create(every=1, period='seconds');"
        "PeriodicTask.objects.create(name='test', task='celery.accumulate', interval=every, args='[4711]',"
        " one_off=True, start_time=every.schedule.now())"
    )
    sent = "SELECT 1 FROM django_celery_beat_periodictask WHERE name = 'test' AND NOT enabled"
    wait_for(lambda: query(desk, sent), "the scheduler to send the task")
    waiting = "SELECT 1 FROM pgmq.q_celery WHERE message->'headers'->>'task' = 'celery.accumulate'"
    wait_for(lambda: not query(desk, waiting), "the worker to do the task")


def test_after_kill_9_of_everything_it_starts_again_with_its_data(desk):
    query(desk, "UPDATE auth_user SET first_name = 'Ada' RETURNING 1")
    killed = desk.process
    kill(desk.processes())

    desk.start()

    assert killed.wait() == -9
    assert query(desk, "SELECT username, first_name FROM auth_user") == [("admin", "Ada")]
    assert "password" not in desk.output


def test_after_kill_9_of_the_supervisor_alone_it_starts_again_and_ctrl_c_then_stops_everything(desk):
    orphans = desk.processes()
    desk.process.kill()
    desk.process.wait()

    desk.start()
    assert is_healthy(desk)
    everything = orphans + desk.processes()
    assert desk.stop() == 0

    wait_for(lambda: not any(map(is_alive, everything)), "every process to go", seconds=2)
    assert not Cluster(Home(desk.home)).socket_folder.exists()
    assert "Traceback" not in desk.output
    desk.start()


def test_the_demo_keeps_away_from_real_data(desk):
    desk.run("apply", CHECKOUT / "docs/examples/late-trade.yaml")
    users = query(desk, "SELECT username FROM auth_user ORDER BY id")
    host = quote(str(Cluster(Home(desk.home)).socket_folder), safe="")

    with Server("--demo", env={"DATABASE_URL": f"postgres://{USER}@{host}/{DATABASE}"}) as demo:
        assert "holds real data" in demo.output
        assert f"Its home is {demo.folder}/data/action-tracker-demo." in demo.output
        assert f"{demo.url}/api/v1/alerts/" in demo.output

    assert query(desk, "SELECT username FROM auth_user ORDER BY id") == users
