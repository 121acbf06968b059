"""Which user a provider's claims stand for. test_oidc.py has the protocol, against a real provider."""

import pytest
from django.contrib.auth.models import User

from config.sign_in import read_oidc
from tests.support.cast import SYSTEM
from tests.support.engine import refused
from tracker import catalog
from tracker.access import Access
from tracker.actions.accounts.single_sign_on import recognise
from tracker.models import Account
from tracker.queries.audit.rights import Report

ANA = {"sub": "u-1", "preferred_username": "ana", "email": "ana@example.com", "email_verified": True}


@pytest.fixture
def provider(cast, settings, monkeypatch):
    def configure(**variables):
        for name, value in ({"ISSUER": "https://id.example.com", "CLIENT_ID": "desk"} | variables).items():
            monkeypatch.setenv(f"OIDC_{name}", value)
        settings.OIDC = read_oidc()

    configure()
    return configure


def groups(user):
    return sorted(user.groups.values_list("name", flat=True))


def test_groups_follow_the_claim_and_an_unchanged_sign_in_changes_nothing(provider):
    claims = ANA | {"groups": ["analysts", "supervisors", "canteen", 7]}
    user = recognise(claims)
    assert (user.username, groups(user), user.is_superuser) == ("ana", ["analysts", "supervisors"], False)
    epoch = catalog.current().epoch
    assert recognise(claims | {"preferred_username": "admin"}) == user
    assert catalog.current().epoch == epoch
    assert groups(recognise(ANA | {"groups": "auditors"})) == ["auditors"]
    with refused(403, "forbidden", "too many"):
        recognise(ANA | {"_claim_names": {"groups": "src1"}})
    assert groups(recognise(ANA)) == []


def test_a_claim_may_be_nested_renamed_or_ignored(provider):
    provider(GROUPS_CLAIM="realm.roles", GROUP_NAMES='{"CN=Desk,DC=firm": "analysts"}')
    assert groups(recognise(ANA | {"realm": {"roles": ["CN=Desk,DC=firm"]}})) == ["analysts"]
    provider(GROUPS_CLAIM="")
    assert groups(recognise(ANA | {"groups": ["auditors"]})) == ["analysts"]


def test_only_the_configured_group_makes_an_administrator(provider):
    claims = ANA | {"groups": ["admin", "root"], "is_superuser": True}
    assert not recognise(claims).is_superuser
    provider(ADMIN_GROUP="root")
    assert recognise(claims).is_superuser
    recognise(ANA)
    assert not User.objects.get(username="ana").is_superuser


def test_a_declared_user_is_joined_by_subject_or_by_verified_email(provider, apply):
    apply("users: [{username: analyst, email: Ana@example.com}, {username: admin, oidc_subject: u-2}]")
    assert recognise(ANA).username == "analyst"
    assert recognise({"sub": "u-2"}).username == "admin"
    assert recognise(ANA | {"sub": "u-3"}).username == "ana"


@pytest.mark.parametrize(
    ("declared", "claims"),
    [
        ("{username: analyst}", {"preferred_username": "analyst"}),
        ("{username: analyst}", {"preferred_username": "Admin"}),
        ("{username: ana, email: ana@example.com}", {"email_verified": False}),
        ("{username: ana, email: ana@example.com}", {"email_verified": None}),
        ("{username: ana, email: kim@example.com}", {"email": "\N{KELVIN SIGN}im@example.com"}),
        ("{username: admin, email: ana@example.com}", {}),
        ("{username: a, email: ana@example.com}, {username: b, email: ana@example.com}", {}),
        ("{username: ana, email: ana@example.com, service: true}", {}),
        ("{username: ana, email: ana@example.com, oidc_subject: u-2}", {}),
        ("{username: left, email: ana@example.com, active: false}", {}),
        ("{username: left, oidc_subject: u-1, active: false}", {}),
    ],
)
def test_no_account_is_taken_over_or_revived(provider, apply, declared, claims):
    apply(f"users: [{declared}]")
    count = User.objects.count()
    with refused(403, "forbidden"):
        recognise(ANA | claims)
    assert (User.objects.count(), Account.objects.exclude(oidc_issuer="").count()) == (count, 0)


@pytest.mark.parametrize("claims", [{"preferred_username": "ana#EXT#"}, {"email": "no address"}])
def test_claims_that_make_no_user_show_the_subject(provider, claims):
    with refused(403, "forbidden", "subject u-1"):
        recognise(ANA | claims)


def test_the_access_report_knows_every_way_in(provider, apply, settings):
    def ways():
        return {row["user"]: row["signs_in_by"] for row in Report(Access(SYSTEM), {}).people()}

    apply("users: [{username: kim, email: kim@example.com}, {username: left, oidc_subject: u-2, active: false}]")
    recognise({"sub": "u-1", "preferred_username": "ana"})
    assert [ways()[name] for name in ("ana", "kim", "left")] == [
        ["single sign-on"],
        ["single sign-on (matching email)"],
        [],
    ]
    provider(ISSUER="https://new.example.com")
    assert ways()["ana"] == []
    settings.OIDC = None
    assert ways()["kim"] == []


def test_another_providers_subjects_are_other_people(provider):
    user = recognise(ANA)
    provider(ISSUER="https://new.example.com", CREATE_USERS="false")
    with refused(403, "forbidden", "another provider"):
        recognise({"sub": "u-1"})
    with refused(403, "forbidden", "subject u-8"):
        recognise({"sub": "u-8", "preferred_username": "newcomer"})
    assert recognise(ANA | {"sub": "u-9"}) == user


def test_a_provider_that_moves_and_keeps_its_subjects_finds_its_users_again(provider, apply):
    user, kim = recognise(ANA), recognise({"sub": "u-2", "preferred_username": "kim"})
    provider(ISSUER="https://id.example.com/moved")
    assert recognise(ANA) == recognise({"sub": "u-1"}) == user
    with refused(403, "forbidden", "enter it again"):
        recognise({"sub": "u-2"})
    for subject in ("''", "u-2"):
        apply(f"users: [{{username: kim, oidc_subject: {subject}}}]")
    assert recognise({"sub": "u-2"}) == kim


@pytest.mark.parametrize(
    "variables", [{"ISSUER": "http://id.example.com"}, {"CLIENT_ID": ""}, {"GROUP_NAMES": "a=b"}], ids=str
)
def test_a_bad_setting_is_named(provider, variables):
    with refused(400, "invalid", f"OIDC_{next(iter(variables))}"):
        provider(**variables)
