"""A limit's terms in words, alone or beside those that they replace."""

from typing import NamedTuple

from limits.terms import Polling, Terms
from tracker.common.decimals import grouped, plain


class Line(NamedTuple):
    label: str
    before: str
    after: str

    @property
    def changed(self) -> bool:
        return self.before != self.after


def describe(terms: Terms) -> dict[str, str]:
    warning = " and ".join(map(grouped, terms.rule.warning_bounds))
    if terms.warning_threshold is not None:
        warning += f" ({plain(terms.warning_threshold)}%)"
    increases = [
        f"{terms.raised_by(each)}, from {each.start_date} to {each.end_date}"
        + (f", warning at {' and '.join(map(grouped, each.warning_values))}" if each.warning_values else "")
        for each in terms.increases
    ]
    return {
        "Name": terms.name,
        "Limit ID": terms.limit_id,
        "Description": terms.description,
        "Measure": terms.measure,
        "Scope": terms.scope or "The whole cube",
        "Breach when": str(terms.rule),
        "Warning at": warning,
        "Currency": terms.currency,
        "Temporary increases": "\n".join(increases),
        "In force": "Retired" if terms.retired else terms.period,
        "Polling": f"{terms.polling} ({terms.cron})" if terms.polling is Polling.INTRADAY else terms.polling,
    }


def compare(before: Terms | None, after: Terms) -> list[Line]:
    """A line for each thing that either says."""
    old = describe(before) if before else {}
    return [Line(label, old.get(label, ""), text) for label, text in describe(after).items() if text or old.get(label)]
