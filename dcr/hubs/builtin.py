"""A small master data hub in our own PostgreSQL."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from django.db import transaction
from django.db.models import OuterRef, Subquery
from django.utils.crypto import get_random_string

from dcr.hubs import store
from dcr.hubs.protocol import (
    Applied,
    Approval,
    Change,
    ChangeRequest,
    Conflicted,
    Found,
    Hub,
    HubSettings,
    Outcome,
    Profile,
    Proposal,
    Refused,
    Value,
    VendorId,
    folded,
)
from dcr.models.profiles import HubProfile, HubRequest, HubVendorId
from tracker.common import exactjson, sql

KEY_LENGTH = 10
State = HubRequest.State


class BuiltinHub:
    """It locks change requests first and then profiles, each in the order of their ids."""

    local = True

    def profiles(self, uris: Collection[str]) -> dict[str, Profile]:
        return {each.uri: each for each in store.read(HubProfile.objects.filter(uri__in=uris)).values()}

    def search(self, text: str, *, type: str = "", country: str = "", limit: int, cursor: int | None = None) -> Found:
        asked = {"type": type or None, "country": country or None, "pk__lt": cursor}
        rows = store.matching(text).filter(**{name: value for name, value in asked.items() if value is not None})
        found = store.read(rows.order_by("-pk")[: limit + 1])
        return Found(list(found.values())[:limit], list(found)[limit - 1] if len(found) > limit else None)

    def holders(self, ids: Collection[VendorId]) -> dict[VendorId, list[str]]:
        asked = set(ids)
        found: dict[VendorId, list[str]] = {}
        rows = HubVendorId.objects.filter(value__in={each.value for each in asked}).order_by("profile")
        # As a join, PostgreSQL may walk all the profiles in order to reach the newest.
        holder = Subquery(HubProfile.objects.filter(pk=OuterRef("profile")).values("uri"))
        for kind, value, uri in rows.values_list("kind", "value", holder):
            if (held := VendorId(kind, value)) in asked:
                found.setdefault(held, []).append(uri)
        return found

    def open(self, proposals: Sequence[Proposal], *, by: str) -> list[str]:
        rows = [
            HubRequest(
                uri=f"changeRequests/{get_random_string(KEY_LENGTH)}",
                type=each.type,
                country=each.country,
                entity=each.entity,
                changes=list(each.changes),
                created_by=by,
            )
            for each in proposals
        ]
        return [row.uri for row in HubRequest.objects.bulk_create(rows, 1000)]

    def change_request(self, uri: str) -> ChangeRequest | None:
        rows = sql.run(
            """SELECT type, country, entity, changes::text, state, created_by, external_info::text
            FROM dcr_hubrequest WHERE uri = %s""",
            uri,
        )
        if not rows:
            return None
        type, country, entity, changes, state, created_by, info = rows[0]
        proposal = Proposal(type, country, entity, [Change(*each) for each in exactjson.loads(changes)])
        return ChangeRequest(uri, proposal, state, created_by, exactjson.loads(info))

    @transaction.atomic(savepoint=False)
    def merge_external_info(self, info: Mapping[str, Mapping[str, Any]]) -> None:
        if ids := {pk: info[uri] for uri, (pk, _, _) in _locked(info.keys()).items()}:
            sql.run(
                """UPDATE dcr_hubrequest SET external_info = external_info || (%s::jsonb -> id::text)
                WHERE id = ANY(%s::bigint[])""",
                exactjson.dumps(ids),
                sql.array(ids),
            )

    @transaction.atomic(savepoint=False)
    def apply(self, approvals: Sequence[Approval]) -> list[Outcome]:
        requests = _locked([each.request for each in approvals])
        editing = store.Editing({each.proposal.entity for each in approvals} - {""})
        outcomes: list[Outcome] = []
        taken = []
        for approval in approvals:
            match requests.get(approval.request):
                case pk, State.OPEN, _:
                    outcomes.append(outcome := _take(editing, approval))
                    if isinstance(outcome, Applied):
                        requests[approval.request] = pk, State.APPLIED, outcome.entity
                        taken.append({"id": pk, "entity": outcome.entity, "changes": approval.proposal.changes})
                case _, State.APPLIED, entity:
                    outcomes.append(Applied(entity))
                case None:
                    outcomes.append(Refused(f"The hub has no {approval.request}."))
                case _:
                    outcomes.append(Refused(f"{approval.request} has been rejected in the hub."))
        editing.save()
        if taken:
            sql.run(
                """UPDATE dcr_hubrequest SET state = 'applied', entity = new.entity, changes = new.changes
                FROM jsonb_to_recordset(%s::jsonb) new (id bigint, entity text, changes jsonb)
                WHERE dcr_hubrequest.id = new.id""",
                exactjson.dumps(taken),
            )
        return outcomes

    @transaction.atomic(savepoint=False)
    def reject(self, uris: Collection[str]) -> dict[str, Refused]:
        requests = _locked(uris)
        HubRequest.objects.filter(uri__in=uris, state=State.OPEN).update(state=State.REJECTED)
        applied = [uri for uri, (_, state, _) in requests.items() if state == State.APPLIED]
        return {uri: Refused(f"{uri} has been applied in the hub.") for uri in applied}


def _locked(uris: Collection[str]) -> dict[str, tuple[int, str, str]]:
    """Each change request's id, state and entity."""
    rows = HubRequest.objects.filter(uri__in=uris).order_by("pk").select_for_update(no_key=True)
    return {uri: (pk, state, entity) for uri, pk, state, entity in rows.values_list("uri", "pk", "state", "entity")}


def _take(editing: store.Editing, approval: Approval) -> Outcome:
    proposal = approval.proposal
    if not proposal.entity:
        draft = editing.create(f"entities/{get_random_string(KEY_LENGTH)}", proposal.type, proposal.country)
    elif proposal.entity in editing.drafts:
        draft = editing.drafts[proposal.entity]
        if clashes := draft.profile.clashes(proposal.changes):
            return Conflicted(clashes)
    else:
        return Refused(f"The hub has no profile {proposal.entity}.")
    for attribute, _, new in proposal.changes:
        if folded(attribute) == "country" and re.fullmatch("[A-Za-z]{2}", new):
            draft.move(new.upper(), approval.source_of(attribute))
        else:
            draft.put(attribute, Value(new, approval.source_of(attribute)))
    draft.add_ids(approval.vendor_ids)
    editing.revise(draft, approval.by, "request", approval.request)
    return Applied(draft.uri)


def connect(settings: HubSettings) -> Hub:
    return BuiltinHub()
