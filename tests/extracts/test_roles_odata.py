"""What each role gets from the OData service."""

import pytest
from django.contrib.auth.models import Group, User

from tests.support.extracts_snapshots import make_entity, make_snapshot
from tests.support.surfaces import Case, ask

SECRET = "Zanzibar"
ROLES = ("anonymous", "stranger", "neighbour", "feed", "auditor", "analyst", "admin")
READERS = ("auditor", "analyst", "admin")
SIGNED_IN, READ = (401, *[200] * 6), (401, 404, 404, 404, 200, 200, 200)
ARGUMENTS = "(tradingentityid=BR,cutOffDate=20260131)"

PATHS = [
    ("", Case("odata:service", "get", SIGNED_IN)),
    ("", Case("odata:metadata", "get", SIGNED_IN)),
    ("Inventory", Case("odata:resource", "get", SIGNED_IN, shows=SECRET)),
    ("OpenContracts", Case("odata:resource", "get", SIGNED_IN, shows=SECRET)),
    ("Inventory/$count", Case("odata:resource", "get", SIGNED_IN, shows="1")),
    (f"InventoryExtract{ARGUMENTS}", Case("odata:resource", "get", READ, shows=SECRET)),
    (f"OpenContractsExtract{ARGUMENTS}", Case("odata:resource", "get", READ, shows=SECRET)),
    (f"OpenContractsExtract{ARGUMENTS}/$count", Case("odata:resource", "get", READ, shows="1")),
    ("Inventory", Case("odata:resource", "delete", (401, *[405] * 6))),
]
CASES = [case for _, case in PATHS]


@pytest.mark.parametrize("read_only", [False, True])
def test_each_role_gets_only_its_due(cast, read_only):
    User.objects.create(username="neighbour").groups.add(Group.objects.create(name="neighbours"))
    make_snapshot(make_entity("RG", run=["neighbours"]))
    make_snapshot(make_entity("BR"), lots=[{"lot": SECRET}], contracts=[{"contract": SECRET}])
    for path, case in PATHS:
        for role, status in zip(ROLES, case.statuses, strict=True):
            response = ask(cast, role, case, {"path": path}, read_only=read_only)
            assert response.status_code == status, (path, role)
            assert not case.shows or (case.shows in response.text) == (role in READERS), (path, role)
