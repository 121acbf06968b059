import threading
from importlib import import_module
from types import SimpleNamespace

import pytest
from django.conf import settings
from django.db import connection

from tests.support.server import wait_for
from tracker.common import background, sql


@pytest.fixture
def ticking(monkeypatch, transactional_db):
    """Ticks at a given second, with only the test's sweeps, which it waits for."""
    lanes = background.Lanes("sweep", 2, stay_connected=True)
    for name, value in {"sweeps": {}, "_jobs": {}, "_sweepers": lanes, "_QUICK_SECONDS": 10}.items():
        monkeypatch.setattr(background, name, value)

    def tick(second):
        monkeypatch.setattr(background, "time", SimpleNamespace(monotonic=lambda: 1000 + second))
        background.tick()

    yield tick
    both = threading.Barrier(2)
    for closed in [lanes._threads.submit(lambda: (both.wait(10), connection.close())) for _ in range(2)]:
        closed.result()


def add(name, every, job):
    background.sweeps[name], background._jobs[name] = background.Runs(every), job


def test_each_sweep_keeps_its_interval_though_ticks_waver(ticking):
    ran = []
    add("often", 1, lambda: ran.append("often"))
    add("seldom", 3, lambda: ran.append("seldom"))
    for second in (0, 1.1, 1.9, 2.9, 2.95):
        ticking(second)
    assert ran == ["often", "seldom", "often", "often", "often", "seldom"]


def test_a_sweep_that_hangs_or_fails_holds_up_no_other(ticking, monkeypatch):
    monkeypatch.setattr(background, "_QUICK_SECONDS", 0.01)
    release, ran = threading.Event(), []
    add("hangs", 1, lambda: (ran.append("hangs"), release.wait(20)))
    add("fails", 1, lambda: 1 / 0)
    add("works", 1, lambda: ran.append("works"))
    seconds = iter(range(10_000))
    wait_for(lambda: ticking(next(seconds)) or ran.count("works") >= 3, "three runs", seconds=10)
    release.set()
    assert ran.count("hangs") == 1


def test_sweeps_keep_their_connections_and_replace_lost_ones_without_failing(ticking):
    backends = []
    add("asks", 1, lambda: backends.append(sql.run("SELECT pg_backend_pid()")[0][0]))
    for second in range(5):
        ticking(second)
    assert len(set(backends)) <= 2

    sql.run("SELECT pg_terminate_backend(pid, 5000) FROM unnest(%s::int[]) pid", list(set(backends)))
    ticking(5)
    assert len(backends) == 6
    assert backends[5] not in backends[:5]


def test_every_sweep_runs_outside_a_transaction_on_an_idle_desk(committed_cast, monkeypatch):
    import_module("config.celery").app.loader.autodiscover_tasks(settings.INSTALLED_APPS)
    monkeypatch.setattr(background.Lanes, "start", lambda self, key, job: job())
    assert len(background._jobs) > 15
    for name, job in background._jobs.items():
        monkeypatch.setattr(background.sweeps[name], "ran_at", None)
        job()
        assert background.sweeps[name].ran_at
