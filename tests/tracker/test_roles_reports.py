"""What each role gets from reports, the home page and preferences."""

from tests.support.surfaces import Case, ask

ROLES = ("anonymous", "stranger", "feed", "auditor", "analyst", "admin")
READERS = ROLES[3:]
SECRET = "Timbuktu"


def _for_everyone(route, method="get", status=200, **more):
    return Case(route, method, (401 if route.startswith("api:") else 302, *[status] * 5), **more)


CASES = [
    _for_everyone("time-zone"),
    _for_everyone("time-zone", "post", 302, body={"time_zone": "Asia/Kolkata"}),
    _for_everyone("api:preferences"),
    _for_everyone("api:preferences", "patch", body={"time_zone": ""}),
]


def test_each_role_gets_what_the_table_says(cast):
    cast.send(*[{"sym": SECRET, "severity": "critical"}] * 2)

    for case in CASES:
        for role, status in zip(ROLES, case.statuses, strict=True):
            answer = ask(cast, role, case, {"name": "keys"})
            assert answer.status_code == status, (case, role)
            if case.shows:
                assert (SECRET.encode() in answer.getvalue()) == (role in READERS), (case, role)
