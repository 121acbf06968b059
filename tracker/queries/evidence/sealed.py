"""Holding the record to its seals: those in the database, and those that were kept elsewhere."""

from collections.abc import Callable, Collection, Iterator
from pathlib import Path

import msgspec

from tracker.common import signing, sql
from tracker.common.errors import Invalid
from tracker.common.merkle import Tree
from tracker.models.seals import Seal
from tracker.queries.evidence import findings
from tracker.queries.evidence.findings import Finding, quoted
from tracker.queries.evidence.seals import ABSENT, Signed, Statement, unsafe_heads

_SEALS = """
    SELECT number, made_at, position, statement, signature, heads,
        array_to_string(items, ' ') AS items, array_to_string(seqs, ' ') AS seqs
    FROM tracker_seal ORDER BY number
"""

# How far each chain must reach: as far as a seal says, or the part of the feed that waits for one.
_REACH = """
    WITH known AS (
        SELECT item, max(seq) AS seq FROM (
            SELECT unnest(items), unnest(seqs) FROM tracker_seal
            UNION ALL
            SELECT unnest(items), unnest(seqs) FROM tracker_change WHERE position IS NULL
                OR position > coalesce((SELECT position FROM tracker_seal ORDER BY number DESC LIMIT 1), 0)
        ) heads (item, seq) GROUP BY item
    )
    SELECT coalesce(item, id) AS item, coalesce(seq, 0) AS seq, revision
    FROM known FULL JOIN tracker_item ON id = item WHERE seq IS DISTINCT FROM revision ORDER BY 1
"""

# A worker seals whatever it finds, so the newest seal of a chain that has been rewritten agrees with it.
_CONTRADICTS = """
    SELECT FROM tracker_item item JOIN tracker_seal ON items @> ARRAY[%s::bigint]
        LEFT JOIN tracker_entry entry ON item_id = item.id AND seq = seqs[array_position(items, item.id)]
    WHERE item.id = %s AND strpos(
        E'\\n' || heads || E'\\n',
        E'\\n' || concat_ws(' ', item.id, seq, encode(digest, 'hex'), tracker_id, audience_id) || E'\\n'
    ) = 0 LIMIT 1
"""


def is_contradicted(item_id: int) -> bool:
    """Whether any seal has another head for this item. Their signatures are left to `Sealed`."""
    return bool(sql.run(_CONTRADICTS, item_id, item_id))


def reach() -> Iterator[Finding]:
    """Finds what is gone without a trace, and what was added where no seal would ever cover it."""
    with sql.stream(_REACH) as rows:
        for item, seq, revision in rows:
            if revision is None:
                yield findings.of_item(item, "it has been removed")
            elif revision < seq:
                yield findings.of_item(item, f"{findings.entries(revision + 1, seq)} been removed")
            else:
                yield findings.of_item(item, f"{findings.entries(seq + 1, revision)} no place in the seals or the feed")


class Sealed:
    """`keys` are the public keys to trust."""

    def __init__(self, keys: Collection[str]) -> None:
        self._keys, self._strange_keys = keys, set[str]()
        self.stored = self.kept = 0

    def check_stored(self, progress: Callable[[int], None]) -> Iterator[Finding]:
        number, previous = 0, None
        with sql.stream(_SEALS, rows_at_once=10) as rows:
            for row in rows:
                seal, name = Signed(row.statement, row.signature, row.heads.splitlines()), f"Seal {row.number}"
                if row.number > number + 1:
                    gone = (
                        f"Seal {number + 1}" if row.number == number + 2 else f"Seals {number + 1} to {row.number - 1}"
                    )
                    yield Finding(gone, "removed")
                if (statement := authentic(seal)) is None:
                    yield Finding(name, "it has been changed since it was signed")
                else:
                    yield from self._signer(name, statement)
                    items, seqs = _entries_in(seal)
                    beside = row.number, row.made_at, row.position, row.items, row.seqs
                    listed = " ".join(map(str, items)), " ".join(map(str, seqs))
                    if beside != (statement.number, statement.made_at, statement.position, *listed):
                        yield Finding(name, "its columns are not what was signed")
                    if row.number == number + 1 and statement.previous != previous:
                        yield Finding(name, "it does not follow from the seal before")
                    # `reach` and the chains themselves name what is absent, once for all seals.
                    yield from _heads(name.lower(), seal, items, seqs, absent_too=False)
                number, previous = row.number, seal.digest
                self.stored += 1
                progress(self.stored)

    def check_kept(self, path: Path) -> Iterator[Finding]:
        for line, seal in _read(path):
            self.kept += 1
            if (statement := authentic(seal)) is None:
                yield Finding(f"{path}, line {line}", "this seal has been changed since it was signed")
                continue
            name = f"Kept seal {statement.number}"
            stored = Seal.objects.filter(number=statement.number).values_list("statement", flat=True).first()
            if stored != seal.statement:
                yield from self._signer(name, statement)
                fate = "is not in the database" if stored is None else "differs from the one in the database"
                yield Finding(name, f"it {fate}, which has been rolled back or rewritten")
                yield from _heads(name.lower(), seal, *_entries_in(seal), absent_too=True)

    def _signer(self, name: str, statement: Statement) -> Iterator[Finding]:
        if statement.key not in self._keys and statement.key not in self._strange_keys:
            self._strange_keys.add(statement.key)
            yield Finding(
                name,
                f"it is the first that is signed with the key {quoted(statement.key)}, which is not this "
                "installation's. If you know that key from an earlier secret, add it to "
                "ACTION_TRACKER_RETIRED_SEAL_KEYS",
            )


def authentic(seal: Signed) -> Statement | None:
    """Its statement, if the key that it names signed it, and its heads are those that were signed."""
    try:
        statement = seal.read()
        _entries_in(seal)
    except (msgspec.DecodeError, ValueError):
        return None
    has_its_heads = seal.heads is None or Tree(seal.heads).root == statement.root
    return statement if has_its_heads and signing.is_signed(seal.statement, seal.signature, statement.key) else None


def _entries_in(seal: Signed) -> tuple[list[int], list[int]]:
    items, seqs = [], []
    for head in seal.heads or ():
        item, seq, _, _, _ = head.split(" ")
        items.append(int(item))
        seqs.append(int(seq))
    return items, seqs


def _heads(name: str, seal: Signed, items: list[int], seqs: list[int], *, absent_too: bool) -> Iterator[Finding]:
    for sealed, now in zip(seal.heads or (), unsafe_heads(items, seqs), strict=True):
        if sealed != now:
            (item, seq, digest, place), (_, _, digest_now, place_now) = sealed.split(" ", 3), now.split(" ", 3)
            if digest_now == ABSENT or place_now == "0 0":
                if absent_too:
                    gone = "it" if place_now == "0 0" else f"entry {seq}"
                    yield findings.of_item(int(item), f"{gone} is in {name}, but has been removed")
                continue
            if digest != digest_now:
                yield findings.of_item(int(item), f"its history up to entry {seq} has been rewritten since {name}")
            if place != place_now:
                yield findings.of_item(int(item), f"its tracker or audience has been changed since {name}")


def _read(path: Path) -> Iterator[tuple[int, Signed]]:
    try:
        with path.open("rb") as file:
            for number, line in enumerate(file, 1):
                if line.strip():
                    yield number, msgspec.json.decode(line, type=Signed)
    except OSError as error:
        raise Invalid(f"Cannot read {path}: {error.strerror}.") from None
    except (msgspec.DecodeError, UnicodeError):
        raise Invalid(f"Line {number} of {path} is not a seal.") from None
