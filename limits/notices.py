"""Which alerts share an item, and what that item says."""

from collections import defaultdict
from collections.abc import Container, Iterable
from dataclasses import dataclass
from datetime import date
from hashlib import sha256
from typing import Any

from limits.checks import KEY_JOINT, Check, Member, as_decimal, badness, percent_used
from limits.rules import Result
from tracker.common.decimals import grouped, plain

STORM = 25
"""More members of one limit than this are summarised."""
_NAMED = 10


@dataclass(slots=True)
class Notice:
    alertkey: str
    check: Check
    """That of the worst member."""
    members: list[Member]
    """The worst is first."""
    is_storm: bool = False
    days: tuple[date, ...] = ()
    """Past dates, in order, where it tells of several."""
    item: int = 0
    sym: str = ""
    """That of the item which it has already."""

    @property
    def worst(self) -> Member:
        return self.members[0]

    def belongs_to(self, item: int) -> None:
        self.item = item
        for member in self.members:
            member.item = item

    @property
    def summary(self) -> str:
        check, worst = self.check, self.worst
        name, figure = worst.name[:1000], figure_text(check, worst)
        state = "in breach" if worst.result is Result.BREACH else "in warning"
        found = (
            f"{name} is {state} at {figure} on {check.day}"
            if name
            else f"{state.capitalize()} at {figure} on {check.day}"
        )
        if self.is_storm:
            breaches = sum(member.result is Result.BREACH for member in self.members)
            found = f"{breaches:,} in breach and {len(self.members) - breaches:,} in warning. The worst, {found}"
        if self.days:
            past = f" The worst of {len(self.days):,} past dates, from {self.days[0]} to {self.days[-1]}."
        else:
            past = "" if check.latest else " This is a past date."
        return f"{found}. {check.terms.name} breaches when {check.rule}.{past}"

    def as_alert(self, server: str, cube: str) -> dict[str, Any]:
        check, worst = self.check, self.worst
        used = percent_used(check.rule, worst.value)
        payload: dict[str, Any] = {
            "result": worst.result.value,
            "as_of": check.day.isoformat(),
            "level_member": worst.name[:1000],
            "measure": check.terms.measure,
            "measure_value": plain(as_decimal(worst.value)),
            "currency": check.terms.currency,
            "kpi_type": check.rule.kpi_type.value,
            "limit_values": [plain(each) for each in check.rule.values],
            "utilisation": None if used is None else plain(used),
            "scope": check.terms.scope,
            "server": server,
            "cube": cube,
            "limit": check.limit,
        }
        if self.is_storm:
            payload["alerts"] = len(self.members)
            payload["among_them"] = list(dict.fromkeys(member.name[:200] for member in self.members[:_NAMED]))
        return {
            "sym": self.sym or check.terms.name,
            "alertkey": self.alertkey,
            "severity": "high" if worst.result is Result.BREACH else "medium",
            "summary": self.summary,
            "payload": {name: value for name, value in payload.items() if value not in ("", None)},
        }


def figure_text(check: Check, member: Member) -> str:
    return f"{grouped(as_decimal(member.value))} {check.terms.currency}".rstrip()


def notices_of(check: Check, live: Container[str]) -> list[Notice]:
    """In a storm, a member keeps the item that it has, and a few breaches are not buried among many warnings."""
    alerts = check.alerts
    few_breaches = check.count(Result.BREACH) <= STORM
    notices, storm = [], []
    for member in alerts:
        alertkey = _alertkey(check.limit, member.key)
        if len(alerts) <= STORM or alertkey in live or (few_breaches and member.result is Result.BREACH):
            notices.append(Notice(alertkey, check, [member]))
        else:
            storm.append(member)
    if storm:
        notices.append(Notice(_alertkey(check.limit, None), check, storm, is_storm=True))
    return notices


def past_notices(alerts: Iterable[tuple[Check, Member]]) -> list[Notice]:
    """One for each limit and member, however many dates there are."""
    by_limit: dict[int, dict[str | None, list[tuple[Check, Member]]]] = defaultdict(lambda: defaultdict(list))
    for check, member in alerts:
        by_limit[check.limit][member.key].append((check, member))
    notices = []
    for limit, by_member in by_limit.items():
        if len(by_member) > STORM:
            by_member = {None: [pair for pairs in by_member.values() for pair in pairs]}
        for key, pairs in by_member.items():
            pairs.sort(key=lambda pair: badness(pair[0].rule, pair[1]))
            days = tuple(sorted({check.day for check, _ in pairs}))
            members = [member for _, member in pairs]
            notices.append(Notice(_alertkey(limit, key), pairs[0][0], members, key is None, days if days[1:] else ()))
    return notices


def _alertkey(limit: int, key: str | None) -> str:
    if key is None:
        return f"limit {limit} storm"
    # A digest stands for a key that is long, or that would read like another.
    shown = sha256(key.encode()).hexdigest() if len(key) > 200 or "|" in key else key.replace(KEY_JOINT, "|")
    return f"limit {limit}: {shown}" if key else f"limit {limit}"
