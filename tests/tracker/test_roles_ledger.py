"""What each role gets from the reconciliation and the status."""

from tests.support.surfaces import Case, ask
from tracker.actions.creation import create_item
from tracker.common import schedules
from tracker.models import RejectedAlert

ROLES = ("anonymous", "stranger", "auditor", "admin")
DAY = "day={day}&tracker=LateTrade"

CASES = [
    Case("reconciliation", "get", (302, 200, 200, 200), shows="outcome=created"),
    Case("reconciliation", "get", (302, 404, 200, 200), query="tracker=LateTrade"),
    Case("reconciliation-alerts", "get", (302, 404, 200, 200), shows="SECRET.L", query=DAY),
    Case("reconciliation-alerts", "get", (302, 404, 200, 200), shows="Phoned in", query=f"{DAY}&outcome=by_hand"),
    Case("reconciliation-alerts", "post", (302, 403, 403, 302), query="day={day}"),
    Case("api:reconciliation", "get", (401, 200, 200, 200), shows="LateTrade"),
    Case("api:reconciliation", "post", (401, 403, 403, 204), {"day": "{day}"}),
    Case("api:reconciliation-download", "get", (401, 200, 200, 200), shows="LateTrade"),
    Case("api:reconciliation-alerts", "get", (401, 404, 200, 200), shows="SECRET.L", query=DAY),
    Case("api:rejected-bytes", "get", (401, 403, 403, 200)),
    Case("status", "get", (302, 403, 403, 200), shows="Late trades"),
    Case("metrics", "get", (401, 403, 403, 200), shows="LateTrade"),
    Case("api:system-status", "get", (401, 403, 403, 200), shows="LateTrade"),
]


def test_each_role_gets_only_what_it_may_see(cast):
    cast.send({"sym": "SECRET.L"}, {"severity": "odd"})
    create_item(cast.analyst, "LateTrade", "Phoned in")
    known = {"id": RejectedAlert.objects.get().pk, "day": schedules.today()}
    for case in CASES:
        for role, status in zip(ROLES, case.statuses, strict=True):
            answer = ask(cast, role, case, known)
            assert answer.status_code == status, (case, role)
            if case.shows:
                assert (case.shows.encode() in answer.getvalue()) == (status == 200 and role != "stranger"), (
                    case,
                    role,
                )


def test_only_an_administrator_reads_why_an_alert_was_rejected_or_those_for_no_tracker(cast):
    cast.send({"severity": "odd"}, {"tracker": "Nowhere"})
    for query, for_auditor in ((f"{DAY}&outcome=rejected", [None]), ("day={day}", [])):
        case = Case("api:reconciliation-alerts", "get", (), query=query)
        auditor, admin = (ask(cast, role, case, {"day": schedules.today()}).json()["results"] for role in ROLES[2:])
        assert [row["detail"] for row in auditor] == for_auditor
        assert [bool(row["detail"]) for row in admin] == [True]
