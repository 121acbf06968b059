"""Following the feed, so that no action and no alert pays for notifications."""

import time
from datetime import timedelta

from django.db import transaction

from tracker import catalog
from tracker.actions import upkeep
from tracker.actions.notifications import inbox, mail, webhooks
from tracker.common import clock, sql
from tracker.models.notifications import Bookmark, Message
from tracker.queries import events, feed
from tracker.queries.recipients import Recipients

# How far back from the very first dispatch history still counts as news.
FIRST_LOOK_BACK = timedelta(hours=1)

_SECONDS = 5
_MOST_MESSAGES = 5000


def dispatch() -> None:
    """Make notices, mails and webhooks' calls of what has been committed, until it is caught up or time is up."""
    if _is_idle():
        return
    Bookmark.objects.get_or_create(pk=1, defaults={"since": clock.now() - FIRST_LOOK_BACK})
    upkeep.number_changes()
    # Not beyond what is there now, or a busy feed would keep it going in tiny steps.
    goal, end = feed.last_position(), time.monotonic() + _SECONDS
    while _step(goal) and time.monotonic() < end:
        pass


def _is_idle() -> bool:
    if feed.has_unnumbered():
        return False
    caught_up = """
        SELECT FROM tracker_bookmark WHERE position >= %s
            AND NOT EXISTS (SELECT FROM tracker_message) AND NOT EXISTS (SELECT FROM tracker_notice WHERE unmailed > 0)
    """
    return bool(sql.run(caught_up, feed.last_position()))


@transaction.atomic
def _step(goal: int) -> bool:
    """The bookmark moves in the same transaction, so nothing is told twice or missed. Returns whether to go on."""
    bookmark = Bookmark.objects.select_for_update(skip_locked=True).first()
    if bookmark is None:
        return False
    reached, messages = events.reach(bookmark.position), list(Message.objects.order_by("pk")[:_MOST_MESSAGES])
    if messages or reached > bookmark.position:
        _tell(bookmark, reached, messages)
        Message.objects.filter(pk__in=[message.pk for message in messages]).delete()
        Bookmark.objects.update(position=reached)
    mail.collect()
    return reached < goal or len(messages) == _MOST_MESSAGES


def _tell(bookmark: Bookmark, reached: int, messages: list[Message]) -> None:
    listening = webhooks.active()
    news = events.unsafe_between(bookmark.position, reached, bookmark.since, webhooks.wanting_new_items(listening))
    news += events.unsafe_of_messages([message for message in messages if message.at >= bookmark.since])
    if news:
        recipients = Recipients(catalog.current(), news)
        inbox.post(news, recipients)
        for webhook in listening:
            webhooks.post(webhook, news, recipients)
