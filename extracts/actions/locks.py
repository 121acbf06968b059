"""Advisory locks on one request or entity, in the order in which they are taken."""

from collections.abc import Iterator
from contextlib import contextmanager

from tracker.common import sql
from tracker.public.items import catalog

_RUNNING, _LOADING, _ENTITY = 0x41540601, 0x41540602, 0x41540603


@contextmanager
def running(request_id: int) -> Iterator[bool]:
    """Whether this connection has the request to itself. It outlasts a run's transactions, and not its process."""
    ((held,),) = sql.run("SELECT pg_try_advisory_lock(%s, %s::int)", _RUNNING, request_id)
    try:
        yield held
    finally:
        if held:
            sql.run("SELECT pg_advisory_unlock(%s, %s::int)", _RUNNING, request_id)


def loading(entity_id: int) -> None:
    """A load can be long, so it waits for this without the catalog, which would hold up changes of configuration."""
    sql.run("SELECT pg_advisory_xact_lock(%s, %s::int)", _LOADING, entity_id)


def entity(entity_id: int) -> None:
    """For changing which snapshot is current, and for raising and mending faults. Items come after it."""
    catalog.hold()
    sql.run("SELECT pg_advisory_xact_lock(%s, %s::int)", _ENTITY, entity_id)
