"""Bringing profiles and change requests into the built-in hub."""

import hashlib
from dataclasses import dataclass
from typing import Any

from django.db import transaction

from dcr.actions import chores
from dcr.asking import Asked
from dcr.hubs import profile_file
from dcr.hubs.profile_file import OWN_ID, Line
from dcr.hubs.protocol import OWN_ID_KIND, Hub, Value, VendorId, folded
from dcr.hubs.store import Editing
from dcr.models import Chore
from dcr.queries import profiles
from tracker.common import exactjson, sql
from tracker.common.actor import Actor
from tracker.common.errors import Conflict, Invalid
from tracker.public.items import Access

DEFAULT_SOURCE = "Import"
FAULTS_SHOWN = 20
MAX_EXTERNAL_INFO = 64_000
# Held by one import at a time, since a profile that is not there yet has no row to lock.
IMPORT_LOCK = 0x41540501


@dataclass(frozen=True)
class Imported:
    created: int
    changed: int
    unchanged: int
    skipped: list[str]

    def __str__(self) -> str:
        return f"{self.created:,} created, {self.changed:,} changed, {self.unchanged:,} unchanged"


def writable_hub(access: Access) -> Hub:
    """What is written straight to the hub passes no four eyes, so this is not for stewards."""
    access.require_administrator()
    if not (hub := profiles.hub_in_use()).local:
        raise Conflict("The hub is Reltio. Do this there.", code="hub_not_builtin")
    return hub


@transaction.atomic
def place_request(actor: Actor, asked: Asked, external_info: dict[str, Any]) -> str:
    """Make a change request in the hub alone, as another system would, and return the URI to register it by."""
    hub = writable_hub(Access(actor))
    exactjson.check_value(external_info, "externalInfo")
    exactjson.check_text(exactjson.dumps(external_info), "externalInfo", MAX_EXTERNAL_INFO)
    (uri,) = hub.open([asked.proposal(hub.profiles([asked.entity]).get(asked.entity))], by=actor.name)
    hub.merge_external_info({uri: external_info})
    return uri


def import_profiles(actor: Actor, data: bytes, *, source: str = "", sheet: str = "", dry_run: bool = False) -> Imported:
    """All of the file, or nothing."""
    hub = writable_hub(Access(actor))
    file = profile_file.read(data, source=source.strip() or DEFAULT_SOURCE, sheet=sheet or None)
    faults = list(file.faults)
    with transaction.atomic():
        sql.run("SELECT pg_advisory_xact_lock(%s)", IMPORT_LOCK)
        holders = hub.holders([own for line in file.lines if not line.uri and (own := _own_id(line))])
        placed = []
        for line in file.lines:
            try:
                placed.append((_uri(line, holders), line))
            except Invalid as refusal:
                faults.append((line.number, refusal.detail))
        editing = Editing({uri for uri, _ in placed})
        first_lines: dict[tuple[str, str], Line] = {}
        for uri, line in placed:
            try:
                _require_agreement(first_lines.setdefault((uri, line.source), line), line)
                _enter(editing, uri, line, actor)
            except Invalid as refusal:
                faults.append((line.number, refusal.detail))
        if faults:
            listed = [f"Row {number}: {cause}" for number, cause in sorted(faults)[:FAULTS_SHOWN]]
            more = [f"And {len(faults) - FAULTS_SHOWN:,} more."] if len(faults) > FAULTS_SHOWN else []
            raise Invalid("\n".join(["Nothing was imported.", *listed, *more]), code="invalid_rows")
        touched = editing.changed
        created = sum(draft.pk is None for draft in touched)
        if not dry_run:
            editing.save()
            chores.hasten([Chore.Kind.LOOK_FOR_OV])
    return Imported(created, len(touched) - created, len(editing.drafts) - len(touched), file.skipped)


def _own_id(line: Line) -> VendorId | None:
    kind = OWN_ID_KIND.get(line.type, "")
    value = line.ids.get(kind) or line.ids.get(OWN_ID)
    return VendorId(kind, value) if kind and value else None


def _uri(line: Line, holders: dict[VendorId, list[str]]) -> str:
    """A row with no URI gets one from its vendor's id or all that it says, so that a second import finds it again."""
    if line.uri:
        return line.uri
    if (own := _own_id(line)) and own in holders:
        if len(holders[own]) > 1:
            raise Invalid(f"{' and '.join(holders[own][:2])} both hold {own.value}. Say which in the column uri.")
        return holders[own][0]
    said = own or (line.type, line.country, sorted((folded(name), text) for name, text in line.values.items()))
    return f"entities/{hashlib.sha256(exactjson.encode(said)).hexdigest()[:16]}"


def _require_agreement(first: Line, line: Line) -> None:
    if (first.country, first.ids, first.values) != (line.country, line.ids, line.values):
        raise Invalid(f"Row {first.number} is about the same profile, from the same source, and differs.")


def _enter(editing: Editing, uri: str, line: Line, actor: Actor) -> None:
    if not (draft := editing.drafts.get(uri)):
        if not (line.type and line.country and line.values):
            raise Invalid("A new profile needs a type, a country and at least one attribute.")
        draft = editing.create(uri, line.type, line.country)
    if line.type not in ("", draft.type):
        raise Invalid(f"{uri} is an {draft.type}, not an {line.type}.")
    draft.move(line.country or draft.country, line.source)
    for attribute, text in line.values.items():
        # A source that only repeats itself must not undo what another has said since.
        if not draft.says(attribute, value := Value(text, line.source)):
            draft.put(attribute, value)
    for kind, text in line.ids.items():
        draft.replace_id(VendorId(OWN_ID_KIND[draft.type] if kind == OWN_ID else kind, text))
    editing.revise(draft, actor.name, "import")
