"""What each role gets from the configuration history and the access report."""

from tests.support.surfaces import Case, ask
from tracker.models.audit import ConfigurationEdit

ROLES = ("anonymous", "stranger", "auditor", "supervisor", "admin")
PAGE, REST = (302, 403, 403, 403, 200), (401, 403, 403, 403, 200)

CASES = [
    Case("audit", "get", PAGE, shows="Tracker LateTrade", query="q=LateTrade"),
    Case("audit", "get", PAGE, shows="Tracker LateTrade", query="kind=csv"),
    Case("audit", "get", (*PAGE[:-1], 400), query="since=yesterday"),
    Case("audit", "get", (*PAGE[:-1], 400), query="q=%00"),
    Case("audit-change", "get", PAGE, shows="Tracker LateTrade"),
    Case("access-report", "get", PAGE, shows="Read and work items"),
    Case("access-report", "get", PAGE, shows="Read and work items", query="kind=csv"),
    Case("api:audit", "get", REST, shows="Tracker LateTrade", query="q=LateTrade"),
    Case("api:audit", "get", REST, query="since=0001-01-01&until=9999-12-31"),
    Case("api:audit", "get", (*REST[:-1], 400), query="area=nowhere"),
    Case("api:audit-download", "get", REST, shows="Tracker LateTrade"),
    Case("api:access-report", "get", REST, shows="Read and work items"),
    Case("api:access-download", "get", REST, shows="Read and work items"),
]


def test_only_an_administrator_reads_them_and_needs_no_right_to_write(cast):
    made = ConfigurationEdit.objects.get(table="tracker_tracker", row_id=cast.tracker.pk)
    known = {"id": made.change_id, "part": "grants"}
    for case in CASES:
        for role, status in zip(ROLES, case.statuses, strict=True):
            answer = ask(cast, role, case, known, read_only=True)
            assert answer.status_code == status, (case, role)
            if case.shows:
                assert (case.shows.encode() in answer.getvalue()) == (status == 200), (case, role)
