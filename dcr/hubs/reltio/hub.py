import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any
from urllib.parse import quote

from dcr.failure import Failure
from dcr.hubs.protocol import (
    ENTITY_URI,
    ONEKEY,
    OWN_ID_KIND,
    REQUEST_URI,
    TYPES,
    Applied,
    Approval,
    Change,
    ChangeRequest,
    Conflicted,
    Found,
    HubSettings,
    Outcome,
    Profile,
    Proposal,
    Refused,
    VendorId,
    folded,
)
from dcr.hubs.reltio import reading
from dcr.hubs.reltio.reading import COUNTRY, ENTITY_TYPES, Dcr, Entity
from dcr.hubs.reltio.session import Session, shaped
from dcr.hubs.reltio.writing import Writing, own_ids

ENTITIES_PER_CALL = 100
DEEPEST_SEARCH = 10_000


class ReltioHub:
    """A change request is opened empty and filled as it is applied, since only then are the sources known."""

    local = False

    def __init__(self, settings: HubSettings) -> None:
        self._api, self._sources = Session(settings), reading.Sources(settings.sources)

    def profiles(self, uris: Collection[str]) -> dict[str, Profile]:
        asked = sorted(filter(ENTITY_URI.fullmatch, set(uris)))
        found: dict[str, Profile] = {}
        for start in range(0, len(asked), ENTITIES_PER_CALL):
            listed = self._api.post("entities/_byUris", {"uris": asked[start : start + ENTITIES_PER_CALL]})
            found |= {each.uri: each for each in self._profiles(listed)}
        # One that has been merged away comes back under the winner's URI, and must be asked for by itself.
        for uri in asked:
            if uri not in found and (entity := self._entity(uri)):
                found[uri] = reading.profile(entity, self._sources)
        return {uri: found[uri] for uri in asked if uri in found}

    def search(self, text: str, *, type: str = "", country: str = "", limit: int, cursor: int | None = None) -> Found:
        offset = cursor or 0
        if (most := min(limit + 1, DEEPEST_SEARCH - offset)) <= 0:
            return Found([], None)
        types = " or ".join(f"equals(type,'{ENTITY_TYPES}{each}')" for each in TYPES if type in ("", each))
        # Only letters and digits reach the filter, so nothing needs quoting.
        conditions = [f"({types})", *(f"equals(attributes.{COUNTRY},'{each}')" for each in _words(country))]
        conditions += [f"containsWordStartingWith(attributes,'{word}')" for word in _words(text)]
        query = {"filter": f"({' and '.join(conditions)})", "max": most, "offset": offset}
        found = self._profiles(self._api.post("entities/_search", query))
        return Found(found[:limit], offset + limit if len(found) > limit else None)

    def holders(self, ids: Collection[VendorId]) -> dict[VendorId, list[str]]:
        found = {}
        for each in ids:
            if each.kind in OWN_ID_KIND.values():
                path = f"entities/_byCrosswalk/{quote(each.value, safe='').replace('.', '%2E')}"
                results = shaped(self._api.get(path, type=self._sources.theirs(ONEKEY)) or [], list[dict[str, Any]])
                profiles = self._profiles([result.get("object") for result in results])
                if uris := [profile.uri for profile in profiles if each in profile.vendor_ids]:
                    found[each] = uris
        return found

    def open(self, proposals: Sequence[Proposal], *, by: str) -> list[str]:
        made = (shaped(self._api.post("changeRequests"), dict[str, Any]) for _ in proposals)
        # The documentation spells it both ways.
        uris = [str(each.get("uri") or each.get("URI")) for each in made]
        if not all(map(REQUEST_URI.fullmatch, uris)):
            raise Failure("Reltio made a change request, but did not give its URI.")
        return uris

    def change_request(self, uri: str) -> ChangeRequest | None:
        if not (dcr := self._dcr(uri)):
            return None
        target, changes, created = reading.staged(dcr)
        entity = created or self._entity(target)
        if not entity or entity.kind not in TYPES:
            raise Failure(f"{uri} holds no change to a professional or an organisation.", retry=False)
        info = self._info(uri)
        country = reading.profile(entity, self._sources).country or str(info.get(COUNTRY, ""))
        proposal = Proposal(entity.kind, country, "" if created else target, changes)
        return ChangeRequest(uri, proposal, dcr.standing, dcr.created_by, info)

    def merge_external_info(self, info: Mapping[str, Mapping[str, Any]]) -> None:
        # Whether a post adds to the keys or replaces them is not documented, so it carries them all.
        for uri in filter(REQUEST_URI.fullmatch, info):
            held = self._info(uri)
            if (merged := {**held, **info[uri]}) != held:
                self._api.post(f"{uri}/_externalInfo", merged)

    def apply(self, approvals: Sequence[Approval]) -> list[Outcome]:
        return [self._apply(approval) for approval in approvals]

    def reject(self, uris: Collection[str]) -> dict[str, Refused]:
        standings = {uri: dcr.standing for uri in uris if (dcr := self._dcr(uri))}
        for uri, standing in standings.items():
            if standing == "open":
                self._api.post(f"{uri}/_reject")
        applied = [uri for uri, standing in standings.items() if standing == "applied"]
        return {uri: Refused(f"{uri} has been applied in Reltio.") for uri in applied}

    def _apply(self, approval: Approval) -> Outcome:
        uri, proposal = approval.request, approval.proposal
        if not (dcr := self._dcr(uri)):
            return Refused(f"Reltio has no {uri}.")
        if dcr.standing == "rejected":
            return Refused(f"{uri} has been rejected in Reltio.")
        if dcr.standing == "open":
            try:
                if obstacle := self._fill(approval, reading.staged(dcr)):
                    return obstacle
                self._api.post(f"{uri}/_apply", **({"ignoreConflicts": "true"} if approval.overruled else {}))
            except Failure as failure:
                if failure.retry:
                    raise
                # Reltio may have seen a conflict, or a rival apply the request, since we looked.
                if not (dcr := self._dcr(uri)) or dcr.standing != "applied":
                    return self._conflict(proposal, self._entity(proposal.entity)) or Refused(failure.detail)
        entity = proposal.entity or self._complete(approval)
        self._add_crosswalks(entity, own_ids(proposal.type, approval.vendor_ids))
        return Applied(entity)

    def _add_crosswalks(self, uri: str, ids: Sequence[str]) -> None:
        if ids and (entity := self._entity(uri)):
            held = {each.value for each in reading.profile(entity, self._sources).vendor_ids}
            if new := [{"type": self._sources.theirs(ONEKEY), "value": each} for each in ids if each not in held]:
                self._api.post(f"{entity.uri}/crosswalks", new)

    def _fill(self, approval: Approval, staged: reading.Staged) -> Conflicted | Refused | None:
        """Put into the change request what it lacks, unless it must not be applied."""
        proposal, writing = approval.proposal, Writing(approval, self._sources)
        into = {"changeRequestId": approval.request.partition("/")[2]}
        approved = {folded(each.attribute): each.new for each in proposal.changes}
        if not proposal.entity:
            approved.setdefault(folded(COUNTRY), proposal.country)
        if any(approved.get(folded(each.attribute)) != each.new for each in staged.changes):
            return Refused(f"In Reltio, {approval.request} holds changes other than those that were approved.")
        own = [each for each in approval.vendor_ids if each.kind == OWN_ID_KIND[proposal.type]]
        entity = self._entity(proposal.entity)
        if proposal.entity and not entity:
            return Refused(f"Reltio has no profile {proposal.entity}.")
        for held, (holder, *_) in self.holders(own).items():
            if not entity or holder != entity.uri:
                return Refused(f"{holder} already holds {held.value}, so Reltio would merge the two profiles.")
        if conflict := self._conflict(proposal, entity):
            return conflict
        there = {folded(each.attribute) for each in staged.changes}
        if not entity and not staged.created:
            self._api.post("entities", writing.creation(), **into)
        elif entity and (steps := writing.update(entity, _except(proposal.changes, there))):
            self._api.post(f"{entity.uri}/_update", steps, **into)
        return None

    def _complete(self, approval: Approval) -> str:
        """Give a new profile the attributes of its second source, and return its URI."""
        dcr = self._dcr(approval.request)
        if not dcr or not (entity := self._entity(next(iter(dcr.changes or {}), ""))):
            raise Failure(f"Reltio has applied {approval.request}, but does not show its new profile yet.")
        there = set(map(folded, reading.profile(entity, self._sources).attributes))
        if steps := Writing(approval, self._sources).update(entity, _except(approval.proposal.changes, there)):
            self._api.post(f"{entity.uri}/_update", steps)
        return entity.uri

    def _conflict(self, proposal: Proposal, entity: Entity | None) -> Conflicted | None:
        clashes = reading.profile(entity, self._sources).clashes(proposal.changes) if entity else []
        return Conflicted(clashes) if clashes else None

    def _entity(self, uri: str) -> Entity | None:
        entity = shaped((ENTITY_URI.fullmatch(uri) and self._api.get(uri)) or {}, Entity)
        return entity if reading.is_profile(entity) else None

    def _profiles(self, listed: Any) -> list[Profile]:
        entities = (shaped(each, Entity) for each in shaped(listed, list[Any]) if each)
        return [reading.profile(each, self._sources) for each in entities if reading.is_profile(each)]

    def _dcr(self, uri: str) -> Dcr | None:
        body = REQUEST_URI.fullmatch(uri) and self._api.get(uri)
        return shaped(body, Dcr) if body else None

    def _info(self, uri: str) -> dict[str, Any]:
        return shaped(self._api.get(f"{uri}/_externalInfo") or {}, dict[str, Any])


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text)


def _except(changes: Sequence[Change], names: Collection[str]) -> list[Change]:
    return [each for each in changes if folded(each.attribute) not in names]
