"""What each role gets from reports, the home page and preferences."""

from tests.support.surfaces import Case, ask
from tracker.actions.tallying import catch_up

ROLES = ("anonymous", "stranger", "feed", "auditor", "analyst", "admin")
READERS = ROLES[3:]
SECRET = "Timbuktu"


def _for_everyone(route, method="get", status=200, **more):
    return Case(route, method, (401 if route.startswith("api:") else 302, *[status] * 5), **more)


MARK = {"tracker": "LateTrade", "queue": "Closed", "resolution": "Duplicate", "false_alarm": True}
CASES = [
    *(_for_everyone(route, shows=SECRET) for route in ("reports", "download-report", "home", "api:home")),
    *(_for_everyone(f"api:{route}", shows=SECRET) for route in ("reports", "report", "report-sheet")),
    *(
        Case(
            route, "get", (401 if route.startswith("api:") else 302, 404, 404, 200, 200, 200), query="tracker=LateTrade"
        )
        for route in ("reports", "download-report", "api:reports", "api:report", "api:report-sheet")
    ),
    _for_everyone("api:false-alarms", shows="Raised in Error"),
    Case("api:false-alarms", "post", (401, 403, 403, 403, 403, 200), [MARK]),
    _for_everyone("time-zone"),
    _for_everyone("time-zone", "post", 302, body={"time_zone": "Asia/Kolkata"}),
    _for_everyone("api:preferences"),
    _for_everyone("api:preferences", "patch", body={"time_zone": ""}),
]


def test_each_role_gets_what_the_table_says(cast):
    cast.send(*[{"sym": SECRET, "severity": "critical"}] * 2)
    catch_up()

    for case in CASES:
        for role, status in zip(ROLES, case.statuses, strict=True):
            answer = ask(cast, role, case, {"name": "keys"})
            assert answer.status_code == status, (case, role)
            if case.shows:
                # Nothing needs someone who may only read.
                readers = READERS[1:] if case.route.endswith("home") else READERS
                assert (case.shows.encode() in answer.getvalue()) == (role in readers), (case, role)
