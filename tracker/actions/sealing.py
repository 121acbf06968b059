"""Sealing what the feed says has changed, so that a seal costs nothing for the items that have not."""

import time

import msgspec
from django.db import transaction

from tracker.access import Access
from tracker.actions.upkeep import number_changes
from tracker.common import clock, signing, sql
from tracker.common.actor import Actor
from tracker.common.merkle import Tree
from tracker.models.seals import Seal
from tracker.queries import feed
from tracker.queries.evidence.pack import Pack
from tracker.queries.evidence.seals import FORMAT, Signed, Statement, unsafe_heads

# A seal ends with the change that takes it to this many entries.
ENTRIES = 10_000

_NEXT = """
    WITH RECURSIVE walk (position, items, seqs, entries) AS (
        SELECT %s::bigint, '{}'::bigint[], '{}'::bigint[], 0
        UNION ALL
        SELECT change.*, entries + cardinality(change.items) FROM walk, LATERAL (
            SELECT position, items, seqs FROM tracker_change WHERE position > walk.position ORDER BY position LIMIT 1
        ) change WHERE entries < %s
    )
    SELECT item, max(seq), max(position) FROM walk, unnest(items, seqs) entry (item, seq) GROUP BY item ORDER BY item
"""


def seal(actor: Actor, *, seconds: float = float("inf")) -> int:
    """Seal all that is committed, or as much as `seconds` allow. Returns how many seals that took."""
    Access(actor).require_administrator()
    number_changes()
    made, until, deadline = 0, feed.last_position(), time.monotonic() + seconds
    while _seal_next(until):
        made += 1
        if time.monotonic() > deadline:
            break
    return made


@transaction.atomic
def _seal_next(until: int) -> bool:
    sql.lock(sql.Lock.SEAL)
    last = Seal.objects.only("position", "statement", "signature").last()
    position = last.position if last else 0
    if position >= until or not (rows := sql.run(_NEXT, position, ENTRIES)):
        return False
    items, seqs, positions = zip(*rows, strict=True)
    heads = unsafe_heads(items, seqs)
    said = Statement(
        format=FORMAT,
        number=last.number + 1 if last else 1,
        made_at=clock.now(),
        position=max(positions),
        items=len(heads),
        root=Tree(heads).root,
        previous=Signed(last.statement, last.signature).digest if last else None,
        key=signing.public_key(),
    )
    text = msgspec.json.encode(said).decode()
    row = said.number, said.made_at, said.position, text, signing.sign(text), "\n".join(heads)
    sql.copy(
        "tracker_seal (number, made_at, position, statement, signature, heads, items, seqs)",
        [(*row, sql.array(items), sql.array(seqs))],
    )
    return True


def sealed_pack(access: Access, item_id: int) -> Pack:
    """An evidence pack whose latest entries need not wait for the next sweep to be sealed."""
    pack = Pack(access, item_id)
    seal(Actor.system("seals"), seconds=0)
    return pack
