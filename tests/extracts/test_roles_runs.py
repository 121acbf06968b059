import pytest
from django.contrib.auth.models import Group, User
from django.db import transaction

from tests.support.extracts_books import as_csv, contract, event, extract, load
from tests.support.extracts_snapshots import make_entity
from tests.support.surfaces import Case, File, ask, give_tokens

ROLES = ("anonymous", "stranger", "neighbour", "feed", "auditor", "analyst", "admin")
READERS = ("auditor", "analyst", "admin")
LIST, ONE = (401, *[200] * 6), (401, 404, 404, 404, 200, 200, 200)
FILES = {name: File(f"{name}.csv", data) for name, data in as_csv([contract()]).items()}

CASES = [
    Case("api:extract-publish", "post", (401, 404, 404, 403, 403, 202, 202), event()),
    Case("api:extract-requests", "get", LIST, shows='"BR"'),
    Case("api:extract-request", "get", ONE, shows='"Race"'),
    Case("api:extract-snapshots", "get", LIST, shows='"BR"'),
    Case("api:extract-explanation", "get", ONE, shows="is in the physicals", query="cut_off=20260131&contract=P1"),
    Case("api:trading-entities", "get", LIST, shows='"BR"'),
    Case("api:trading-loads", "get", LIST, shows='"BR"'),
    Case("api:trading-loads", "post", (401, 403, 400, 201, 403, 403, 201), FILES),
    Case("api:trading-view-loads", "post", (401, 404, 404, 409, 403, 403, 409), {"confirm": True}),
]


@pytest.fixture
def known(br):
    User.objects.create(username="neighbour").groups.add(Group.objects.create(name="neighbours"))
    make_entity("RG", view=["neighbours"], run=["neighbours"], load=["neighbours"])
    load([contract()])
    return {"id": extract().pk, "code": "br"}


def test_each_role_gets_only_its_due(cast, known):
    give_tokens(cast, ROLES)
    for case in CASES:
        for role, status in zip(ROLES, case.statuses, strict=True):
            with transaction.atomic():
                response = ask(cast, role, case, known)
                assert response.status_code == status, (case, role)
                if case.shows:
                    assert (case.shows in response.content.decode()) == (role in READERS), (case, role)
                transaction.set_rollback(True)


def test_a_read_only_token_reads_everything_and_writes_nothing(cast, known):
    for case in CASES:
        assert ask(cast, "admin", case, known, read_only=True).status_code == (200 if case.method == "get" else 403)
