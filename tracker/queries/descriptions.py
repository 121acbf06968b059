from typing import Any

from tracker.models import Kind


def describe(kind: str, data: dict[str, Any]) -> str:
    """What an entry's actor did, as the rest of a sentence that starts with their name."""
    assigned = f"assigned it to {data['assignee']}" if data.get("assignee") else "left it unassigned"
    match kind:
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
