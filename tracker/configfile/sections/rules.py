"""`suppressions` and `routing_rules`."""

from collections import defaultdict
from datetime import UTC, datetime
from typing import TypeVar

from django.utils import timezone

from tracker import catalog as catalogs
from tracker.actions.ingest.alert import SEVERITIES
from tracker.actions.tagging import clean_tags
from tracker.common import clock, schedules
from tracker.common.errors import Invalid
from tracker.configfile import values
from tracker.configfile.document import Node
from tracker.configfile.registry import Section
from tracker.configfile.run import Run
from tracker.configfile.sections import parts
from tracker.configfile.shapes import Entry, Key, Shape, plain
from tracker.models import Severity, Tracker
from tracker.models.rules import RoutingRule, Suppression

AnyRule = TypeVar("AnyRule", Suppression, RoutingRule)


def _instant(node: Node) -> str:
    """As text in UTC, so that two spellings of one instant are no difference."""
    try:
        read = datetime.fromisoformat(values.name(node))
        return _written(read if timezone.is_aware(read) else read.replace(tzinfo=schedules.zone_named()))
    except (ValueError, OverflowError):
        raise values.wrong(node, "a date and time, like 2026-03-07 18:00 or 2026-03-07T18:00:00Z") from None


def _written(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat().replace("+00:00", "Z")


def _severity(node: Node) -> str | None:
    return values.one_of(list(SEVERITIES))(node) if node.value else None


def _tags(node: Node) -> frozenset[str]:
    names = values.names(node)
    try:
        return frozenset(clean_tags(names))
    except Invalid as refusal:
        raise node.place.error(refusal.detail) from None


_TIMES = {"starts": "starts_at", "ends": "ends_at"}
SUPPRESSION = Shape(
    "suppression",
    {
        **plain(Suppression, "name"),
        "tracker": Key(values.Name.read),
        **plain(Suppression, "kind", "condition", "reason"),
        "owner": Key(parts.OWNER.read, field="owner_user"),
        **{key: Key(_instant, field=field) for key, field in _TIMES.items()},
    },
    ("name", "tracker"),
)
ROUTING_RULE = Shape(
    "routing rule",
    {
        **plain(RoutingRule, "name"),
        "tracker": Key(values.Name.read),
        **plain(RoutingRule, "condition", "active"),
        "user": Key(values.optional_name, field="assignee_user"),
        "group": Key(values.optional_name, field="assignee_group"),
        "severity": Key(_severity),
        "tags": Key(_tags, frozenset()),
    },
    ("name", "tracker"),
)


def _row(run: Run, model: type[AnyRule], entry: Entry, *required: str) -> AnyRule:
    if "tracker" not in entry.values:
        raise entry.place.error(f"The {entry.shape.noun} {entry.name!r} needs a tracker.")
    tracker = entry.values["tracker"].look_up("tracker", Tracker.objects.in_bulk(field_name="name"))
    stored = model.objects.filter(tracker=tracker, name=entry.name).first()
    if stored is None and (missing := [key for key in required if key not in entry.values]):
        raise entry.place.error(f"The new {entry.shape.noun} {entry.name!r} needs {' and '.join(missing)}.")
    return run.fill(stored or model(tracker=tracker), entry)


def _apply_suppressions(run: Run, entries: list[Entry]) -> None:
    for entry in entries:
        rule = _row(run, Suppression, entry, "reason", "owner", "ends")
        parts.fill_owner(run, rule, entry)
        for key in _TIMES.keys() & entry.values.keys():
            setattr(rule, _TIMES[key], datetime.fromisoformat(entry.values[key]))
        if rule.pk is None and "starts" not in entry.values and rule.ends_at <= rule.starts_at:
            # An old file must still apply to a new system.
            run.remarks.append(f"The suppression {entry.name!r} is over, and was not made.")
        else:
            run.change.save(rule)


def _apply_routing(run: Run, entries: list[Entry]) -> None:
    listed = defaultdict(list)
    for entry in entries:
        rule, given = _row(run, RoutingRule, entry), entry.values
        if "user" in given or "group" in given:
            rule.assignee_user = given["user"].look_up("user", run.users) if given.get("user") else None
            rule.assignee_group = given["group"].look_up("group", run.groups) if given.get("group") else None
        if "severity" in given:
            rule.severity = SEVERITIES.get(given["severity"])
        if "tags" in given:
            rule.tags = sorted(given["tags"])
        listed[rule.tracker_id].append(rule)
    for tracker_id, own in listed.items():
        parts.arrange(own, list(RoutingRule.objects.filter(tracker=tracker_id)))
        run.change.save(*own)


def _suppressions(*, only_running: bool = False) -> list[Entry]:
    catalog, now = catalogs.current(), clock.now()
    return [
        SUPPRESSION.describe(
            rule,
            {
                "tracker": catalog.trackers[rule.tracker_id].name,
                "owner": parts.stored_owner(rule, catalog),
                **{key: _written(getattr(rule, field)) for key, field in _TIMES.items()},
            },
        )
        for rule in Suppression.objects.all()
        if not only_running or rule.state_at(now) != "ended"
    ]


def _routing_rules() -> list[Entry]:
    found = RoutingRule.objects.select_related("tracker", "assignee_user", "assignee_group")
    return [
        ROUTING_RULE.describe(
            rule,
            {
                "tracker": rule.tracker.name,
                "user": rule.assignee_user.username if rule.assignee_user else None,
                "group": rule.assignee_group.name if rule.assignee_group else None,
                "severity": Severity(rule.severity).label if rule.severity else None,
                "tags": frozenset(rule.tags),
            },
        )
        for rule in found.order_by("tracker__name", "position", "pk")
    ]


SECTIONS = [
    Section(
        "suppressions",
        SUPPRESSION.read_list,
        _apply_suppressions,
        _suppressions,
        lambda: _suppressions(only_running=True),
    ),
    Section("routing_rules", ROUTING_RULE.read_list, _apply_routing, _routing_rules, takes_repeats=True),
]
