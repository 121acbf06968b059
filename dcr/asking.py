"""What someone asks for, and its check against the profile as it is."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from dcr.hubs.protocol import MAX_ATTRIBUTE, MAX_SOURCE, MAX_VALUE, ONEKEY, TYPES, Change, Profile, Proposal, folded
from tracker.common.errors import Conflict, Invalid, TooLarge
from tracker.common.exactjson import check_text
from tracker.common.tables import quote
from tracker.common.tables.cells import tidy

MAX_CHANGES = 100
MAX_COMMENT = 2000
MAX_TOGETHER = 5000

COUNTRY = re.compile(r"\A[A-Z]{2}\Z")


class Wish(NamedTuple):
    attribute: str
    new: str
    """Empty to remove the value."""
    old: str | None = None
    """The value that the requester saw, if they say."""


@dataclass(frozen=True)
class Asked:
    """With an `entity`, a blank type or country is the profile's."""

    type: str
    country: str
    changes: Sequence[Wish]
    entity: str = ""
    source: str = ""
    comment: str = ""
    place: str = ""
    """Where it stands in a file, for a refusal to name."""

    def proposal(self, profile: Profile | None) -> Proposal:
        """`profile` is what the hub has under `entity`."""
        if self.entity and profile is None:
            raise Invalid(f"The hub has no profile {quote(self.entity)}.", code="unknown_entity")
        type, country = self.type.strip().upper(), self.country.strip().upper()
        if profile:
            type, country = type or profile.type, country or profile.country
        if type not in TYPES:
            raise Invalid(f"The type is HCP or HCO, not {quote(self.type)}.")
        if not COUNTRY.match(country):
            raise Invalid(f"The country is a code of two letters, like CA, not {quote(self.country)}.")
        # Both choose the route, and so who decides.
        if profile and (type, country) != (profile.type, profile.country or country):
            raise Invalid(
                f"{profile.uri} is an {profile.type} in {profile.country}, not an {type} in {country}.",
                code="other_profile",
            )
        check_text(self.comment, "The comment", MAX_COMMENT)
        return Proposal(type, country, profile.uri if profile else "", self._changes(profile))

    def _changes(self, profile: Profile | None) -> list[Change]:
        if len(self.changes) > MAX_CHANGES:
            raise TooLarge(f"A request has at most {MAX_CHANGES} changes.")
        changes: dict[str, Change] = {}
        for change in (_change(wish, profile) for wish in self.changes):
            if changes.setdefault(folded(change.attribute), change) is not change:
                raise Invalid(f"The attribute {quote(change.attribute)} is changed twice.", code="repeated_attribute")
        if not any(change.old or change.new for change in changes.values()):
            raise Invalid("A request needs at least one change.")
        return list(changes.values())


def _change(wish: Wish, profile: Profile | None) -> Change:
    attribute = _clean(wish.attribute, "An attribute's name", MAX_ATTRIBUTE)
    if not folded(attribute) or not attribute.isprintable():
        raise Invalid("Each change needs an attribute, named on one line.")
    new = _clean(wish.new, f"The new value of {quote(attribute)}", MAX_VALUE)
    if profile is None:
        return Change(attribute, "", new)
    now = profile.value(attribute)
    if wish.old is not None and (old := _alike(wish.old)) != _alike(now):
        raise Conflict(
            f"{quote(attribute)} of {profile.uri} is {quote(now)} now, not {quote(old)}. Look at the profile again.",
            code="stale",
        )
    return Change(profile.spelling(attribute), now, new)


def checked_source(source: str) -> str:
    source = _clean(source, "The source", MAX_SOURCE)
    if folded(source) == folded(ONEKEY):
        raise Invalid(f"Only the vendor's approval gives a value the source {ONEKEY}. Name another source.")
    return source


def _clean(text: str, name: str, longest: int) -> str:
    check_text(text, name, longest)
    return _alike(text)


def _alike(text: str) -> str:
    return tidy(text).replace("\r\n", "\n").strip()
