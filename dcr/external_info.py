"""The keys that each step appends to a request's externalInfo. All times are in UTC."""

from datetime import UTC, datetime

from dcr.decision import Response
from dcr.hubs.protocol import ID_KINDS, Proposal

Keys = dict[str, str]

CLIENT_ID, SENT = "RequestClientID", "OKSENTDATE"


def entered(proposal: Proposal, client_id: str, at: datetime) -> Keys:
    process = "U" if proposal.entity else "I"
    return {
        "User": "UI",
        "CreatedBy": "UI",
        "System": "RELTIO",
        "DCR_Type": proposal.type,
        "DCRStatus": "Pending",
        "DCR_InsertUpdate": process,
        "RequestProcess": process,
        "Country": proposal.country,
        "RequestDate": _bare(at),
        CLIENT_ID: client_id,
        **_profile(proposal.type, proposal.entity),
    }


def submitted(client_id: str, at: datetime, status: str) -> Keys:
    response = (
        f"OkResponse.Response(success=true, status={status}, errors=null, "
        f"validationClientRequestId={client_id}, resultSize=1, results=null)"
    )
    return {
        "Vendor": "OK",
        "OKSTATUS": "ACCEPT",
        "OKREQUESTID": f"OkResponse(response={response}, status=null, total=0, offset=null, size=0, data=null)",
        SENT: _bare(at),
    }


def traced(response: Response, *, requested_at: datetime, received_at: datetime, run_at: datetime) -> Keys:
    """Our own times stand in for those that the vendor leaves out."""
    responded_at = response.responded_at or received_at
    return {
        "OK-Trace-status": response.status,
        "OK-Trace-Run-Dt": _bare(run_at, "milliseconds"),
        "OK-Response-Comment": response.comment,
        "OK-Client-Request-Dt": f"{_bare(response.requested_at or requested_at)}Z",
        "OK-Response-Dt": f"{_bare(responded_at)}Z",
        "OK-Last-Update-Dt": f"{_bare(response.updated_at or responded_at)}Z",
        **{
            f"OK-{kind.title()}-Eid{which}": response.ids.get(f"{kind}Eid{which}", "")
            for kind in ID_KINDS
            for which in ("Source", "Validated")
        },
    }


def approved(type: str, entity: str, *, by_vendor: bool, ov_uri: str) -> Keys:
    return {
        "STATUS": "VAS_FOUND" if by_vendor else "Approve",
        "stage": "Success",
        "OK_OvUri_Status": "Accepted",
        "OvUri": ov_uri,
        **_profile(type, entity),
    }


def rejected() -> Keys:
    return {"STATUS": "Reject", "stage": "Reject", "OK_OvUri_Status": "Rejected"}


def _profile(type: str, entity: str) -> Keys:
    return {"IND_ID" if type == "HCP" else "WKP_ID": entity} if entity else {}


def _bare(at: datetime, precision: str = "seconds") -> str:
    return at.astimezone(UTC).replace(tzinfo=None).isoformat(timespec=precision)
