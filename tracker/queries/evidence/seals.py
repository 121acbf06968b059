"""What a seal holds, and reading seals. docs/evidence.md gives the format, which others rely on."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from hashlib import sha256
from typing import Any

import msgspec

from tracker.access import Access
from tracker.common import sql
from tracker.common.errors import Forbidden
from tracker.models.seals import Seal

FORMAT = "action-tracker-seal-1"
MEDIA_TYPE = "application/x-ndjson"
ABSENT = "absent"


class Statement(msgspec.Struct):
    format: str
    number: int
    made_at: datetime
    position: int
    items: int
    root: str
    previous: str | None
    key: str


class Signed(msgspec.Struct, omit_defaults=True):
    """A seal as it is handed out. Without its heads it still shows that the record has changed, but not where."""

    statement: str
    signature: str
    heads: list[str] | None = None

    @property
    def digest(self) -> str:
        return sha256(self.statement.encode()).hexdigest()

    def read(self) -> Statement:
        return msgspec.json.decode(self.statement, type=Statement)


def unsafe_heads(items: Sequence[int], seqs: Sequence[int]) -> list[str]:
    """What a seal made now would say of these entries: item, seq, digest, tracker and audience."""
    rows = sql.run(
        """
        SELECT string_agg(concat_ws(' ', item, seq,
            coalesce((SELECT encode(digest, 'hex') FROM tracker_entry WHERE item_id = item AND seq = head.seq), %s),
            coalesce((SELECT tracker_id || ' ' || audience_id FROM tracker_item WHERE id = item), '0 0')
        ), E'\\n' ORDER BY place)
        FROM unnest(%s::bigint[], %s::bigint[]) WITH ORDINALITY head (item, seq, place)
        """,
        ABSENT,
        sql.array(items),
        sql.array(seqs),
    )
    return str(rows[0][0] or "").splitlines()


def require_reader(access: Access) -> None:
    if not access.unrestricted:
        raise Forbidden("Seals list every item, so only an administrator may read them.")


def newest(access: Access, limit: int, before: int | None = None) -> list[dict[str, Any]]:
    require_reader(access)
    seals = Seal.objects.all() if before is None else Seal.objects.filter(number__lt=before)
    rows = seals.order_by("-number").values_list("number", "made_at", "items__len", "statement", "signature")
    return [
        {"number": number, "made_at": at, "items": items, "digest": Signed(text, signature).digest}
        | {"statement": text, "signature": signature}
        for number, at, items, text, signature in rows[:limit]
    ]


def download(access: Access, after: int = 0) -> Iterator[bytes]:
    """The seals after that number, oldest first, as JSON Lines."""
    require_reader(access)
    return _lines(after)


def _lines(after: int) -> Iterator[bytes]:
    seals = Seal.objects.order_by("number").values_list("number", "statement", "signature", "heads")
    while some := list(seals.filter(number__gt=after)[:20]):
        after = some[-1][0]
        yield b"".join(
            msgspec.json.encode(Signed(statement, signature, heads.splitlines())) + b"\n"
            for _, statement, signature, heads in some
        )
