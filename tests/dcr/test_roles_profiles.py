"""What each role gets from each route of profiles."""

import pytest
from django.contrib.auth.models import Group, User
from guardian.shortcuts import assign_perm

from dcr.models import HubProfile, Permit, Settings
from tests.support.dcr_hub import make_profile
from tests.support.surfaces import Case, File, ask

# The analyst works another audience.
ROLES = ("anonymous", "stranger", "analyst", "EVENTS", "VIEW", "WORK", "admin")
FILE = {"file": File("profiles.csv", b"type,country,Name\nHCO,CA,Clinic\n")}
ASKED = {"type": "HCO", "country": "CA", "changes": [{"attribute": "Name", "new": "Clinic"}]}
CASES = [
    Case("api:dcr-hub-requests", "post", (401, 403, 403, 403, 403, 403, 201), ASKED),
    Case("dcr:profiles", "get", (302, 200, 200, 200, 200, 200, 200), shows="Zedekiah"),
    Case("dcr:profile", "get", (302, 404, 404, 404, 200, 200, 200), shows="Zedekiah"),
    Case("dcr:import-profiles", "get", (302, 403, 403, 403, 403, 403, 200)),
    Case("dcr:import-profiles", "post", (302, 403, 403, 403, 403, 403, 200), FILE),
    Case("api:dcr-profiles", "get", (401, 200, 200, 200, 200, 200, 200), shows="Zedekiah", query="q=zed"),
    Case("api:dcr-profile", "get", (401, 404, 404, 404, 200, 200, 200), shows="Zedekiah"),
    Case("api:dcr-profile-history", "get", (401, 404, 404, 404, 200, 200, 200), shows="Zedekiah"),
    Case("api:dcr-profile-imports", "post", (401, 403, 403, 403, 403, 403, 200), FILE),
]


@pytest.fixture
def known(cast):
    settings = Settings.objects.create()
    for permit in Permit:
        group = Group.objects.create(name=permit.name)
        User.objects.create(username=permit.name).groups.add(group)
        assign_perm(permit, group, settings)
    return {"key": make_profile(FirstName="Zedekiah").removeprefix("entities/")}


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.method} {case.route}")
def test_each_role_gets_only_its_due(cast, known, case):
    answers = [ask(cast, role, case, known) for role in ROLES]
    assert tuple(answer.status_code for answer in answers) == case.statuses
    if case.shows:
        assert [role for role, each in zip(ROLES, answers, strict=True) if case.shows in each.text] == list(ROLES[-3:])


def test_a_read_only_token_imports_nothing(cast, known):
    (case,) = (each for each in CASES if each.route == "api:dcr-profile-imports")
    assert ask(cast, "admin", case, known, read_only=True).status_code == 403
    assert HubProfile.objects.count() == 1
