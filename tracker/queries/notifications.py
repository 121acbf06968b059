"""A user's inbox. What it shows follows their grants of now, not those of when they were told."""

from collections.abc import Collection, Iterable
from typing import Any

from django.conf import settings
from django.db.models import Count, Q, QuerySet
from django.db.models.functions import Left
from django.urls import reverse

from tracker import catalog as catalogs
from tracker.access import Access
from tracker.catalog import Catalog
from tracker.common.actor import Actor
from tracker.common.errors import Forbidden
from tracker.models import Comment, Item
from tracker.models.notifications import Mailbox, Notice, Reason, Watch

EXCERPT_LENGTH = 500

_DIGESTS = {
    Reason.MENTIONED: "mentions of you",
    Reason.ASSIGNED: "assignments to you or your group",
    Reason.OVERDUE: "items became overdue",
    Reason.TRANSITIONED: "moves of items assigned to you or your group",
    Reason.WATCHED: "changes to items that you watch",
    Reason.MESSAGE: "messages",
}


def reader(access: Access) -> int:
    if access.actor.user_id is None:
        raise Forbidden("Only a user has an inbox.")
    return access.actor.user_id


def access_of(user_id: int, catalog: Catalog) -> Access | None:
    """Nothing for an account that is inactive or gone."""
    person = catalog.people.get(user_id)
    return Access(Actor(person.name, user_id), catalog) if person and person.is_active else None


def may_hear(audiences: Collection[int], audience_id: int, other_audience_id: int | None) -> bool:
    return audience_id in audiences and (other_audience_id is None or other_audience_id in audiences)


def notices(access: Access) -> QuerySet[Notice]:
    seen = access.audiences
    return Notice.objects.filter(
        Q(other_audience=None) | Q(other_audience__among=seen), user=reader(access), audience__among=seen
    )


def page(access: Access, limit: int, before: int | None = None, *, read: bool | None = None) -> list[dict[str, Any]]:
    """Newest first."""
    found = notices(access) if read is None else notices(access).filter(read=read)
    return notice_rows(access, (found if before is None else found.filter(pk__lt=before)).order_by("-pk")[:limit])


def notice_rows(access: Access, given: Iterable[Notice]) -> list[dict[str, Any]]:
    """A comment is read now, so that one which has been deleted is gone from here too."""
    found = [each for each in given if may_hear(access.audiences, each.audience_id, each.other_audience_id)]
    ids = {notice.item_id for notice in found}
    items = access.items().filter(pk__in=ids).values_list("pk", "tracker__name", "sym", Left("summary", EXCERPT_LENGTH))
    about = {row[0]: row[1:] for row in items}
    comments = Comment.objects.filter(item__in=ids, seq__in={notice.seq for notice in found if notice.seq})
    texts = {row[:2]: row[2] for row in comments.values_list("item", "seq", Left("text", EXCERPT_LENGTH))}
    rows = []
    for notice in found:
        tracker, sym, summary = about[notice.item_id]
        row: dict[str, Any] = {"id": notice.pk, "reason": notice.reason, "at": notice.at, "read": notice.read}
        row |= {"tracker": tracker, "count": notice.count, "items": notice.items}
        if notice.count == 1:
            comment = texts.get((notice.item_id, notice.seq)) or None
            row |= {"text": notice.text, "item": notice.item_id, "sym": sym, "summary": summary, "comment": comment}
        else:
            row |= dict.fromkeys(("item", "sym", "summary", "comment"))
            row["text"] = f"{notice.count:,} {_DIGESTS[Reason(notice.reason)]}"
        rows.append(row)
    return rows


def unread_counts(user_ids: Iterable[int], catalog: Catalog | None = None) -> dict[int, int]:
    """For each of the users. A digest counts as one. With a catalog, this is one query."""
    catalog = catalog or catalogs.current()
    counts = dict.fromkeys(user_ids, 0)
    seen = {pk: access.audiences for pk in counts if (access := access_of(pk, catalog))}
    unread = Notice.objects.filter(user__in=seen, read=False).values_list("user", "audience", "other_audience")
    for user_id, audience_id, other_audience_id, count in unread.annotate(total=Count("*")):
        if may_hear(seen[user_id], audience_id, other_audience_id):
            counts[user_id] += count
    return counts


def unread_count(access: Access) -> int:
    return unread_counts([reader(access)], access.catalog)[reader(access)]


def is_watching(access: Access, item: Item) -> bool:
    return Watch.objects.filter(item=item, user=reader(access)).exists()


def wants_mail(access: Access) -> bool:
    return not Mailbox.objects.filter(user=reader(access), wanted=False).exists()


def address(page: str, **query: int) -> str | None:
    """A page's address for use outside a browser, if the public one is known."""
    return settings.PUBLIC_URL + reverse(page, query=query) if settings.PUBLIC_URL else None
