import secrets

from tracker.actions.upkeep import add_comment_words, set_comment_words
from tracker.actions.work import Work, working
from tracker.common import exactjson
from tracker.common.actor import Actor
from tracker.common.errors import Forbidden, Invalid, NotFound
from tracker.models import Comment, Entry, Grant, Kind

MAX_COMMENT_LENGTH = 50_000


def clean_comment(text: str) -> str:
    text = text.replace("\r\n", "\n").strip()
    exactjson.check_text(text, "The comment", MAX_COMMENT_LENGTH)
    return text


def store_comment(work: Work, text: str) -> Comment:
    """Store the text that goes with the next history entry, which is to hold its digest."""
    comment = Comment(item_id=work.item.pk, seq=work.item.revision + 1, text=text, salt=secrets.token_hex(16))
    work.gather(_insert, comment)
    return comment


def _insert(comments: list[Comment]) -> None:
    Comment.objects.bulk_create(comments)
    add_comment_words((comment.item_id, comment.text) for comment in comments)


def add_comment(actor: Actor, item_id: int, text: str) -> Comment:
    with working(actor, item_id) as work:
        return comment_on(work, text)


def comment_on(work: Work, text: str) -> Comment:
    if not (text := clean_comment(text)):
        raise Invalid("A comment needs some text.", code="comment_empty")
    comment = store_comment(work, text)
    work.record(Kind.COMMENTED, {"comment_digest": comment.digest})
    return comment


def require_delete(work: Work) -> None:
    if not work.access.may(Grant.DELETE, work.item.audience_id):
        raise Forbidden("You may not delete this item's comments and attachments.")


def delete_comment(actor: Actor, item_id: int, seq: int) -> None:
    """Delete the text that goes with a history entry. The entry stays, with a digest whose salt is gone."""
    with working(actor, item_id) as work:
        require_delete(work)
        comment = Comment.objects.filter(item=item_id, seq=seq).first()
        if comment is None:
            raise NotFound(f"Item {item_id} has no comment at entry {seq}.")
        comment.delete()
        set_comment_words(item_id, Comment.objects.filter(item=item_id).order_by("seq").values_list("text", flat=True))
        author = exactjson.loads(Entry.objects.get(item=item_id, seq=seq).body)["actor"]
        work.record(Kind.COMMENT_DELETED, {"entry": seq, "author": author})
