"""An item for whatever keeps a limit from being known. It closes by itself once the cause has gone."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from hashlib import sha256
from typing import Any, NamedTuple

from limits.actions import desk
from limits.checks import Check
from limits.models import Cube, Fault, Reading
from limits.models.evaluations import FAULTS
from limits.notices import STORM
from limits.statuses import Status
from tracker.common import clock
from tracker.public.items import advance, raise_items

CLEARED = "Cleared"

Alert = dict[str, Any]


class _Case(NamedTuple):
    limit: int
    name: str
    day: date
    fault: str
    cause: str


def report(cube: Cube, kind: Fault.Kind, summary: str | None) -> None:
    """That the cube is late, or cannot be evaluated. Without a summary, that it no longer is."""
    _settle(cube, kind, [_alert(cube, cube.name, kind.value, summary)] if summary else [])
    if summary:
        Fault.objects.filter(cube=cube, kind=kind).update(seen_at=clock.now())


def review_limits(cube: Cube) -> None:
    """From the readings of the latest date."""
    readings = Reading.objects.filter(limit__cube=cube, drives=True).exclude(fault="").order_by("limit")
    cases = map(_Case._make, readings.values_list("limit", "limit__name", "as_of", "fault", "cause"))
    _settle(cube, Fault.Kind.LIMITS, _alerts(cube, cases))


def report_past(cube: Cube, checks: Sequence[Check]) -> None:
    """Faults on earlier dates, which nothing later clears, so a person closes their items."""
    cases = [_Case(each.limit, each.terms.name, each.day, each.fault, each.cause) for each in checks if each.fault]
    alerts = [alert | {"alertkey": f"past {alert['alertkey']}"} for alert in _alerts(cube, cases)]
    raise_items(FAULTS, cube.pk, alerts)


def _alerts(cube: Cube, cases: Iterable[_Case]) -> list[Alert]:
    """One for each limit, but one for all that lack the same rate, and one for a storm."""
    by_fault: dict[str, dict[str, list[_Case]]] = defaultdict(lambda: defaultdict(list))
    for case in cases:
        shared = case.fault == Status.NO_RATE
        subject = sha256(case.cause.encode()).hexdigest()[:16] if shared else f"limit {case.limit}"
        by_fault[case.fault][subject].append(case)
    alerts = []
    for fault, by_subject in by_fault.items():
        if len(by_subject) > STORM:
            by_subject = {"storm": [case for listed in by_subject.values() for case in listed]}
        for subject, listed in by_subject.items():
            first, days = listed[0], sorted({case.day for case in listed})
            names = list({case.limit: case.name for case in listed}.values())
            who = f"{first.name} and {len(names) - 1:,} more" if names[1:] else first.name
            when = f"{len(days):,} dates from {days[0]} to {days[-1]}" if days[1:] else days[0]
            summary = f"{who}: {Status(fault).label.lower()} on {when}. {first.cause}"
            facts = {"status": fault, "as_of": days[-1].isoformat(), "limits": names[:100]}
            # The sym is part of an item's key, so it must not depend on which limits share the fault.
            sym = first.name if subject.startswith("limit ") else cube.name
            alerts.append(_alert(cube, sym, f"{fault} {subject}", summary, **facts))
    return alerts


def _alert(cube: Cube, sym: str, alertkey: str, summary: str, **facts: Any) -> Alert:
    payload = {**facts, "server": cube.server, "cube": cube.name}
    return {"sym": sym, "alertkey": alertkey, "severity": "high", "summary": summary[:2000], "payload": payload}


def _settle(cube: Cube, kind: Fault.Kind, alerts: list[Alert]) -> None:
    """Make the cube's faults of one kind these. An item is reissued only when it has something new to say."""
    known = {fault.alertkey: fault for fault in Fault.objects.filter(cube=cube, kind=kind)}
    news = [
        each for each in alerts if each["alertkey"] not in known or known[each["alertkey"]].summary != each["summary"]
    ]
    gone = known.keys() - {each["alertkey"] for each in alerts}
    if not news and not gone:
        return
    touched = [*gone, *(each["alertkey"] for each in news)]
    still_open = desk.lock_items(cube, FAULTS, [], touched)
    for work in desk.each(still_open[alertkey].id for alertkey in gone & still_open.keys()):
        advance(work, "closed", resolution=CLEARED)
    Fault.objects.filter(cube=cube, alertkey__in=touched).delete()
    for alert in news:
        if found := still_open.get(alert["alertkey"]):
            alert["sym"] = found.sym
    raise_items(FAULTS, cube.pk, news)
    Fault.objects.bulk_create(Fault(cube=cube, kind=kind, alertkey=a["alertkey"], summary=a["summary"]) for a in news)
