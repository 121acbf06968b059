"""Reading and writing the built-in hub's profiles, in a fixed number of statements however many they are."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from django.db.models import BooleanField, QuerySet
from django.db.models.expressions import RawSQL

from dcr.hubs import words
from dcr.hubs.protocol import ONEKEY, Profile, Value, VendorId
from dcr.models.profiles import HubProfile, HubVendorId
from tracker.common import clock, exactjson, sql


def read(rows: QuerySet[HubProfile]) -> dict[int, Profile]:
    """By id, in the order of the rows."""
    found = list(rows.values_list("pk", "uri", "type", "country", "attributes"))
    ids = defaultdict(list)
    held = HubVendorId.objects.filter(profile__in=[row[0] for row in found]).order_by("pk")
    for profile, kind, value in held.values_list("profile", "kind", "value"):
        ids[profile].append(VendorId(kind, value))
    return {
        pk: Profile(uri, type, country, {name: [*map(Value._make, pairs)] for name, pairs in stored.items()}, ids[pk])
        for pk, uri, type, country, stored in found
    }


def matching(text: str) -> QuerySet[HubProfile]:
    if not text.strip():
        return HubProfile.objects.all()
    if not (query := words.query(_unaccented(text))):
        return HubProfile.objects.none()
    return HubProfile.objects.filter(RawSQL("words @@ %s::tsquery", [query], BooleanField()))


def _unaccented(text: str) -> str:
    if text.isascii():
        return text
    return "".join(char for char in unicodedata.normalize("NFKD", text) if not unicodedata.combining(char))


def _words(profile: Profile) -> str:
    values = (value.text for values in profile.attributes.values() for value in values)
    ids = (each.value for each in profile.vendor_ids)
    return words.vector(_unaccented(" ".join([profile.uri, profile.label, *ids, *values])))


@dataclass
class Draft:
    """A locked or new profile, and what has been done to it since its last revision."""

    uri: str
    type: str
    country: str
    pk: int | None = None
    attributes: dict[str, list[Value]] = field(default_factory=dict)
    vendor_ids: list[VendorId] = field(default_factory=list)
    done: list[tuple[str, str, str, str]] = field(default_factory=list)

    @property
    def profile(self) -> Profile:
        return Profile(self.uri, self.type, self.country, self.attributes, self.vendor_ids)

    def says(self, attribute: str, value: Value) -> bool:
        return value in self.attributes.get(self.profile.spelling(attribute), ())

    def put(self, attribute: str, value: Value) -> None:
        """Make this the value that counts. Other sources keep theirs behind it, unless it is empty."""
        name = self.profile.spelling(attribute)
        held = self.attributes.pop(name, [])
        if value.text:
            self.attributes[name] = [value, *(each for each in held if each.source != value.source)]
        if held != self.attributes.get(name, []):
            self.done.append((name, held[0].text if held else "", value.text, value.source))

    def move(self, country: str, source: str) -> None:
        if country != self.country:
            self.done.append(("country", self.country, country, source))
            self.country = country

    def add_ids(self, ids: Iterable[VendorId]) -> None:
        for each in ids:
            if each not in self.vendor_ids:
                self.vendor_ids.append(each)
                self.done.append((f"{each.kind}Eid", "", each.value, ONEKEY))

    def replace_id(self, new: VendorId) -> None:
        """Unless the profile has it already, make this its only id of that kind."""
        if new not in self.vendor_ids:
            old = ", ".join(each.value for each in self.vendor_ids if each.kind == new.kind)
            self.vendor_ids = [*(each for each in self.vendor_ids if each.kind != new.kind), new]
            self.done.append((f"{new.kind}Eid", old, new.value, ONEKEY))


class Editing:
    """Locks profiles until the transaction ends. Nothing is written before `save`."""

    def __init__(self, uris: Collection[str]) -> None:
        locked = HubProfile.objects.filter(uri__in=uris).order_by("pk").select_for_update(no_key=True)
        self.drafts = {
            each.uri: Draft(
                each.uri,
                each.type,
                each.country,
                pk,
                {name: list(values) for name, values in each.attributes.items()},
                list(each.vendor_ids),
            )
            for pk, each in read(locked).items()
        }
        self._revisions: list[tuple[Draft, str, str, str, str]] = []

    def create(self, uri: str, type: str, country: str) -> Draft:
        draft = self.drafts[uri] = Draft(uri, type, country)
        return draft

    def revise(self, draft: Draft, actor: str, cause: str, request: str = "") -> None:
        """Close one step of the profile's history. A request has its step even if it changed nothing."""
        if draft.done or request or draft.pk is None:
            self._revisions.append((draft, actor, cause, request, exactjson.dumps(draft.done)))
            draft.done = []

    @property
    def changed(self) -> list[Draft]:
        return list({draft.uri: draft for draft, *_ in self._revisions}.values())

    def save(self) -> None:
        changed, now = self.changed, clock.now()
        if old := [draft for draft in changed if draft.pk is not None]:
            sql.run(
                """UPDATE dcr_hubprofile SET country = new.country, attributes = new.attributes, words = new.words
                FROM jsonb_to_recordset(%s::jsonb) new (id bigint, country text, attributes jsonb, words tsvector)
                WHERE dcr_hubprofile.id = new.id""",
                exactjson.dumps(
                    [
                        {
                            "id": each.pk,
                            "country": each.country,
                            "attributes": each.attributes,
                            "words": _words(each.profile),
                        }
                        for each in old
                    ]
                ),
            )
            sql.run(
                "DELETE FROM dcr_hubvendorid WHERE profile_id = ANY(%s::bigint[])",
                sql.array(each.pk or 0 for each in old),
            )
        if new := [draft for draft in changed if draft.pk is None]:
            for draft, pk in zip(new, sql.next_ids("dcr_hubprofile", len(new)), strict=True):
                draft.pk = pk
            sql.copy(
                "dcr_hubprofile (id, uri, type, country, attributes, words)",
                (
                    (each.pk, each.uri, each.type, each.country, exactjson.dumps(each.attributes), _words(each.profile))
                    for each in new
                ),
            )
        if changed:
            sql.copy(
                "dcr_hubvendorid (profile_id, kind, value)",
                ((draft.pk, *each) for draft in changed for each in draft.vendor_ids),
            )
            sql.copy(
                "dcr_hubrevision (profile_id, at, actor, cause, request, changes)",
                ((draft.pk, now, *rest) for draft, *rest in self._revisions),
            )
