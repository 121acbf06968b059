import secrets

from tracker.actions.upkeep import add_words
from tracker.actions.work import Work, working
from tracker.common import exactjson
from tracker.common.actor import Actor
from tracker.common.errors import Invalid
from tracker.models import Comment, Kind

MAX_COMMENT_LENGTH = 50_000


def clean_comment(text: str) -> str:
    text = text.replace("\r\n", "\n").strip()
    exactjson.check_text(text, "The comment", MAX_COMMENT_LENGTH)
    return text


def store_comment(work: Work, text: str) -> Comment:
    """Store the text that goes with the next history entry, which is to hold its digest."""
    item = work.item
    add_words({item.pk: text})
    return Comment.objects.create(item=item, seq=item.revision + 1, text=text, salt=secrets.token_hex(16))


def add_comment(actor: Actor, item_id: int, text: str) -> Comment:
    with working(actor, item_id) as work:
        if not (text := clean_comment(text)):
            raise Invalid("A comment needs some text.", code="comment_empty")
        comment = store_comment(work, text)
        work.record(Kind.COMMENTED, {"comment_digest": comment.digest})
    return comment
