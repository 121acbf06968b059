"""Mail repeats what is unread in an inbox, once the news has paused."""

import uuid
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.mail import EmailMessage
from django.db.models import Max, Min, Q

from tracker import catalog
from tracker.access import Access
from tracker.actions import outbox
from tracker.common import clock
from tracker.common.actor import Actor
from tracker.models.notifications import Mailbox, Notice
from tracker.queries.notifications import access_of, address, notice_rows, reader, wants_mail

PAUSE = timedelta(seconds=10)
LONGEST_WAIT = timedelta(minutes=5)
SHORTEST_GAP = timedelta(minutes=1)
MOST_LISTED = 50

_SUBJECT_LENGTH = 150
_KEPT = ("reason", "item_id", "seq", "audience_id", "other_audience_id", "text")


def set_wanted(actor: Actor, wanted: bool) -> None:
    access = Access(actor)
    access.require_write()
    Mailbox.objects.update_or_create(user_id=reader(access), defaults={"wanted": wanted})


def collect() -> None:
    """Leave one mail in the outbox for each user whose news has paused, or has waited long enough."""
    now = clock.now()
    waiting = Notice.objects.filter(unmailed__gt=0)
    ready = (
        waiting.exclude(user__in=Mailbox.objects.filter(mailed_at__gt=now - SHORTEST_GAP).values("user"))
        .values("user")
        .annotate(latest=Max("made_at"), earliest=Min("unmailed_since"))
        .filter(Q(latest__lte=now - PAUSE) | Q(earliest__lte=now - LONGEST_WAIT))
    )
    for user_id in [row["user"] for row in ready]:
        taken = list(waiting.filter(user=user_id).select_for_update(skip_locked=True).order_by("pk"))
        Notice.objects.filter(pk__in=[notice.pk for notice in taken]).update(unmailed=0, unmailed_since=None)
        if taken and _address_of(access_of(user_id, catalog.current())):
            # Copies, since a digest may replace the rows before the mail has gone.
            copies = [{name: getattr(each, name) for name in _KEPT} | {"count": each.unmailed} for each in taken]
            outbox.enqueue("mail", {"id": uuid.uuid4().hex, "user": user_id, "notices": copies}, label="Mail")
            Mailbox.objects.update_or_create(user_id=user_id, defaults={"mailed_at": now})


def _address_of(access: Access | None) -> str:
    return User.objects.get(pk=reader(access)).email if access and wants_mail(access) else ""


@outbox.handler("mail")
def send(payload: dict[str, Any]) -> None:
    access = access_of(payload["user"], catalog.current())
    to = _address_of(access)
    rows = notice_rows(access, [Notice(**copy) for copy in payload["notices"]]) if access and to else []
    if not rows:
        return
    total = sum(row["count"] for row in rows)
    subject = _heading(rows[0]) if len(rows) == 1 else f"{total:,} notifications"
    deliver(payload["id"], to, subject, _body(rows))


def deliver(id: str, to: str, subject: str, body: str) -> None:
    """For a handler of the outbox."""
    if not settings.SENDS_EMAIL:
        raise outbox.Undelivered("EMAIL_URL is not set.")
    # The id is the same at every attempt, so that a mail program can drop a repeat.
    headers = {"Message-ID": f"<{id}@action-tracker>", "Auto-Submitted": "auto-generated"}
    message = EmailMessage(f"[Action Tracker] {subject[:_SUBJECT_LENGTH]}", body, to=[to], headers=headers)
    try:
        message.send()
    except OSError as error:
        raise outbox.Undelivered(f"Mail for {to} was not taken: {error}") from None


def _heading(row: dict[str, Any]) -> str:
    about = f"{row['tracker']} #{row['item']} {row['sym']}" if row["item"] else row["tracker"]
    # A mail program would decode what follows =? in a subject.
    return _one_line(f"{about.strip()}: {row['text']}").replace("=?", "= ?")


def _one_line(text: str) -> str:
    return " ".join("".join(each if each.isprintable() else " " for each in text).split())


def _body(rows: list[dict[str, Any]]) -> str:
    parts = []
    for row in rows[:MOST_LISTED]:
        # Quoted, so that nobody's text can pass for a line of ours.
        quoted = [f"> {_one_line(line)}" for key in ("summary", "comment") for line in (row[key] or "").splitlines()]
        link = address("desk", item=row["item"]) if row["item"] else address("inbox")
        parts.append("\n".join(filter(None, [_heading(row), *quoted, link])))
    if more := sum(row["count"] for row in rows[MOST_LISTED:]):
        parts.append(f"And {more:,} more.")
    parts.append(f"-- \nYou can turn these mails off in your Action Tracker inbox.\n{address('inbox') or ''}")
    return "\n\n".join(parts)
