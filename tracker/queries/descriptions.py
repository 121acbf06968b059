from datetime import datetime
from typing import Any

from django.utils import timezone

from tracker.models import Kind

_WOKEN = {
    "hand": "",
    "time": ": its time had come",
    "alert": " with an alert",
    "severity": " by raising its severity",
    "move": " by moving it",
    "overdue": ": it is overdue",
    "approval": ": it waits for an approval",
}


def describe(kind: str, data: dict[str, Any]) -> str:
    """What an entry's actor did, as the rest of a sentence that starts with their name."""
    assigned = f"assigned it to {data['assignee']}" if data.get("assignee") else "left it unassigned"
    match kind:
        case Kind.CREATED | Kind.REISSUED if held := data.get("released"):
            effect = (
                f"raising it in {data['queue']}" if kind == Kind.CREATED else f"making {data['issue_count']:,} alerts"
            )
            sent = f"{held['sender']} sent on {_time(held['received_at'])}"
            return f"released an alert that {sent} and {held['rule']!r} suppressed, {effect}"
        case Kind.CREATED:
            return f"{'raised' if 'alert_digest' in data else 'created'} it in {data['queue']}"
        case Kind.REISSUED:
            return f"reissued it, making {data['issue_count']:,} alerts"
        case Kind.SEVERITY_RAISED:
            return f"raised its severity from {data['from']} to {data['to']}"
        case Kind.RESOLVED:
            return "reported its alert resolved"
        case Kind.TRANSITIONED | Kind.REOPENED:
            verb = "reopened" if kind == Kind.REOPENED else "moved"
            resolved = f" as {data['resolution']}" if data["resolution"] else ""
            also = f" and {assigned}" if "assignee" in data else ""
            return f"{verb} it from {data['from']} to {data['to']}{resolved}{also}"
        case Kind.ASSIGNED:
            return assigned
        case Kind.COMMENTED:
            return "commented"
        case Kind.COMMENT_DELETED:
            return f"deleted a comment by {data['author']}"
        case Kind.EDITED:
            return f"edited {', '.join(data['after'])}"
        case Kind.NOTED | Kind.RESTATED:
            return str(data["text"])
        case Kind.OVERDUE:
            return f"marked it overdue in {data['queue']}"
        case Kind.SNOOZED:
            ends = [_time(data["snoozed_until"])] if data["snoozed_until"] else []
            return f"snoozed it until {' or '.join([*ends, 'its next alert'] if data['wakes_on_alert'] else ends)}"
        case Kind.WOKEN:
            return f"woke it{_WOKEN[data['cause']]}"
        case Kind.TAGGED:
            verbs = {"added": "tagged it", "removed": "untagged it"}
            return " and ".join(f"{verb} {', '.join(data[side])}" for side, verb in verbs.items() if data[side])
        case Kind.ROUTED:
            effects = [assigned] if "assignee" in data else []
            effects += [f"made it {data['severity']}"] if "severity" in data else []
            effects += [f"tagged it {', '.join(data['tags'])}"] if "tags" in data else []
            return f"{' and '.join(effects)}, by {' and '.join(map(repr, data['rules']))}"
        case Kind.ATTACHED:
            return f"attached {data['name']}"
        case Kind.SCANNED:
            return f"found {data['threat']} in {data['name']}" if data["threat"] else f"found {data['name']} clean"
        case Kind.ATTACHMENT_DELETED:
            return f"deleted the attachment {data['name']}"
        case Kind.LOCKED:
            return "locked it"
        case Kind.UNLOCKED:
            return "unlocked it"
        case Kind.LOCK_OVERRIDDEN:
            return f"took the lock from {data['holder']}"
        case Kind.LINKED:
            return f"linked it: {data['link']} #{data['item']}"
        case Kind.UNLINKED:
            return f"removed the link: {data['link']} #{data['item']}"
        case Kind.PROGRESSED if data.get("skipped"):
            return f"skipped #{data['item']}: {data['skipped']}"
        case Kind.PROGRESSED:
            return (
                f"progressed #{data['item']} to {data['to']}" if "to" in data else f"progressed it with #{data['item']}"
            )
    return kind


def _time(instant: str) -> str:
    return timezone.localtime(datetime.fromisoformat(instant)).strftime("%d %b %Y, %H:%M %Z").lstrip("0")
