"""Items as ingest holds them, without the weight of model instances, and the SQL that reads and writes them."""

from collections.abc import Collection, Iterable, Sequence

from tracker.actions.ingest.alert import Content
from tracker.actions.journal import Journal
from tracker.actions.upkeep import replace_words
from tracker.common import exactjson, sql
from tracker.models import Queue


class ItemRow:
    """What a reissue may change. `content` is set where it replaces the item's summary and payload."""

    __slots__ = (
        *("audience_id", "content", "head", "id", "is_open", "issue_count", "queue_id", "revision", "severity"),
        *("snoozed", "version", "wakes_on_alert"),
    )

    def __init__(
        self,
        id: int,
        revision: int,
        version: int,
        head: bytes,
        severity: int,
        issue_count: int,
        is_open: bool,
        audience_id: int,
        queue_id: int,
        snoozed: bool = False,
        wakes_on_alert: bool = False,
    ) -> None:
        self.id, self.revision, self.version, self.head = id, revision, version, head
        self.severity, self.issue_count, self.is_open = severity, issue_count, is_open
        self.audience_id, self.queue_id = audience_id, queue_id
        self.snoozed, self.wakes_on_alert = snoozed, wakes_on_alert
        self.content: Content | None = None


class NewItem(ItemRow):
    __slots__ = ("assignee", "created_by", "first", "key", "queue", "tags")

    def __init__(
        self,
        id: int,
        audience_id: int,
        queue: Queue,
        first: Content,
        *,
        key: str | None = None,
        created_by: int | None = None,
    ) -> None:
        super().__init__(id, 0, 1, b"", first.severity, 1, True, audience_id, queue.pk)
        self.queue, self.first, self.key, self.created_by = queue, first, key, created_by
        self.assignee: tuple[int | None, int | None] = (None, None)
        self.tags: Sequence[str] = ()


def lock_holders(keys: Collection[str]) -> dict[str, ItemRow]:
    """Lock the items that hold these keys, in the order of their ids, as every writer of several items does."""
    if not keys:
        return {}
    rows = sql.run(
        """
        SELECT encode(uuid_send(reissue_key), 'hex'),
            id, revision, version, head, severity, issue_count, closed_at IS NULL,
            audience_id, queue_id, snoozed, wakes_on_alert
        FROM tracker_item WHERE reissue_key = ANY(%s::uuid[]) ORDER BY id + 0 FOR NO KEY UPDATE
        """,
        sql.array(keys),
    )
    return {row[0]: ItemRow(*row[1:]) for row in rows}


def insert_items(items: list[NewItem], journal: Journal, *, from_alerts: bool) -> None:
    """Fails on the constraint item_reissue_key if a rival has made an item for one of the keys."""
    if not items:
        return
    rows, texts, now = [], [], journal.stamp
    # A key waits for a rival that has not committed. In sorted order, two batches cannot wait for each other.
    for item in sorted(items, key=lambda item: item.key or ""):
        first, shown, queue = item.first, item.content or item.first, item.queue
        journal.count(item.audience_id, queue.id, +1)
        rows.append(
            (
                *(item.id, item.audience_id, queue.tracker_id, queue.id, item.created_by, item.key),
                *(now, now, now if from_alerts else None),
                *(item.issue_count, item.revision, item.version, item.head, item.severity),
                *(first.sym, first.alertkey, shown.summary, shown.payload.decode()),
                # No tag holds a character that would need escaping.
                *(*item.assignee, sql.array(f'"{tag}"' for tag in item.tags) if item.tags else "{}"),
            )
        )
    for item in items:
        lines = item.first.lines
        texts.append((item.id, *lines, "".join(lines)))
    sql.copy(
        """tracker_item (
            id, audience_id, tracker_id, queue_id, created_by_id, reissue_key,
            opened_at, entered_at, last_alert_at,
            issue_count, revision, version, head, severity,
            sym, alertkey, summary, payload,
            assignee_user_id, assignee_group_id, tags
        )""",
        rows,
    )
    sql.copy("tracker_itemwords (item_id, names, summary, payload, words)", texts)
    replace_words({item.id: item.content.lines for item in items if item.content})


def update_items(items: Iterable[ItemRow], journal: Journal) -> None:
    if not (items := list(items)):
        return
    replaced = {item.id: item.content for item in items if item.content}
    ids = sql.array(item.id for item in items)
    sql.run(
        """
        UPDATE tracker_item item SET
            revision = new.revision, version = new.version, head = decode(new.head, 'hex'),
            severity = new.severity, issue_count = new.issue_count, last_alert_at = %s,
            summary = coalesce(shown.texts ->> 0, summary), payload = coalesce(shown.texts ->> 1, payload)
        FROM unnest(%s::bigint[], %s::bigint[], %s::int[], %s::text[], %s::smallint[], %s::bigint[])
                new (id, revision, version, head, severity, issue_count),
            LATERAL (SELECT %s::jsonb -> new.id::text AS texts) shown
        WHERE item.id = new.id AND item.id = ANY(%s::bigint[])
        """,
        journal.at,
        ids,
        sql.array(item.revision for item in items),
        sql.array(item.version for item in items),
        sql.array(item.head.hex() for item in items),
        sql.array(item.severity for item in items),
        sql.array(item.issue_count for item in items),
        exactjson.dumps({pk: (content.summary, content.payload.decode()) for pk, content in replaced.items()}),
        ids,
    )
    replace_words({pk: content.lines for pk, content in replaced.items()})
