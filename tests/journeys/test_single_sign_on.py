"""Signing in through a real OpenID Connect provider, in Chromium, on a server of its own."""

import httpx
import pytest
from playwright.sync_api import expect
from websockets import ConnectionClosed
from websockets.sync.client import connect

from tests.support.oidc import Provider
from tests.support.server import Server

pytestmark = pytest.mark.long


@pytest.fixture(scope="module")
def provider():
    with Provider() as provider:
        yield provider


@pytest.fixture(scope="module")
def server(provider):
    with Server(env=provider.env | {"ACTION_TRACKER_BREAK_GLASS": "admin"}) as server:
        provider.trust(server.url)
        yield server
        assert "Traceback" not in server.output
        assert provider.env["OIDC_CLIENT_SECRET"] not in server.output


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


def test_a_newcomer_signs_in_and_their_socket_closes_when_they_are_deactivated(server, provider, visit):
    provider.set("u-1", preferred_username="newcomer")
    page = visit("u-1")
    assert page.url == f"{server.url}/inbox/"
    (session,) = (each["value"] for each in page.context.cookies(server.url) if each["name"] == "sessionid")
    address, cookie = server.url.replace("http", "ws") + "/ws/v1/items/", {"Cookie": f"sessionid={session}"}
    with connect(address, additional_headers=cookie, origin=server.url, proxy=None) as socket:
        httpx.patch(f"{server.url}/api/v1/users/newcomer/", json={"active": False}, headers=server.bearer("admin"))
        with pytest.raises(ConnectionClosed, match="4401"):
            socket.recv(20)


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
