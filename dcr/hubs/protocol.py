"""What the rest of the app knows of a master data hub."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal, NamedTuple, Protocol

from tracker.common.tables import fold

ONEKEY = "OneKey"
TYPES = ("HCP", "HCO")
ID_KINDS = ("individual", "workplace", "address", "activity")
OWN_ID_KIND = {"HCP": "individual", "HCO": "workplace"}

MAX_ATTRIBUTE = 100
MAX_VALUE = 2000
MAX_SOURCE = 150
MAX_VENDOR_ID = 100

ENTITY_URI = re.compile(r"entities/[A-Za-z0-9_-]{1,64}")
REQUEST_URI = re.compile(r"changeRequests/[A-Za-z0-9_-]{1,64}")

State = Literal["open", "applied", "rejected"]

folded = lru_cache(1024)(fold)


class Value(NamedTuple):
    text: str
    source: str


class VendorId(NamedTuple):
    kind: str
    """One of ID_KINDS."""
    value: str


class Change(NamedTuple):
    """An empty text is no value: `old` is empty for an addition, and `new` for a removal."""

    attribute: str
    old: str
    new: str


class Clash(NamedTuple):
    attribute: str
    at_entry: str
    now: str
    requested: str


@dataclass(frozen=True)
class Profile:
    uri: str
    type: str
    country: str
    attributes: Mapping[str, Sequence[Value]]
    """Each attribute's values, with the one that counts first."""
    vendor_ids: Sequence[VendorId] = ()

    @property
    def label(self) -> str:
        return f"{self.value('FirstName')} {self.value('LastName')}".strip() or self.value("Name") or self.uri

    def spelling(self, attribute: str) -> str:
        """The profile's own name for an attribute, whatever the case, spaces and underscores."""
        if attribute in self.attributes:
            return attribute
        return next((name for name in self.attributes if folded(name) == folded(attribute)), attribute)

    def value(self, attribute: str) -> str:
        values = self.attributes.get(self.spelling(attribute))
        return values[0].text if values else self.country if folded(attribute) == "country" else ""

    def ov_uri(self, validated: str = "") -> str:
        """Empty until the profile holds a vendor's id for its type or, if one is given, that very id."""
        held = [each.value for each in self.vendor_ids if each.kind == OWN_ID_KIND[self.type]]
        return next((f"{self.uri}/crosswalks/{each}" for each in held if validated in ("", each)), "")

    def clashes(self, changes: Sequence[Change]) -> list[Clash]:
        """The changes whose attribute has since become neither what it was nor what is asked for."""
        return [
            Clash(attribute, old, now, new)
            for attribute, old, new in changes
            if (now := self.value(attribute)) not in (old, new)
        ]


class Found(NamedTuple):
    profiles: list[Profile]
    cursor: int | None
    """Where the next page starts, if there is one."""


@dataclass(frozen=True)
class Proposal:
    """What a change request asks for. Without an `entity`, it asks for a new profile."""

    type: str
    country: str
    entity: str
    changes: Sequence[Change]


@dataclass(frozen=True)
class ChangeRequest:
    """The hub's own record of a request."""

    uri: str
    proposal: Proposal
    state: State
    created_by: str
    external_info: Mapping[str, Any]


@dataclass(frozen=True)
class Approval:
    request: str
    """The URI of the hub's change request, which is applied at most once."""
    proposal: Proposal
    source: str
    """The requester's, under which the attributes that are not covered are appended."""
    covered: Collection[str] = ()
    """The attributes that the vendor vouches for. They take ONEKEY as their source."""
    vendor_ids: Sequence[VendorId] = ()
    by: str = ""
    """Who decided, for the profile's history."""
    overruled: bool = False
    """A steward has accepted a conflict. Each change's `old` is then what they saw, and is checked again."""

    def source_of(self, attribute: str) -> str:
        """To cover Address is to cover Address.City."""
        names = {folded(attribute), folded(attribute.partition(".")[0])}
        return self.source if names.isdisjoint(map(folded, self.covered)) else ONEKEY


@dataclass(frozen=True)
class Applied:
    entity: str


@dataclass(frozen=True)
class Conflicted:
    clashes: Sequence[Clash]


@dataclass(frozen=True)
class Refused:
    """The hub will never take it: the profile is gone, say, or the request was rejected there."""

    reason: str


Outcome = Applied | Conflicted | Refused


class Hub(Protocol):
    """Any method may raise `Failure`. All but `open` are safe to repeat, and a repeated `open` changes no profile."""

    local: bool
    """Whether it writes in the caller's transaction. Call any other hub with no lock held, a request at a time."""

    def profiles(self, uris: Collection[str]) -> dict[str, Profile]:
        """Those that exist, by the URI that was asked for."""

    def search(self, text: str, *, type: str = "", country: str = "", limit: int, cursor: int | None = None) -> Found:
        """A page of the profiles that match."""

    def holders(self, ids: Collection[VendorId]) -> dict[VendorId, list[str]]:
        """The URIs of the profiles that hold each id. One that none holds is left out."""

    def open(self, proposals: Sequence[Proposal], *, by: str) -> list[str]:
        """Make a change request for each, and return their URIs in order."""

    def change_request(self, uri: str) -> ChangeRequest | None:
        """A request that is already in the hub."""

    def merge_external_info(self, info: Mapping[str, Mapping[str, Any]]) -> None:
        """Set these keys on change requests, by URI. Their other keys stay as they are."""

    def apply(self, approvals: Sequence[Approval]) -> list[Outcome]:
        """Take each whole or not at all, in order. One that was taken before is `Applied` again, with no change."""

    def reject(self, uris: Collection[str]) -> dict[str, Refused]:
        """Close these change requests. Returns those that cannot be, since the hub has applied them."""


@dataclass(frozen=True)
class HubSettings:
    """All but `kind` are for Reltio."""

    kind: str = "builtin"
    """builtin or reltio."""
    url: str = ""
    """The tenant's: https://ENVIRONMENT.reltio.com/reltio/api/TENANT."""
    token_url: str = ""
    client_id: str = ""
    credential: str = ""
    """The name of the client's secret."""
    sources: Mapping[str, str] = field(default_factory=dict)
    """The tenant's name for each of our sources, and as "default" for all others: {"OneKey": "OK"}."""
    timeout: int = 30
