"""What each role gets from evidence packs and seals."""

from io import BytesIO
from zipfile import ZipFile

from tests.support.surfaces import Case, ask

SECRET = "Zanzibar"
ROLES = ("anonymous", "stranger", "feed", "auditor", "analyst", "admin")
READ, ADMIN = (404, 404, 200, 200, 200), (403, 403, 403, 403)

CASES = [
    Case("evidence", "get", (302, *READ), shows=SECRET),
    Case("evidence-zip", "get", (302, *READ), shows=SECRET),
    Case("api:evidence", "get", (401, *READ), shows=SECRET),
    Case("seals", "get", (302, *ADMIN, 200), shows="Public key"),
    Case("seals", "post", (302, *ADMIN, 302)),
    Case("seals-download", "get", (302, *ADMIN, 200), shows="heads"),
    Case("api:seals", "get", (401, *ADMIN, 200), shows="signature"),
    Case("api:seals", "post", (401, *ADMIN, 200), shows='"made":0'),
    Case("api:seals-download", "get", (401, *ADMIN, 200), shows="heads"),
    Case("api:seals-download", "get", (401, *[400] * 5), query="after=-1"),
]


def test_each_role_gets_only_its_due(cast):
    known = {"id": cast.alert(summary=SECRET)}
    for case in CASES:
        for role, status in zip(ROLES, case.statuses, strict=True):
            answer = ask(cast, role, case, known)
            assert answer.status_code == status, (case, role)
            if case.shows:
                content = answer.getvalue()
                if answer["Content-Type"] == "application/zip":
                    content = ZipFile(BytesIO(content)).read("report.html")
                assert (case.shows.encode() in content) == (status == 200), (case, role)
        if case.route == "api:seals":
            status = ask(cast, "admin", case, known, read_only=True).status_code
            assert status == (200 if case.method == "get" else 403)
