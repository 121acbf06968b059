"""The OpenID Connect protocol, against a real provider."""

from contextlib import closing

import httpx
import pytest
from django.test import Client

from config.sign_in import read_oidc
from tests.support.cast import SYSTEM
from tests.support.oidc import Provider
from tests.support.receivers import later
from tests.support.signing_in import App, enrol, is_in
from tracker.access import Access
from tracker.actions.accounts.people import set_active
from tracker.queries.audit.history import History
from tracker.views.accounts.provider import OpenIDConnectOAuth2Adapter

# The provider needs Node.js.
pytestmark = pytest.mark.long

DESK = "http://testserver"
FACTOR = "/accounts/second-factor/"


@pytest.fixture(scope="module")
def running():
    with Provider() as provider:
        provider.trust(DESK)
        yield provider


@pytest.fixture
def provider(cast, running, settings, monkeypatch):
    for name, value in running.env.items():
        monkeypatch.setenv(name, value)
    settings.OIDC, settings.OIDC_CLIENT_SECRET = read_oidc(), running.env["OIDC_CLIENT_SECRET"]
    running.set("u-1", preferred_username="ana", groups=["analysts", "supervisors", "canteen"])
    return running


@pytest.fixture
def visitor(provider):
    with closing(Visitor()) as visitor:
        yield visitor


class Visitor:
    """One browser, with its cookies at the desk and at the provider."""

    def __init__(self):
        self.desk, self.away = Client(), httpx.Client(trust_env=False)
        self.logins, self.close = 0, self.away.close

    def leave(self, start="/accounts/oidc/?next=/inbox/", form=(("login", "u-1"),), **altered):
        """Returns the address at the desk to which the provider sends the browser back."""
        url = httpx.URL(self.desk.get(start).url).copy_merge_params(altered)
        while url.host != "testserver":
            answer = self.away.get(url)
            if answer.status_code == 200:
                answer, self.logins = self.away.post(url, data=dict(form)), self.logins + 1
            url = url.join(answer.headers["Location"])
        return str(url)

    def sign_in(self, *start, **options):
        return self.desk.get(self.leave(*start, **options), follow=True)


def test_groups_come_and_go_with_the_claim_and_are_recorded(cast, provider, visitor):
    assert visitor.sign_in().redirect_chain == [("/inbox/", 302)]
    provider.set("u-1", groups=["analysts", "auditors"])
    visitor.sign_in()
    assert {each.name for each in cast.user("ana").groups.all()} == {"analysts", "auditors"}
    history = History(Access(SYSTEM), {"via": "single sign-on"})
    (change,) = history.describe([history.changes.latest("pk")])
    assert (change["actor"], [(edit["action"], edit["what"]) for edit in change["edits"]]) == (
        "system:oidc",
        [("removed", "Member ana of the group supervisors"), ("added", "Member ana of the group auditors")],
    )
    set_active(SYSTEM, "ana", False)
    assert not is_in(visitor.desk)
    assert "not active" in visitor.sign_in().text


def test_an_answer_counts_once_and_only_for_the_sign_in_that_asked(visitor, caplog):
    assert "did not sign you in" in visitor.sign_in(form={"deny": "1"}).text
    assert "sign-on failed" in visitor.sign_in(nonce="another").text
    assert "belongs to another sign-in" in caplog.text
    assert "sign-on failed" in visitor.sign_in(code_challenge="A" * 43).text
    assert not is_in(visitor.desk)
    answer = visitor.leave()
    assert "another browser" in Client().get(answer, follow=True).text
    assert visitor.desk.get(answer).url == "/inbox/"
    assert "another browser" in visitor.desk.get(answer, follow=True).text


def test_an_id_token_for_another_client_is_refused(visitor, monkeypatch, caplog):
    decode = OpenIDConnectOAuth2Adapter._decode_id_token
    monkeypatch.setattr(OpenIDConnectOAuth2Adapter, "_decode_id_token", lambda *given: decode(*given) | {"azp": "x"})
    visitor.sign_in()
    assert (is_in(visitor.desk), "another client" in caplog.text) == (False, True)


def test_a_provider_needs_no_userinfo_endpoint(visitor, apply, monkeypatch):
    apply("users: [{username: analyst, oidc_subject: u-1}]")
    discover = OpenIDConnectOAuth2Adapter.openid_config.fget
    without = property(lambda self: {k: v for k, v in discover(self).items() if k != "userinfo_endpoint"})
    monkeypatch.setattr(OpenIDConnectOAuth2Adapter, "openid_config", without)
    visitor.sign_in()
    assert is_in(visitor.desk)


def test_a_second_factor_is_set_up_after_a_fresh_sign_in_and_asked_for_from_then_on(visitor):
    visitor.sign_in()
    assert "Sign in again" in visitor.desk.get(FACTOR).text
    assert visitor.desk.post(FACTOR, {"code": "123456"}).status_code == 403
    assert App.reading(visitor.sign_in(f"/accounts/oidc/?again&next={FACTOR}").text)
    assert visitor.logins == 2
    with later(minutes=11):
        assert "Sign in again" in visitor.desk.get(FACTOR).text
    app, _ = enrol(visitor.desk)

    assert visitor.sign_in().redirect_chain == [("/accounts/login/code/", 302)]
    assert not is_in(visitor.desk)
    assert visitor.desk.post("/accounts/login/code/", {"code": app.code(1)}).url == "/inbox/"


def test_a_session_ends_when_the_provider_is_no_longer_trusted(visitor, settings):
    visitor.sign_in()
    assert is_in(visitor.desk)
    settings.OIDC = settings.OIDC._replace(issuer="https://new.example.com")
    assert not is_in(visitor.desk)
