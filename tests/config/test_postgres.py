import os
import shutil
import threading
import time
from contextlib import ExitStack

import psutil
import psycopg
import pytest

from config.embedded import programs
from config.embedded.home import Home
from config.embedded.postgres import DATABASE, PORT, USER, Cluster
from tests.support.server import is_alive, wait_for
from tracker.common.errors import Unavailable


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("pg"))
    # What an interrupted first start leaves.
    (home.path / "postgres/draft/base").mkdir(parents=True)
    with Cluster(home).running():
        pass
    yield home
    shutil.rmtree(home.path)


def connect(cluster):
    return psycopg.connect(host=str(cluster.socket_folder), port=PORT, user=USER, dbname=DATABASE)


def test_the_last_user_out_stops_the_server_whoever_started_it(home):
    first, second = Cluster(home), Cluster(home)
    with ExitStack() as second_use:
        with first.running():
            postmaster = first.postmaster()
            second_use.enter_context(second.running())
        with connect(second) as connection:
            assert connection.execute("SHOW jit").fetchone() == ("off",)
        assert second.postmaster() == postmaster
    wait_for(lambda: not is_alive(postmaster), "PostgreSQL to go", seconds=2)


def test_a_start_waits_for_a_dying_server_to_go(home):
    cluster = Cluster(home)
    with cluster.running(), connect(cluster) as connection:
        straggler = psutil.Process(connection.info.backend_pid)
        old = cluster.postmaster()
        straggler.suspend()
        old.kill()
        threading.Timer(0.5, straggler.kill).start()
        began = time.monotonic()

        cluster.ensure_running()

        assert time.monotonic() - began > 0.4
        assert cluster.postmaster() not in (None, old)
        connection.close()


def test_a_leftover_process_id_that_now_names_a_stranger_does_not_block_the_start(home):
    cluster = Cluster(home)
    with cluster.running(), connect(cluster):
        owner = {"user": cluster.data.stat().st_uid}
    stranger = psutil.Popen(["sleep", "60"], **owner)
    try:
        (cluster.data / "postmaster.pid").write_text(f"{stranger.pid}\n")
        with cluster.running():
            assert cluster.postmaster().pid != stranger.pid
        assert is_alive(stranger)
    finally:
        stranger.kill()
        stranger.wait()


def test_data_of_a_version_that_is_not_installed_names_the_version(tmp_path):
    cluster = Cluster(Home(tmp_path))
    cluster.data.mkdir(parents=True)
    (cluster.data / "PG_VERSION").write_text("99\n")
    with pytest.raises(Unavailable, match="needs PostgreSQL 99"), cluster.running():
        pass


def test_a_new_home_takes_the_server_that_is_first_on_the_path(tmp_path, monkeypatch):
    for name in "postgres", "initdb":
        (tmp_path / name).write_text("#!/bin/sh\necho 'postgres (PostgreSQL) 18.1'")
        (tmp_path / name).chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    assert programs.find() == tmp_path
