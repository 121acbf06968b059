"""Checking the whole record. It writes nothing and locks no row, so the system can go on working."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

from tracker.common import signing, sql
from tracker.common.errors import Invalid
from tracker.models import Item, Kind
from tracker.models.seals import Seal
from tracker.queries.evidence import files, findings, sealed
from tracker.queries.evidence.chains import Chains
from tracker.queries.evidence.findings import Finding, quoted
from tracker.queries.evidence.names import Names

Progress = Callable[[str, int, int], None]
"""Hears what is being checked, how many there are and how many are done."""

# This column decides who sees an entry that names another item.
_MISDIRECTED = f"""
    SELECT item_id, seq FROM tracker_entry WHERE other_audience_id IS DISTINCT FROM CASE
        WHEN kind IN ('{Kind.LINKED}', '{Kind.UNLINKED}', '{Kind.PROGRESSED}') THEN coalesce((
            SELECT audience_id FROM tracker_item
            WHERE id = substring(body FROM '"data":.*?"item":([0-9]{{1,18}})[,}}]')::bigint
        ), other_audience_id)
    END
"""


class Verification:
    """`kept` are files of seals, and `keys` public keys to trust beside the installation's own."""

    def __init__(
        self, kept: Iterable[Path] = (), keys: Iterable[str] = (), progress: Progress = lambda *_: None
    ) -> None:
        self._kept, self._progress, self._sealed = list(kept), progress, sealed.Sealed(signing.trusted_keys(*keys))
        self.counts: dict[str, int] = {}
        self.notes: list[str] = []

    def run(self) -> Iterator[Finding]:
        """`counts` and `notes` are filled in at the end."""
        with sql.snapshot():
            for path in self._kept:
                before = self._sealed.kept
                yield from self._sealed.check_kept(path)
                if self._sealed.kept == before:
                    raise Invalid(f"{path} holds no seals.")
            yield from self._sealed.check_stored(partial(self._progress, "seals", Seal.objects.count()))
            yield from sealed.reach()
            names = Names()
            chains = Chains(names, partial(self._progress, "items", Item.objects.count()))
            yield from chains.check()
            with sql.stream(_MISDIRECTED) as entries:
                for item, seq in entries:
                    yield findings.of_item(item, f"entry {seq} has been changed: it is shown to another audience")
            last = Seal.objects.values_list("made_at", flat=True).last()
        held = files.held().count()
        yield from files.check(partial(self._progress, "files", held))

        self.counts = {"items": chains.items, "entries": chains.entries, "files": held, "seals": self._sealed.stored}
        if self._kept:
            self.counts["kept seals"] = self._sealed.kept
        self.notes = [
            f"History calls the {each.kind} {quoted(names.of(each.kind, each.row_id))} by its former name "
            f"{quoted(each.name)} (rename noted on {each.noted_at:%Y-%m-%d}; items: {count:,})."
            for each, count in names.relied_on.items()
        ]
        self.notes.append(
            f"The last seal was made at {last:%Y-%m-%d %H:%M:%S} UTC." if last else "There is no seal yet."
        )
