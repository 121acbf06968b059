"""What each role gets from the routes of accounts."""

from django.db import transaction

from tests.support.surfaces import Case, ask, give_tokens
from tracker.actions.accounts import create_token
from tracker.actions.assignment import assign
from tracker.models import Token

ROLES = ("anonymous", "stranger", "analyst", "admin")
SECRET = "Zanzibar"


def _admin(status):
    return (401, 403, 403, status)


CASES = [
    *(Case(route, "get", (302,) * 4) for route in ("login-code", "login-enrol")),
    *(Case(route, "get", (404,) * 4) for route in ("oidc", "oidc-callback")),
    Case("forgot-password", "get", (200,) * 4),
    Case("second-factor", "get", (302, 200, 200, 200)),
    Case("handover", "get", (302, 403, 403, 200), shows=SECRET),
    Case("handover", "post", (302, 403, 403, 302), {"to": "nobody"}),
    Case("api:tokens", "get", (401, 200, 200, 200), shows=SECRET),
    Case("api:token", "delete", (401, 404, 204, 204)),
    Case("api:users", "get", _admin(200), shows="supervisor"),
    Case("api:user", "get", _admin(200), shows='"open_items":1'),
    Case("api:user", "patch", _admin(200), {"active": False}),
    Case("api:handover", "post", _admin(200), {"group": "analysts"}),
    Case("api:invitation", "post", _admin(409)),
    Case("api:lockout", "delete", _admin(204)),
    Case("api:second-factor", "delete", _admin(204)),
]


def test_each_role_gets_what_the_table_says(cast):
    assign(cast.analyst, cast.alert(summary=SECRET), user="analyst")
    create_token(cast.analyst, "analyst", SECRET)
    known = {"username": "analyst", "id": Token.objects.get().pk}
    give_tokens(cast, ROLES)
    for case in CASES:
        readers = ("analyst", "admin") if case.route == "api:tokens" else ("admin",)
        for role, status in zip(ROLES, case.statuses, strict=True):
            with transaction.atomic():
                answer = ask(cast, role, case, known)
                assert answer.status_code == status, (case, role)
                assert not case.shows or (case.shows in answer.text) == (role in readers), (case, role)
                transaction.set_rollback(True)
        if case.route.startswith("api:"):
            status = case.statuses[-1] if case.method == "get" else 403
            assert ask(cast, "admin", case, known, read_only=True).status_code == status, case
