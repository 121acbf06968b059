"""Making transactions overlap for certain, each on a thread and a connection of its own."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

from django.db import connection, transaction

from tracker.common import sql

PATIENCE = 20


def start(work):
    """A future of what `work` returns or raises."""

    def run():
        try:
            sql.run("SET deadlock_timeout = '50ms'")
            return work()
        except Exception as error:
            return error
        finally:
            connection.close()

    pool = ThreadPoolExecutor(1)
    future = pool.submit(run)
    pool.shutdown(wait=False)
    return future


def finish(futures):
    return [future.result(PATIENCE) for future in futures]


def together(clients, work):
    barrier = threading.Barrier(clients, timeout=PATIENCE)

    def run():
        barrier.wait()
        return work()

    return finish([start(run) for _ in range(clients)])


def waiting_for_locks():
    return sql.run("SELECT count(DISTINCT pid) FROM pg_locks WHERE NOT granted")[0][0]


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "The transactions never met."
        time.sleep(0.01)


def behind(first, *others, undo_first=False):
    """Keep `first` uncommitted until all the others wait for a lock. Returns what those return or raise."""
    with transaction.atomic():
        first()
        futures = [start(other) for other in others]
        wait_until(lambda: waiting_for_locks() == len(others))
        transaction.set_rollback(undo_first)
    return finish(futures)


def meeting_after(function, clients):
    """`function`, made to return only once every client has either called it or is waiting for a lock."""
    arrived, met = set(), threading.Event()

    def pausing(*args):
        result = function(*args)
        arrived.add(threading.get_ident())
        wait_until(lambda: met.is_set() or len(arrived) + waiting_for_locks() >= clients)
        met.set()
        return result

    return pausing
