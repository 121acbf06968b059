"""OneKey's decision table, and what the payload of a ONEKEY_RESPONSE event says."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any, Self

from dcr.hubs.protocol import ID_KINDS, MAX_VENDOR_ID, VendorId
from tracker.common import exactjson
from tracker.common.errors import Invalid

MAX_NAME = 200


class Verdict(StrEnum):
    APPROVE = "approve"
    REJECT = "reject"


TABLE = {
    "VAS_FOUND": Verdict.APPROVE,
    "VAS_NOT_FOUND": Verdict.REJECT,
    "VAS_FOUND_BUT_INVALID": Verdict.REJECT,
    "VAS_INCOHERENT_REQUEST": Verdict.REJECT,
    "VAS_DUPLICATE_REQUEST": Verdict.REJECT,
}
ID_FIELDS = tuple(f"{kind}Eid{which}" for kind in ID_KINDS for which in ("Source", "Validated"))


@dataclass(frozen=True)
class Response:
    client_id: str
    status: str
    comment: str
    ids: Mapping[str, str]
    """Those of ID_FIELDS that are filled in."""
    requested_at: datetime | None
    responded_at: datetime | None
    updated_at: datetime | None

    @classmethod
    def read(cls, payload: Mapping[str, Any]) -> Self:
        ids = {name: text_in(payload, name, MAX_VENDOR_ID) for name in ID_FIELDS}
        return cls(
            text_in(payload, "clientRequestId", MAX_NAME, required=True),
            text_in(payload, "requestStatus", MAX_NAME, required=True),
            text_in(payload, "responseComment", None, trimmed=False),
            {name: value for name, value in ids.items() if value},
            *(moment_of(payload.get(name)) for name in ("clientRequestDate", "responseDate", "lastUpdateDate")),
        )

    @property
    def verdict(self) -> Verdict | None:
        return TABLE.get(self.status)


def validated(ids: Mapping[str, str]) -> list[VendorId]:
    return [VendorId(kind, ids[name]) for kind in ID_KINDS if (name := f"{kind}EidValidated") in ids]


def text_in(
    given: Mapping[str, Any], name: str, longest: int | None, *, required: bool = False, trimmed: bool = True
) -> str:
    value = given.get(name)
    if type(value) not in (str, int, type(None)):
        raise Invalid(f"{name} must be text.")
    text = "" if value is None else str(value).strip() if trimmed else str(value)
    if required and not text:
        raise Invalid(f"{name} is required.")
    exactjson.check_text(text, name, longest)
    return text


def moment_of(value: Any) -> datetime | None:
    """A time without an offset is in UTC. One that cannot be read is no reason to lose a decision."""
    with suppress(TypeError, ValueError, OverflowError):
        moment = datetime.fromisoformat(value)
        moment = moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
        # Systems write the first or the last day of the calendar for "never".
        return moment if 1900 < moment.year < 9999 else None
    return None
