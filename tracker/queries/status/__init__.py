"""How the whole system is doing, read from the database, so that every web process gives the same answer."""

from datetime import datetime
from typing import Any, NamedTuple

from tracker.access import Access
from tracker.common import sql
from tracker.queries.status import backlogs, ingest, processes
from tracker.queries.status.checks import Check


class Status(NamedTuple):
    at: datetime
    checks: list[Check]
    processes: list[processes.Process]
    sweeps: list[processes.Schedule]
    feeds: list[ingest.Feed]
    outbox: backlogs.Outbox
    followers: dict[str, int]

    @property
    def ok(self) -> bool:
        return all(check.ok for check in self.checks)

    @property
    def row(self) -> dict[str, Any]:
        lists = {name: getattr(self, name) for name in ("checks", "processes", "sweeps", "feeds")}
        return {
            "at": self.at,
            "ok": self.ok,
            "outbox": self.outbox._asdict(),
            "followers": self.followers,
            **{name: [each._asdict() for each in found] for name, found in lists.items()},
        }


def read(access: Access) -> Status:
    access.require_unrestricted()
    with sql.snapshot():
        ((now,),) = sql.run("SELECT statement_timestamp()")
        known, sweeps = processes.unsafe_known(), processes.unsafe_sweeps(now)
        feeds, outbox, followers = (
            ingest.unsafe_feeds(access.catalog),
            backlogs.unsafe_outbox(),
            backlogs.unsafe_followers(),
        )
    alive = processes.alive(known, now)
    checks = [
        *processes.check_roles(known, now),
        processes.check_sweeps(sweeps),
        processes.check_live_views(alive),
        backlogs.check_outbox(outbox),
        *ingest.check(feeds),
    ]
    return Status(now, checks, alive, sweeps, feeds, outbox, followers)
