"""Signing in through a real OpenID Connect provider, in Chromium, on a server of its own."""

import httpx
import pytest
from playwright.sync_api import expect
from websockets import ConnectionClosed
from websockets.sync.client import connect

from tests.support.oidc import Provider
from tests.support.server import CHECKOUT, Server
from tests.support.signing_in import App

pytestmark = pytest.mark.long


@pytest.fixture(scope="module")
def provider():
    with Provider() as provider:
        yield provider


@pytest.fixture(scope="module")
def server(provider):
    with Server(env=provider.env | {"ACTION_TRACKER_BREAK_GLASS": "admin"}) as server:
        provider.trust(server.url)
        people = server.folder / "people.yaml"
        people.write_text("users: [{username: declared, email: declared@example.com}]")
        server.run("apply", CHECKOUT / "docs/examples/late-trade.yaml", people)
        yield server
        assert "Traceback" not in server.output
        assert provider.env["OIDC_CLIENT_SECRET"] not in server.output


@pytest.fixture(scope="module")
def rest(server):
    with httpx.Client(base_url=f"{server.url}/api/v1/", headers=server.bearer("admin"), timeout=30) as client:
        yield client


@pytest.fixture
def visit(server, provider, browser):
    """Signs in at the provider, in a new browser."""

    def visit(subject, path="/inbox/", **options):
        page = browser.new_context(base_url=server.url).new_page()
        page.goto(path)
        provider.sign_in(page, subject, **options)
        return page

    yield visit
    for context in browser.contexts:
        context.close()


def test_a_newcomer_signs_in_gains_and_loses_groups_and_is_deactivated(server, provider, rest, visit):
    provider.set("u-1", preferred_username="newcomer", groups=["analysts", "supervisors", "canteen"])
    assert visit("u-1").url == f"{server.url}/inbox/"
    user = rest.get("users/newcomer/").json()
    assert (user["groups"], user["administrator"]) == (["analysts", "supervisors"], False)

    provider.set("u-1", groups=["auditors"])
    page = visit("u-1")
    assert rest.get("users/newcomer/").json()["groups"] == ["auditors"]

    (session,) = (each["value"] for each in page.context.cookies(server.url) if each["name"] == "sessionid")
    address, cookie = server.url.replace("http", "ws") + "/ws/v1/items/", {"Cookie": f"sessionid={session}"}
    with connect(address, additional_headers=cookie, origin=server.url, proxy=None) as socket:
        rest.patch("users/newcomer/", json={"active": False})
        with pytest.raises(ConnectionClosed, match="4401"):
            socket.recv(20)
    expect(visit("u-1").get_by_role("alert")).to_contain_text("not active")


def test_a_declared_user_is_joined_by_verified_email_and_keeps_a_second_factor(provider, visit):
    provider.set("u-2", preferred_username="declared", email="declared@example.com", email_verified=False)
    expect(visit("u-2").get_by_role("alert")).to_contain_text("subject u-2")

    provider.set("u-2", email_verified=True)
    page = visit("u-2", "/accounts/second-factor/")
    app = App(page.locator("#key").inner_text())
    page.get_by_label("Code", exact=True).fill(app.code())
    page.get_by_role("button", name="Turn on").click()
    expect(page.get_by_role("heading", name="Recovery codes")).to_be_visible()

    page = visit("u-2")
    page.get_by_label("Code", exact=True).fill(app.code(1))
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_role("banner")).to_contain_text("declared")


def test_a_refusal_and_a_stray_answer_sign_nobody_in(visit):
    page = visit("u-3", button="Deny")
    expect(page.get_by_role("alert")).to_contain_text("did not sign you in")
    page.goto("/accounts/oidc/callback/?code=made-up&state=made-up")
    expect(page.get_by_role("alert")).to_contain_text("another browser")


def test_lockout_follows_the_address_that_the_proxy_names(server):
    with httpx.Client(base_url=server.url, timeout=30) as client:
        client.get("/accounts/login/")

        def attempt(password, forwarded):
            form = {"username": "admin", "password": password, "csrfmiddlewaretoken": client.cookies["csrftoken"]}
            return client.post("/accounts/login/", data=form, headers={"X-Forwarded-For": forwarded}).status_code

        # The proxy appends the true address to whatever the visitor claims.
        assert [attempt("wrong", f"198.51.100.{number}, 192.0.2.1") for number in range(5)] == [200] * 5
        assert attempt(server.admin_password, "192.0.2.1") == 429
        assert attempt(server.admin_password, "192.0.2.2") == 302


def test_the_administrator_breaks_the_glass_while_the_provider_is_down(server, provider, browser):
    provider.stop()
    page = browser.new_page(base_url=server.url)
    page.goto("/accounts/login/")
    page.get_by_role("link", name="Continue with").click()
    expect(page.get_by_role("alert")).to_contain_text("Single sign-on failed")
    page.get_by_text("Emergency access").click()
    page.get_by_label("Username").fill("admin")
    page.get_by_label("Password").fill(server.admin_password)
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_role("banner")).to_contain_text("admin")
