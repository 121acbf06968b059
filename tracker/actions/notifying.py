"""Telling people something that history does not say."""

from collections.abc import Iterable

from tracker.actions import memory
from tracker.actions.hooking import person_behind
from tracker.common import exactjson
from tracker.common.actor import Actor
from tracker.models import Item
from tracker.models.notifications import Message

MAX_TEXT_LENGTH = 2000


def notify(item: Item, text: str, *, users: Iterable[int] = (), groups: Iterable[int] = ()) -> None:
    """Leave a message in the caller's transaction, at the cost of one row however many it is for.

    The next `notifications.dispatch` puts it in the inboxes of those who may see the item, apart from whoever set
    off the hook that is speaking.
    """
    text = text[:MAX_TEXT_LENGTH]
    exactjson.check_text(text, "The message")
    sender_id = person_behind(Actor.system("notify"))
    memory.insert(Message(item_id=item.pk, text=text, users=list(users), groups=list(groups), sender_id=sender_id))
