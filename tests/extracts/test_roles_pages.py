from datetime import timedelta

import pytest
from django.contrib.auth.models import Group, User
from django.db import transaction

from tests.support.extracts_books import as_csv, contract, extract, load
from tests.support.extracts_snapshots import DAY, make_entity
from tests.support.surfaces import Case, File, ask, give_tokens

ROLES = ("anonymous", "stranger", "neighbour", "feed", "auditor", "analyst", "admin")
READERS = ("auditor", "analyst", "admin")
LIST, ONE = (302, *[200] * 6), (302, 404, 404, 404, 200, 200, 200)
REST = (401, *ONE[1:])
FILES = {name: File(f"{name}.csv", data) for name, data in as_csv([contract()]).items()}

CASES = [
    Case("extracts:home", "get", LIST, shows=">BR<"),
    Case("extracts:home", "post", (302, 404, 404, 403, 403, 302, 302), {"entities": "BR", "cut_off": "-1"}),
    Case("extracts:run", "get", ONE, shows="Write 2"),
    Case("extracts:status", "get", LIST, shows=">BR<"),
    Case("extracts:calendar", "get", LIST, shows=">BR<"),
    Case("extracts:snapshot", "get", ONE, shows="Usina"),
    Case("extracts:download", "get", ONE, shows="Usina"),
    Case("extracts:differences", "get", ONE, shows="Usina", query="since={since}"),
    Case("extracts:differences", "get", ONE, shows="Usina", query="since={since}&kind=csv"),
    Case("extracts:why", "get", ONE, shows="is in the physicals", query="name=P1"),
    Case("extracts:loads", "get", LIST, shows=">BR<"),
    Case("extracts:loads", "post", (302, 403, 400, 302, 403, 403, 302), FILES),
    Case("extracts:loads", "post", (302, 404, 404, 409, 403, 403, 409), {"views_of": "BR"}),
    Case("api:extract-summary", "get", REST, shows="Sugar"),
    Case("api:extract-download", "get", REST, shows="Usina"),
    Case("api:extract-differences", "get", REST, shows="Usina"),
    Case("api:extract-differences-download", "get", REST, shows="Usina"),
    Case("api:extract-status", "get", (401, *LIST[1:]), shows='"BR"'),
]


@pytest.fixture
def known(br):
    User.objects.create(username="neighbour").groups.add(Group.objects.create(name="neighbours"))
    make_entity("RG", view=["neighbours"], run=["neighbours"], load=["neighbours"])
    load([contract(contract_date=DAY)])
    since = extract(day=DAY - timedelta(days=1)).cut_off
    return {"id": extract().pk, "code": "br", "day": DAY, "since": since, "extract": "physicals", "kind": "csv"}


def test_each_role_gets_only_its_due(cast, known):
    give_tokens(cast, ROLES)
    for case in CASES:
        for role, status in zip(ROLES, case.statuses, strict=True):
            with transaction.atomic():
                response = ask(cast, role, case, known)
                assert response.status_code == status, (case, role)
                if case.shows:
                    assert (case.shows in response.getvalue().decode()) == (role in READERS), (case, role)
                transaction.set_rollback(True)
