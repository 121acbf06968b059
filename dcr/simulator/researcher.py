"""What the simulated vendor makes of a request."""

import json
import random
import re
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any

FOUND, IN_PROGRESS = "VAS_FOUND", "VAS_IN_PROGRESS"
REJECTIONS = {
    "VAS_NOT_FOUND": "REJECTED:[nobody of this name was found at the workplace]",
    "VAS_FOUND_BUT_INVALID": "REJECTED:[the record exists, but is no longer valid]",
    "VAS_INCOHERENT_REQUEST": "REJECTED:[the values contradict each other]",
    "VAS_DUPLICATE_REQUEST": "REJECTED:[an earlier request asks for the same]",
}
KINDS = ("individual", "workplace", "address", "activity")


def _option(default: float, meaning: str) -> Any:
    return field(default=default, metadata={"help": meaning})


@dataclass
class Conduct:
    seed: int = _option(0, "with a request's id, this settles its verdict")
    research: float = _option(0.0, "the most seconds that a request stays undecided")
    reject: float = _option(0.2, "the share of requests that are rejected")
    slow: float = _option(0.0, "the share of calls that are answered late")
    pause: float = _option(2.0, "how many seconds late")
    fail: float = _option(0.0, "the share of calls that get a 500, 503 or 429, and do nothing")
    lose: float = _option(0.0, "the share of calls that take effect, and are cut off with no answer")
    repeat: float = _option(0.0, "the share of results that come twice")
    reorder: float = _option(0.0, "the share of results that come with, or give way to, an older one")


class Case:
    """A status in the comment or in a new value, such as VAS_NOT_FOUND, is the verdict. Otherwise the seed decides."""

    def __init__(self, request: dict[str, Any], conduct: Conduct) -> None:
        self.request, self.times_sent = request, 1
        dice = random.Random(f"{conduct.seed} {request['clientRequestId']}")
        self.verdict = dice.choice(list(REJECTIONS)) if dice.random() < conduct.reject else FOUND
        said = json.dumps([request.get("comment"), [change.get("new") for change in request["changes"]]])
        if asked := re.search(r"VAS_[A-Z_]+", said):
            self.verdict = asked[0]
        self._number = dice.randrange(10**8)
        self._received = datetime.now(UTC)
        self._decided = self._received + timedelta(seconds=conduct.research * dice.uniform(0.5, 1))

    def undecided(self) -> dict[str, str]:
        return {
            "clientRequestId": self.request["clientRequestId"],
            "requestStatus": IN_PROGRESS,
            "clientRequestDate": self.request["clientRequestDate"],
            "lastUpdateDate": _written(self._received),
            **{f"{kind}EidSource": self.request.get(f"{kind}EidSource", "") for kind in KINDS},
        }

    def latest(self) -> dict[str, str]:
        answer = self.undecided()
        if datetime.now(UTC) < self._decided:
            return answer
        answer |= {
            "requestStatus": self.verdict,
            "responseComment": REJECTIONS.get(self.verdict, ""),
            "responseDate": _written(self._decided),
            "lastUpdateDate": _written(self._decided),
        }
        if self.verdict == FOUND:
            kind, letter = ("individual", "M") if self.request["entityType"] == "HCP" else ("workplace", "H")
            issued = f"W{self.request['country']}{letter}{self._number:08}"
            answer[f"{kind}EidValidated"] = answer[f"{kind}EidSource"] or issued
        return answer


def _written(moment: datetime) -> str:
    return f"{moment:%Y-%m-%dT%H:%M:%SZ}"


def faults(request: dict[str, Any]) -> list[str]:
    """Why this is not a request, if it is not."""
    needed = ("clientRequestId", "entityType", "country", "clientRequestDate")
    found = [f"{name} is missing" for name in needed if not isinstance(request.get(name), str)]
    changes = request.get("changes")
    if not changes or not isinstance(changes, list) or not all(isinstance(each, dict) for each in changes):
        found.append("changes is not a list of changes")
    return found
